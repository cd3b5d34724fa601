"""The options and the output that the corpus scripts share."""

import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path

import jpnb
from jpnb.cli.evaluation_summary import present
from jpnb.cli.options.reports import add_report_options, check_report_output
from jpnb.cli.terminal import inert, prepare_streams


def parser_for(description: str | None, *paths: str, has_split: bool = True) -> ArgumentParser:
    parser = ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)
    for name in paths:
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--model", dest="models", action="append", metavar="NAME", help="repeatable"
    )
    if has_split:
        parser.add_argument("--split", action="store_true", help="score the test part, not folds")
    add_report_options(parser)
    return parser


def run(parser: ArgumentParser, evaluate: Callable[[Namespace], jpnb.Evaluation]) -> None:
    prepare_streams()
    options = parser.parse_args()
    try:
        check_report_output(options)
        present(evaluate(options), options)
    except (jpnb.JpnbError, OSError) as error:
        sys.exit(inert(f"{parser.prog}: {error}"))
