"""Build a new model from labelled documents.

If it replaces a model, what `jpnb adjust` set in that one is kept, unless you add --force.

examples:
  jpnb train inquiries.xlsx -o inquiries.jpnb
  jpnb train spam=Junk.mbox ham=Inbox.mbox -o mail.jpnb
  jpnb train news/ -o news.jpnb --model auto
  jpnb train --keywords keywords.csv --unlabelled comments.xlsx -o comments.jpnb
"""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from jpnb.cli import UsageError
from jpnb.cli.commands.info import add_summary_format, print_summary
from jpnb.cli.options.inputs import add_sources, reading, unlabelled_documents
from jpnb.cli.options.model_output import (
    add_output,
    check_output,
    marked_as_adjusted,
    owners_settings,
    save_new,
)
from jpnb.cli.options.settings import add_settings, new_classifier, working
from jpnb.cli.terminal import notice


def add_arguments(parser: ArgumentParser) -> None:
    add_sources(parser, labelled=True)
    # With keywords, there may be no labelled source.
    sources = next(action for action in parser._actions if action.dest == "sources")
    sources.nargs, sources.required = "*", False
    parser.add_argument(
        "--unlabelled",
        action="append",
        metavar="SOURCE",
        help="also learn from these texts, or a training table's rows with no label; repeatable",
    )
    add_output(parser)
    add_summary_format(parser)
    add_settings(parser)


def run(options: Namespace) -> None:
    if not options.sources and not options.keywords:
        raise UsageError("Give labelled sources, or --keywords. See `jpnb train --help`.")
    check_output(options)
    inherited = owners_settings(options)
    classifier = new_classifier(options).set_params(**inherited)
    with (
        working(classifier, options),
        reading(options, "Training", classifier, labelled=True)
        if options.sources
        else nullcontext(()) as documents,
    ):
        unlabelled = unlabelled_documents(options, classifier) if options.unlabelled else None
        classifier.fit(documents, unlabelled=unlabelled)
    save_new(marked_as_adjusted(classifier, inherited), options)
    print_summary(classifier.info(), options.format)
    notice(f"Saved {options.output}")
