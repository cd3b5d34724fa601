"""The options that the report commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from jpnb.cli.options.inputs import refuse_to_overwrite_input
from jpnb.reports.export import SUFFIXES, check_report_name
from jpnb.reports.html.render import LANGUAGES


def add_report_options(parser: ArgumentParser, formats: Sequence[str] = ("table", "json")) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help=f"save the report: {', '.join(SUFFIXES)}"
    )
    parser.add_argument("--format", choices=formats, default="table", help="for stdout (table)")
    parser.add_argument("--lang", choices=LANGUAGES, default="en", help="the page's language (en)")


def check_report_output(options: Namespace) -> None:
    """Call this before the work, so that a bad name does not waste it."""
    if options.output:
        refuse_to_overwrite_input(options.output, options)
        check_report_name(options.output)
