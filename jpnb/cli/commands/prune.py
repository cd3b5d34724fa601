"""Find out how small the vocabulary can be, and which words the rules should or should not drop.

examples:
  jpnb prune inquiries.xlsx
  jpnb prune news/ -o pruning.html --lang ja
  jpnb prune spam=Junk.mbox ham=Inbox.mbox --export-stopwords general.txt
"""

import os
import shlex
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jpnb.cli.options.inputs import add_sources, reading, refuse_to_overwrite_input
from jpnb.cli.options.reports import add_report_options, check_report_output
from jpnb.cli.options.settings import add_settings, new_classifier, working
from jpnb.cli.output import counted, print_json, print_table
from jpnb.cli.terminal import notice, say
from jpnb.settings import Settings

if TYPE_CHECKING:
    from jpnb.reports.pruning import PruningReport

MODEL_FILE = "pruned.jpnb"
WORDS_SHOWN = 12


def add_arguments(parser: ArgumentParser) -> None:
    add_sources(parser, labelled=True)
    add_report_options(parser)
    parser.add_argument("--folds", type=int, default=5, metavar="N", help="how many folds (5)")
    parser.add_argument(
        "--export-stopwords",
        metavar="FILE.txt",
        type=Path,
        help="save the frequent words that separate nothing, for --stopwords",
    )
    add_settings(parser)


def run(options: Namespace) -> None:
    from jpnb.evaluation.pruning.curves import MODELS
    from jpnb.reports.pruning import check_stopword_name, prune

    check_report_output(options)
    if options.export_stopwords:
        refuse_to_overwrite_input(options.export_stopwords, options)
        check_stopword_name(options.export_stopwords)
    with (
        working(new_classifier(options), options) as classifier,
        reading(options, "Pruning", classifier, labelled=True) as documents,
    ):
        models = options.model or MODELS
        report = prune(documents, classifier=classifier, models=models, folds=options.folds)
    command = train_command(options, report.settings)
    if options.format == "json":
        print_json(report.to_dict(command))
    else:
        print_summary(report, command)
    if options.output:
        report.save(options.output, lang=options.lang, command=command)
        notice(f"Saved {options.output}")
    if options.export_stopwords:
        report.save_stopwords(options.export_stopwords)
        notice(f"Saved {options.export_stopwords}")


def train_command(options: Namespace, recommended: dict[str, Any]) -> str:
    """The user's own options, and the recommended ones on top."""
    given = vars(options) | recommended | {"textbook": options.textbook or None}
    names = ("text_column", "label_column", "textbook", *(each.name for each in fields(Settings)))
    words = ["jpnb", "train", *options.sources, "-o", MODEL_FILE]
    for name in (*names, "scheduler"):
        value = given.get(name)
        for each in value if isinstance(value, list) else [value]:
            words += option_words(name, each)
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def option_words(name: str, value: Any) -> Iterator[str]:
    flag = "threshold" if name == "thresholds" else name.replace("_", "-")
    if isinstance(value, bool):
        yield f"--{flag}" if value else f"--no-{flag}"
    elif value is not None:
        text = option_text(value)
        yield from [f"--{flag}={text}"] if text.startswith("-") else [f"--{flag}", text]


def option_text(value: Any) -> str:
    if isinstance(value, dict):
        return ",".join(map(option_text, value.items()))
    if isinstance(value, tuple):
        return "=".join(str(part) for part in value if part != "")
    # A file that is named like a built-in list must stay a file.
    is_bare = isinstance(value, Path) and len(value.parts) == 1 and not value.suffix
    return f".{os.sep}{value}" if is_bare else str(value)


def print_summary(report: "PruningReport", command: str) -> None:
    for curve, column in (("cutoff", "min_df"), ("size", "max_terms")):
        print_curve(report, curve, column)
        say()
    rows = (
        (row.rule, row.terms, f"{row.share_of_text:6.1%}", " ".join(row.examples))
        for row in report.funnel.itertuples()
    )
    print_table(("as recommended", "terms", "of text", "examples"), rows)
    say()
    for title, words in (
        ("Frequent words that separate nothing", report.general_words.term),
        ("Stopwords that do separate the labels", report.telling_stopwords.term),
        ("Words that look strong but may be chance", report.doubtful_words.term),
    ):
        say(f"{title} ({len(words):,}): {' '.join(words[:WORDS_SHOWN]) or 'none'}")
    say()
    if not report.is_reliable:
        say("With so few documents these figures are mostly noise. Add more before you prune.")
    for title, row in (("Best", report.best), ("Recommended", report.recommended)):
        say(f"{title}: {row['model']}, {counted(row['terms'], 'term')}, {accuracy_text(row)}")
    say(f"  {command}")
    say("For a small file that only scores:")
    say(f"  jpnb adjust {MODEL_FILE} --scoring-only -o small.jpnb")


def print_curve(report: "PruningReport", curve: str, column: str) -> None:
    """The models side by side, each with its vocabulary's size."""
    table = report.curves[report.curves.curve == curve]
    models = list(dict.fromkeys(table.model))
    cells: dict[int | None, dict[str, tuple[int, str]]] = {}
    for row in table.sort_values(column).to_dict("records"):
        text = accuracy_text(row) + " *" * row["recommended"]
        cells.setdefault(row[column], {})[row["model"]] = row["terms"], text
    header = [column, *(name for model in models for name in ("terms", model))]
    rows = (
        [value, *(cell for model in models for cell in tried.get(model, (None, None)))]
        for value, tried in cells.items()
    )
    print_table(header, rows)


def accuracy_text(row: dict[str, Any]) -> str:
    return f"{row['accuracy']:.1%} ± {100 * row['standard_error']:.1f}"
