"""Show each word of a text, the term that it counts as, and why it is kept or dropped.

examples:
  jpnb tokenize "振込の確認のお知らせです"
  jpnb tokenize "振込の確認のお知らせです" --using mail.jpnb --all
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import jpnb
from jpnb.cli import UsageError
from jpnb.cli.options.inputs import typed
from jpnb.cli.options.settings import add_settings, given_settings, new_classifier
from jpnb.cli.output import print_rows


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("text", metavar="TEXT", type=typed)
    add("--using", type=Path, metavar="MODEL", help="use this model's settings and counts")
    add("--all", action="store_true", help="also list pairs, closing terms and characters")
    add("--format", choices=("table", "jsonl", "csv"), default="table")
    add_settings(parser, with_model=False)


def run(options: Namespace) -> None:
    from jpnb.inspection.token_trace import Token

    if options.using and (given_settings(options) or options.textbook):
        raise UsageError("A model brings its own settings. Give either --using or settings.")
    classifier = jpnb.load(options.using) if options.using else new_classifier(options)
    tokens = classifier.tokenize(options.text)
    shown = [token for token in tokens if options.all or token.kind in ("word", "phrase")]
    print_rows(Token._fields, shown, options.format)
