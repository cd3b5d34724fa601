"""Sum models that were trained on separate shards. The result has the first one's settings.

example:
  jpnb merge 2025.jpnb 2026.jpnb -o all.jpnb
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import jpnb
from jpnb.cli.commands.info import add_summary_format, print_summary
from jpnb.cli.options.model_output import add_output, check_output, save_new


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("models", metavar="MODEL", nargs="+", type=Path, help="the shards' models")
    add_output(parser)
    add_summary_format(parser)


def run(options: Namespace) -> None:
    check_output(options)
    first, *others = map(jpnb.load, options.models)
    save_new(first.merge(*others), options)
    print_summary(first.info(), options.format)
