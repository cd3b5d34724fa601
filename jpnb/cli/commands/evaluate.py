"""Compare the models on documents that they never saw, and check the corpus's health.

Each model is trained afresh. To score a saved model as it is, use `jpnb test`.

examples:
  jpnb evaluate inquiries.xlsx -o evaluation.html --lang ja
  jpnb evaluate spam=Junk.mbox ham=Inbox.mbox --time-column date --false-alarm-rate 0.001
  jpnb evaluate survey.csv --time-column month --by region --order bad,fair,good
  jpnb evaluate train.csv --test test.csv --model multinomial --model nbsvm
"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING, Any

from jpnb.cli.evaluation_summary import present
from jpnb.cli.options.evaluation import add_scoring_options, scoring_keywords
from jpnb.cli.options.inputs import Once, add_sources, source_keywords, typed, unlabelled_documents
from jpnb.cli.options.reports import add_report_options, check_report_output
from jpnb.cli.options.settings import add_settings, given_settings, new_classifier, working
from jpnb.cli.options.train_command import train_command
from jpnb.cli.terminal import notice
from jpnb.settings import FEW_LABELS_MODEL, MODEL_NAMES

if TYPE_CHECKING:
    from jpnb.reports.evaluation_report import Report

OPTIONS = ("test", "split_column", "time_column", "folds", "models", "textbook")
MODEL_FILE = "model.jpnb"


def add_arguments(parser: ArgumentParser) -> None:
    add_sources(parser, labelled=True)
    add_report_options(parser)
    group = parser.add_argument_group("evaluation")
    add, names = group.add_argument, (*MODEL_NAMES, "auto")
    column: dict[str, Any] = {"action": Once, "type": typed, "metavar": "NAME"}
    add(
        "--model",
        dest="models",
        action="append",
        type=model_name,
        metavar="NAME",
        help=f"{', '.join(names)}; repeatable (three count-based ones)",
    )
    add("--test", action="append", metavar="SOURCE", help="score these, not folds; repeatable")
    add("--split-column", **column, help="a column that says train or test")
    add(
        "--time-column",
        **column,
        nargs="?",
        const="date",
        help="train on the past, and test on what follows; mail uses its own dates",
    )
    add("--folds", type=int, default=5, metavar="N", help="how many are held out in turn (5)")
    add("--unlabelled", action="append", metavar="SOURCE", help="as for train; repeatable")
    add_scoring_options(group)
    add_settings(parser, with_model=False)


def model_name(argument: str) -> str:
    if argument not in (names := (*MODEL_NAMES, "auto")):
        raise ArgumentTypeError(
            f"{argument!r} is not one of {', '.join(names)}. To score a saved model, use jpnb test"
        )
    return argument


def run(options: Namespace) -> None:
    check_report_output(options)
    from jpnb.reports.evaluation import evaluate

    with (
        working(new_classifier(options), options) as classifier,
        source_keywords(options) as reading,
    ):
        reading["tags"] = bool(options.tags)
        result = evaluate(
            *options.sources,
            **{name: getattr(options, name) for name in OPTIONS},
            **scoring_keywords(options),
            **given_settings(options) | reading,
            unlabelled=unlabelled_documents(options, classifier) if options.unlabelled else None,
            client=classifier.client,
            progress=show_step,
        )
    present(result, options, command_for(result, options))


def command_for(result: "Report", options: Namespace) -> str:
    """Return the command that trains the very model that was best, with its threshold."""
    assert result.recommended is not None
    settings: dict[str, Any] = {}
    if result.best != FEW_LABELS_MODEL:
        settings["model"] = result.recommended.model
    if options.thresholds is None:
        settings["thresholds"] = result.recommended.thresholds
    return train_command(options, settings, MODEL_FILE)


def show_step(step: str) -> None:
    """Print plain lines, since a progress bar's thread would keep workers from being forked."""
    if sys.stderr is not None and sys.stderr.isatty():
        notice(f"{step}…")
