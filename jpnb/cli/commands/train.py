"""Build a new model from labelled documents. Every row counts as given.

examples:
  jpnb train inquiries.xlsx -o inquiries.jpnb
  jpnb train spam=Junk.mbox ham=Inbox.mbox -o mail.jpnb
  jpnb train news/ -o news.jpnb --model auto
"""

from argparse import ArgumentParser, Namespace

from jpnb.cli.commands.info import add_summary_format, print_summary
from jpnb.cli.options.inputs import add_sources, reading
from jpnb.cli.options.model_output import add_output, check_output, save_new
from jpnb.cli.options.settings import add_settings, new_classifier, working
from jpnb.cli.terminal import notice


def add_arguments(parser: ArgumentParser) -> None:
    add_sources(parser, labelled=True)
    add_output(parser)
    add_summary_format(parser)
    add_settings(parser)


def run(options: Namespace) -> None:
    check_output(options)
    with (
        working(new_classifier(options), options) as classifier,
        reading(options, "Training", classifier, labelled=True) as documents,
    ):
        classifier.fit(documents)
    save_new(classifier, options)
    print_summary(classifier.info(), options.format)
    notice(f"Saved {options.output}")
