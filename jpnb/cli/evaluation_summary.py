"""An evaluation as `evaluate` and `test` print it."""

from argparse import Namespace
from collections import Counter
from typing import TYPE_CHECKING, Any

from jpnb.cli.options.inputs import report_skipped
from jpnb.cli.output import counted, print_json, print_table
from jpnb.cli.terminal import notice, say

if TYPE_CHECKING:
    import pandas as pd

    from jpnb.reports.evaluation_report import Evaluation, Report

MOST_LABELS, MOST_SEGMENTS, MOST_SUSPECTS, LONGEST_PHRASE = 24, 60, 5, 40
HEADINGS = {
    "accuracy_low": "95% from",
    "accuracy_high": "to",
    "micro_f1": "micro-F1",
    "micro_f1_low": "95% from",
    "micro_f1_high": "to",
    "p_value": "p",
    "macro_f1": "macro-F1",
    "within_one_step": "within 1",
    "weighted_kappa": "kappa",
    "log_loss": "log-loss",
    "calibration_error": "calibration",
    "train_seconds": "train s",
}
NOT_PRINTED = ["sure_share", "sure_accuracy", "tokenize_seconds", "predict_seconds"]


def present(result: "Report", options: Namespace, command: str | None = None) -> None:
    """Save the report if asked, and print it."""
    report_skipped(Counter(result.design["skipped"]))
    if options.output:
        result.save(options.output, lang=options.lang, command=command)
        notice(f"Saved {options.output}")
    if options.format == "json":
        print_json(result.to_dict(command))
    else:
        print_summary(result, command)


def print_summary(result: "Report", command: str | None) -> None:
    from jpnb.evaluation.metrics import weakest_first
    from jpnb.reports.evaluation_report import Evaluation

    design, noun = result.design, "label" if isinstance(result, Evaluation) else "tag"
    sizes = counted(design["documents"], "document"), counted(len(design["labels"]), noun)
    say(", ".join([*sizes, held_out(design)]))
    unwanted = NOT_PRINTED + ["train_seconds"] * design["saved_models"]
    print_frame(result.models.reset_index().drop(columns=unwanted, errors="ignore"))
    labels = weakest_first(of_best(result, result.labels)).rename(columns={"label": noun})
    print_frame(labels, f"{noun.title()}s under {result.best}, weakest first", MOST_LABELS)
    print_segments(result)
    if isinstance(result, Evaluation):
        print_thresholds(result)
    print_copies(result)
    if isinstance(result, Evaluation):
        print_leaks(result)
    say()
    say("What to do:")
    for step in result.advice(command=command):
        say(f"- {step.text.strip()}")
        if step.command:
            say(f"    {step.command}")


def held_out(design: dict[str, Any]) -> str:
    if design["saved_models"]:
        return "scored by the models as they are"
    if design["time_column"]:
        periods = counted(design["folds"], "period")
        return f"the latest {design['held_out']:,} by {design['time_column']} tested in {periods}"
    return f"{design['folds']} folds" if design["folds"] else f"{design['held_out']:,} to test"


def of_best(result: "Report", table: "pd.DataFrame") -> "pd.DataFrame":
    return table[table.model == result.best].drop(columns="model")


def print_segments(result: "Report") -> None:
    if result.segments.empty:
        return
    for column, rows in of_best(result, result.segments).groupby("column", sort=False):
        title = f"{result.best} by {column}"
        if len(rows) > MOST_SEGMENTS:
            rows = rows.sort_values(f"{result.models.columns[0]}_high")
            title += ", weakest first"
        rows = rows.assign(worse=["worse" * flag for flag in rows.worse]).drop(columns="column")
        print_frame(rows.rename(columns={"value": column, "worse": ""}), title, MOST_SEGMENTS)


def print_thresholds(result: "Evaluation") -> None:
    if result.thresholds.empty:
        return
    table, design = result.thresholds.reset_index(), result.design
    table["threshold"] = [str(each).replace("nan", "none") for each in table.threshold.tolist()]
    print_frame(
        table[["model", "threshold", "false_alarms", "misses", "miss_rate"]],
        f"Thresholds on {design['positive_label']} for at most "
        f"{100 * design['false_alarm_rate']:g}% false alarms",
    )


def without_them(result: "Report", name: str) -> str:
    score, figures = result.models.columns[0], result.health[name]
    return f"; {figures[score]:.3f} {HEADINGS.get(score, score)} without them" if figures else ""


def print_copies(result: "Report") -> None:
    health = result.health
    say()
    say(f"Duplicates: {health['exact_duplicates']:,} exact, {health['near_duplicates']:,} near")
    if copies := health["test_copies"]:
        others = without_them(result, "without_test_copies")
        say(f"Test documents with a copy in training: {copies:,}{others}")
    if shared := health["test_in_training_groups"]:
        say(f"Test documents whose group is in training: {shared:,}")
    say(f"Texts under more than one label: {health['conflicting_texts']:,}")


def print_leaks(result: "Evaluation") -> None:
    from jpnb.evaluation.source_names import short_names

    say(f"Probably wrong labels: {result.health['suspect_labels']:,}")
    if not result.design["saved_models"]:
        others = without_them(result, "without_giveaways")
        say(f"Give-away phrases: {len(result.giveaways):,}{others}")
    columns = result.giveaway_columns
    columns = columns.assign(labels=[", ".join(map(str, each)) for each in columns.labels])
    print_frame(columns, "Columns that give the label away")
    # Each label's most widespread phrase comes before any label's second.
    giveaways = result.giveaways.drop(columns="fragments")
    giveaways["phrase"] = list(map(shortened, giveaways.phrase))
    turns = giveaways.groupby("label").cumcount().argsort(kind="stable")
    print_frame(giveaways.take(turns), "Phrases that give the label away", MOST_LABELS)
    names = short_names(each.id for each in result.data.documents)
    suspects = result.suspects[["id", "part", "label", "suggested"]].assign(
        id=[names[each] for each in result.suspects.id],
        because=[shortened(" / ".join(each[:3])) for each in result.suspects.for_suggested],
    )
    suspects = suspects.drop(columns=[] if any(suspects.part) else "part")
    print_frame(suspects, "The most doubtful labels", MOST_SUSPECTS)


def shortened(phrase: str) -> str:
    return phrase if len(phrase) <= LONGEST_PHRASE else f"{phrase[:LONGEST_PHRASE]}…"


def print_frame(frame: "pd.DataFrame", title: str = "", most: int | None = None) -> None:
    shown = frame[:most]
    if shown.empty:
        return
    say()
    if title:
        say(f"{title}:")
    rows = ([None if v != v else v for v in row] for row in shown.itertuples(index=False))
    headings = [HEADINGS.get(name, name.replace("_", " ")) for name in frame.columns]
    print_table(headings, rows, indent=2)
    if len(frame) > len(shown):
        say(f"  and {counted(len(frame) - len(shown), 'other')}, in the report that -o saves")
