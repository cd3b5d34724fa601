"""Compare the models on documents that they never saw, and check the corpus's health.

examples:
  jpnb evaluate inquiries.xlsx -o evaluation.html --lang ja
  jpnb evaluate spam=Junk.mbox ham=Inbox.mbox --false-alarm-rate 0.001
  jpnb evaluate train.csv --test test.csv --model multinomial --model nbsvm
"""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import TYPE_CHECKING, Any

from jpnb.cli.options.inputs import add_sources, report_skipped, typed
from jpnb.cli.options.reports import add_report_options, check_report_output
from jpnb.cli.options.settings import add_settings, given_settings, new_classifier, working
from jpnb.cli.output import counted, print_json, print_table
from jpnb.cli.terminal import notice, say
from jpnb.settings import MODEL_NAMES

if TYPE_CHECKING:
    import pandas as pd

    from jpnb.reports.evaluation import Evaluation

OPTIONS = (
    *("test", "split_column", "group_column", "folds", "models", "textbook"),
    *("false_alarm_rate", "positive_label", "text_column", "label_column"),
)
MOST_LABELS, MOST_FINDINGS, LONGEST_CELL = 20, 10, 40
SCORES = {
    "accuracy_low": "95% from",
    "accuracy_high": "to",
    "p_value": "p",
    "macro_f1": "macro-F1",
    "log_loss": "log-loss",
    "calibration_error": "calibration",
    "train_seconds": "train s",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_sources(parser, labelled=True)
    add_report_options(parser)
    add = parser.add_argument_group("evaluation").add_argument
    names = (*MODEL_NAMES, "auto")
    add(
        "--model",
        dest="models",
        action="append",
        choices=names,
        metavar="NAME",
        help=f"{', '.join(names)}; repeatable (three count-based ones)",
    )
    add("--test", action="append", metavar="SOURCE", help="score these, not folds; repeatable")
    add("--split-column", type=typed, metavar="NAME", help="a column that says train or test")
    add(
        "--group-column", type=typed, metavar="NAME", help="rows that share its value stay together"
    )
    add("--folds", type=int, default=5, metavar="N", help="how many are held out in turn (5)")
    add(
        "--false-alarm-rate",
        type=float,
        default=0.01,
        metavar="X",
        help="with two labels, find the threshold that keeps false alarms within this (0.01)",
    )
    add(
        "--positive-label",
        type=typed,
        metavar="LABEL",
        help="the label that raises an alarm (spam, or else the rarer one)",
    )
    add_settings(parser, with_model=False)


def run(options: Namespace) -> None:
    check_report_output(options)
    from jpnb.reports.evaluation import evaluate

    with working(new_classifier(options), options) as classifier:
        result = evaluate(
            *options.sources,
            **{name: getattr(options, name) for name in OPTIONS},
            **given_settings(options),
            client=classifier.client,
            progress=show_step,
        )
    present(result, options)


def present(result: "Evaluation", options: Namespace) -> None:
    report_skipped(Counter(result.design["skipped"]))
    if options.output:
        result.save(options.output, lang=options.lang)
        notice(f"Saved {options.output}")
    if options.format == "json":
        print_json(result.to_dict())
    else:
        print_summary(result)


def show_step(step: str) -> None:
    """Plain lines, since a progress bar's thread would keep workers from being forked."""
    if sys.stderr is not None and sys.stderr.isatty():
        notice(f"{step}…")


def print_summary(result: "Evaluation") -> None:
    from jpnb.evaluation.metrics import weakest_first

    design = result.design
    held_out = f"{design['folds']} folds" if design["folds"] else f"{design['held_out']:,} to test"
    say(f"{design['documents']:,} documents, {len(design['labels']):,} labels, {held_out}")
    print_frame(result.models.reset_index()[["model", "accuracy", *SCORES]].rename(columns=SCORES))
    say()
    say(f"Always answering {result.baseline['label']} scores {result.baseline['accuracy']:.3f}.")
    say(verdict(result))
    if untrained := design["untrained_labels"]:
        names = ", ".join(map(str, untrained[:MOST_FINDINGS])) + ", …" * bool(
            untrained[MOST_FINDINGS:]
        )
        say(f"Held out with no document to train on, so counted as errors: {names}")

    labels = result.labels[result.labels.model == result.best].drop(columns="model")
    print_frame(weakest_first(labels), f"Labels under {result.best}, weakest first", MOST_LABELS)
    if len(result.thresholds):
        table = result.thresholds.reset_index()
        table["threshold"] = [f"{each:.16g}".replace("nan", "none") for each in table.threshold]
        print_frame(
            table[["model", "threshold", "false_alarms", "misses", "miss_rate"]],
            f"Thresholds on {design['positive_label']} for at most "
            f"{100 * design['false_alarm_rate']:g}% false alarms",
        )
    print_health(result)


def verdict(result: "Evaluation") -> str:
    if not result.beats_baseline:
        return "No model is clearly better than that."
    if rivals := " and ".join(result.tied):
        return f"{result.best} is best, but its lead over {rivals} could be noise."
    if len(result.models) == 1:
        return f"{result.best} beats that by more than noise."
    return f"{result.best} is best, and its lead is more than noise."


def print_health(result: "Evaluation") -> None:
    health = result.health

    def without(name: str) -> str:
        return f"; {health[name]['accuracy']:.3f} accuracy without them" if health[name] else ""

    say()
    say(f"Duplicates: {health['exact_duplicates']:,} exact, {health['near_duplicates']:,} near")
    if health["test_copies"]:
        copies = f"{health['test_copies']:,}{without('without_test_copies')}"
        say(f"Test documents with a copy in training: {copies}")
    if shared := health["test_in_training_groups"]:
        say(f"Test documents whose group is in training: {shared:,}")
    say(f"Texts under more than one label: {health['conflicting_texts']:,}")
    say(f"Probably wrong labels: {health['suspect_labels']:,}")
    say(f"Give-away phrases: {len(result.giveaways):,}{without('without_giveaways')}")
    # Each label's most widespread phrase comes before any label's second.
    giveaways = result.giveaways.drop(columns="fragments")
    turns = giveaways.groupby("label").cumcount().argsort(kind="stable")
    print_frame(giveaways.take(turns), "Phrases that give the label away", MOST_LABELS)
    suspects = result.suspects[["id", "part", "label", "suggested"]].assign(
        id=list(map(str, result.suspects.id)),
        because=[" ".join(terms[:3]) for terms in result.suspects.for_suggested],
    )
    suspects = suspects.drop(columns="part" if result.design["folds"] else [])
    print_frame(suspects, "The most doubtful labels", MOST_FINDINGS // 2)


def print_frame(frame: "pd.DataFrame", title: str = "", most: int | None = None) -> None:
    shown = frame[:most]
    if shown.empty:
        return
    say()
    if title:
        say(f"{title}:")
    rows = ([cell(value) for value in row] for row in shown.itertuples(index=False))
    print_table([name.replace("_", " ") for name in frame.columns], rows, indent=2)
    if len(frame) > len(shown):
        say(f"  and {counted(len(frame) - len(shown), 'other')}, in the report that -o saves")


def cell(value: Any) -> Any:
    if isinstance(value, str) and len(value) > LONGEST_CELL:
        return f"{value[: LONGEST_CELL // 4]}…{value[-LONGEST_CELL * 3 // 4 :]}"
    return None if value != value else value
