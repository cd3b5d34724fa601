"""Score a saved model on labelled documents, just as it is. Nothing is trained or changed.

examples:
  jpnb test inquiries.jpnb checked.xlsx -o test.html --lang ja
  jpnb test new.jpnb checked.xlsx --against old.jpnb
  jpnb test mail.jpnb spam=Junk.mbox ham=Inbox.mbox --by month
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from jpnb.cli.evaluation_summary import present
from jpnb.cli.options.evaluation import add_scoring_options, scoring_keywords
from jpnb.cli.options.inputs import add_model, add_sources, source_keywords
from jpnb.cli.options.reports import add_report_options, check_report_output
from jpnb.cli.options.train_command import command_line, option_words

if TYPE_CHECKING:
    from jpnb.reports.evaluation_report import Report


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_sources(parser, labelled=True)
    add_report_options(parser)
    group = parser.add_argument_group("evaluation")
    group.add_argument(
        "--against",
        action="append",
        type=Path,
        metavar="MODEL",
        help="say whether it beats this model; repeatable",
    )
    add_scoring_options(group)


def run(options: Namespace) -> None:
    check_report_output(options)
    from jpnb.reports.evaluation import evaluate_saved

    with source_keywords(options) as reading:
        del reading["tags"]  # The model knows.
        result = evaluate_saved(
            options.model_file,
            *options.sources,
            against=options.against,
            **scoring_keywords(options),
            **reading,
        )
    present(result, options, adjust_command(result, options))


def adjust_command(result: "Report", options: Namespace) -> str | None:
    """Return the command that gives the best model the threshold that was found for it."""
    from jpnb.reports.evaluation_report import Evaluation

    if not isinstance(result, Evaluation) or result.thresholds.empty:
        return None
    if not result.thresholds.recommended.iloc[0]:
        return None
    threshold = float(result.thresholds.threshold.iloc[0])
    files = [options.model_file, *(options.against or ())]
    best = files[result.design["tested"].index(result.best)]
    option = option_words("--threshold", (result.design["positive_label"], threshold))
    return command_line(["jpnb", "adjust", str(best), *option])
