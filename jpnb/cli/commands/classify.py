"""Label documents: one row for each, in input order.

With -o and one table as the source, the output is a copy of that table with the answers added.
Put your corrections in its column jpnb_correct, starting with the rows that jpnb_review numbers,
and give the copy to `jpnb learn` or `jpnb train`.

examples:
  jpnb classify mail.jpnb --text "至急ご確認ください"
  jpnb classify inquiries.jpnb new.xlsx -o sorted.xlsx
  jpnb classify mail.jpnb Inbox.mbox --format jsonl
"""

import sys
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jpnb
from jpnb._utils.files import replacing
from jpnb.cli import FAILURE, UsageError
from jpnb.cli.answer_rows import LabelRows, TagRows
from jpnb.cli.options.inputs import (
    add_model,
    add_sources,
    reading,
    refuse_to_overwrite_input,
    report_skipped,
    source_keywords,
)
from jpnb.cli.options.settings import add_workers, working
from jpnb.cli.output import json_line, print_csv, print_json, print_table
from jpnb.cli.progress import Progress
from jpnb.cli.terminal import notice

if TYPE_CHECKING:
    from jpnb import Classifier, Prediction
    from jpnb.sources import Document
    from jpnb.sources.document import Request

PREVIEW_CHARACTERS = 24
WHY_WORDS = 5


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_sources(parser, labelled=False, or_text=True)
    parser.add_argument("-o", "--output", type=Path, help="a .csv, .tsv, .xlsx or .jsonl file")
    parser.add_argument("--format", choices=("table", "jsonl", "csv"), default="table")
    parser.add_argument("--top", type=int, metavar="K", help="list only the K likeliest labels")
    add_workers(parser)


class Run:
    """One pass of a classifier over documents, which remembers whether any was refused."""

    def __init__(self, classifier: "Classifier", top: int | None) -> None:
        self.classifier, self.status = classifier, 0
        self.rows = (TagRows if classifier.gives_tags else LabelRows)(classifier, top)

    def predictions(self, documents: Iterable["Document"], why: int = 0) -> Iterator["Prediction"]:
        for prediction in self.classifier.classify_all(documents, why=why):
            if prediction.refusal:
                notice(f"jpnb: document {prediction.id} is unsure, as {prediction.refusal}")
                self.status = FAILURE
            yield prediction

    def table_rows(self, documents: Iterable["Document"]) -> Iterator[list[Any]]:
        previews: deque[str] = deque()

        def noting(document: "Document") -> "Document":
            text = document.content if isinstance(document.content, str) else ""
            previews.append(" ".join(text[:PREVIEW_CHARACTERS].split()))
            return document

        for each in self.predictions(map(noting, documents)):
            guess, *more = self.rows.guess_cells(each)
            row = [str(each.id), "" if guess is None else str(guess), *more]
            unsure = "yes" if each.unsure else "no"
            yield [*row, unsure, *self.rows.runners_up(each), previews.popleft()]

    def annotate(self, options: Namespace, request: "Request") -> None:
        from jpnb.sources.tables.review.annotate import Annotator, Answer, save_annotated

        rows, classes = self.rows, self.classifier.state_.classes
        with Progress("Classifying") as progress:

            def answers(documents: Iterable["Document"]) -> Iterator[Answer]:
                for each in self.predictions(progress.track(documents), why=WHY_WORDS):
                    yield Answer(
                        [*rows.guess_cells(each), each.unsure, ", ".join(each.why)],
                        rows.runners_up(each) or list(each.probabilities.values()),
                        *rows.closest_call(each),
                    )

            details = ["next"] if rows.top else [f"p({name})" for name in classes]
            annotator = Annotator(classes, [*rows.guess_names, "unsure", "why"], details, answers)
            save_annotated(options.sources[0], options.output, annotator, request)

    def save(self, documents: Iterable["Document"], path: Path) -> None:
        from jpnb.sources.tables.writing import save_table

        predictions = self.predictions(documents)
        if path.suffix.lower() != ".jsonl":
            save_table(path, self.rows.names, map(self.rows.csv_row, predictions))
            return
        with replacing(path) as file:
            records = map(self.rows.record, predictions)
            file.writelines(f"{json_line(record)}\n".encode() for record in records)

    def show(self, documents: Iterable["Document"], form: str) -> None:
        if form == "jsonl":
            for prediction in self.predictions(documents):
                print_json(self.rows.record(prediction))
        elif form == "csv":
            print_csv(self.rows.names, map(self.rows.csv_row, self.predictions(documents)))
        else:
            header = [*self.rows.names[:-1], *["next"] * bool(self.rows.top), "text"]
            print_table(header, self.table_rows(documents))


def run(options: Namespace) -> int:
    output = options.output
    if options.top is not None and options.top < 1:
        raise UsageError("--top must be 1 or more.")
    refuse_to_overwrite_input(output, options)
    with working(jpnb.load(options.model_file, scoring_only=True), options) as classifier:
        this = Run(classifier, options.top)
        if output and copies_table(options, classifier):
            from jpnb.sources.document import Request

            with source_keywords(options, classifier) as keywords:
                request = Request(**keywords)
                this.annotate(options, request)
            report_skipped(request.skipped)
        else:
            on_screen = output is None and sys.stdout.isatty()
            with reading(
                options, "Classifying", classifier, show_progress=not on_screen
            ) as documents:
                if output:
                    this.save(documents, output)
                else:
                    this.show(documents, options.format)
    if output:
        notice(f"Saved {output}")
    return this.status


def copies_table(options: Namespace, classifier: "Classifier") -> bool:
    if options.output.suffix.lower() == ".jsonl" or options.text:
        return False
    from jpnb.sources.document import Request
    from jpnb.sources.tables.review.annotate import is_table

    with source_keywords(options, classifier) as keywords:
        tables = [is_table(source, Request(**keywords)) for source in options.sources]
    if any(tables) and len(tables) > 1:
        raise UsageError("-o copies one table with its results. Classify each table on its own.")
    return any(tables)
