"""Take documents out of a model, as if it had never counted them.

example:
  jpnb forget mail.jpnb message.eml
"""

from argparse import ArgumentParser, Namespace

import jpnb
from jpnb.cli.commands.info import add_summary_format
from jpnb.cli.options.inputs import add_model, add_sources, reading
from jpnb.cli.options.settings import add_workers, working
from jpnb.cli.output import print_json
from jpnb.cli.terminal import say


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_sources(parser, labelled=False, or_text=True)
    add_summary_format(parser)
    add_workers(parser)


def run(options: Namespace) -> None:
    with (
        jpnb.edit(options.model_file) as classifier,
        working(classifier, options),
        reading(options, "Forgetting", classifier) as documents,
    ):
        result = classifier.forget(documents)
    if options.format == "json":
        print_json(result._asdict())
    else:
        say(f"Forgot {result.forgotten:,}; {result.unknown:,} unknown to the model.")
