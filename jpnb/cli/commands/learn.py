"""Add documents to a model, or start one if there is none.

A document that the model knows is skipped, or moved if its label has changed. As the model
grows, it tunes itself again. Settings apply only when the model is new.

examples:
  jpnb learn mail.jpnb spam=Junk.mbox ham=Inbox.mbox
  jpnb learn mail.jpnb spam=- <message.eml
"""

from argparse import ArgumentParser, Namespace

import jpnb
from jpnb.cli.commands.info import add_summary_format
from jpnb.cli.options.inputs import add_model, add_sources, reading
from jpnb.cli.options.settings import add_settings, asked_settings, new_classifier, working
from jpnb.cli.output import print_json
from jpnb.cli.terminal import notice, say
from jpnb.errors import EmptyCorpusError, JpnbError
from jpnb.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_sources(parser, labelled=True)
    add_summary_format(parser)
    add_settings(parser)


def run(options: Namespace) -> None:
    from jpnb.training.incremental import Learned

    asked = new_classifier(options)
    with jpnb.edit(options.model_file, create=asked) as classifier:
        check_same_settings(classifier, asked, options)
        labels = classifier.state_.classes
        try:
            with (
                working(classifier, options),
                reading(options, "Learning", classifier, labelled=True) as found,
            ):
                learned = classifier.learn(found)
        except EmptyCorpusError as error:
            # A mailbox that a scheduled job learns from is often empty.
            notice(str(error))
            learned = Learned(0, 0, 0)
    if len(labels) > 1:
        for label in sorted(set(classifier.state_.classes) - set(labels)):
            notice(f"{label} is a new label, beside {', '.join(map(str, labels)):.200}.")
    if options.format == "json":
        print_json(learned._asdict())
    else:
        say(f"Added {learned.added:,}, moved {learned.moved:,}, skipped {learned.skipped:,} known.")


def check_same_settings(
    classifier: "jpnb.Classifier", asked: "jpnb.Classifier", options: Namespace
) -> None:
    from jpnb.scoring.word_lists import with_files_read

    names = asked_settings(options).keys() - {"workers"}
    differences = with_files_read(Settings.of(asked)).differences(classifier.state_.requested)
    other = sorted(names & differences.keys())
    if other:
        raise JpnbError(
            f"{options.model_file}: has another {', '.join(other)}, and learn changes no setting. "
            "Leave the option out, or use `jpnb adjust`."
        )
