"""List the words that tell the labels apart, with their log-odds and counts.

Give a model, labelled documents, or a model and then its documents. With documents, the page and
--lookup have example sentences.

examples:
  jpnb vocab news.jpnb
  jpnb vocab mail.jpnb --lookup 振込み
  jpnb vocab inquiries.xlsx -o words.html --lang ja
  jpnb vocab news.jpnb news/ --label smax --against kaden-channel -o words.html
"""

from argparse import ArgumentParser, Namespace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jpnb
from jpnb.cli import UsageError
from jpnb.cli.options.inputs import add_sources, reading, typed
from jpnb.cli.options.reports import add_report_options, check_report_output
from jpnb.cli.options.settings import add_settings, asked_settings, new_classifier, working
from jpnb.cli.output import counted, print_rows, print_table
from jpnb.cli.terminal import notice, say
from jpnb.inspection.examples import TokenizedCorpus
from jpnb.inspection.log_odds import COLUMNS
from jpnb.persistence.container import is_model
from jpnb.reports.vocabulary import TOP, Finding, VocabularyReport, record
from jpnb.scoring.features import FeatureSpec
from jpnb.settings import RANGES, Settings, check_range
from jpnb.vocabulary.measures import PRIOR_STRENGTH

if TYPE_CHECKING:
    from jpnb.classifier import Classifier


def add_arguments(parser: ArgumentParser) -> None:
    add_sources(parser, labelled=True)
    add_report_options(parser, ("table", "jsonl", "csv"))
    add = parser.add_mutually_exclusive_group().add_argument
    add("--top", type=int, default=TOP, metavar="N", help=f"terms for each label ({TOP})")
    add("--all", action="store_true", help="every kept word and pair, fragments included")
    add("--lookup", action="append", type=typed, metavar="WORD", help="its counts and its fate")
    parser.add_argument("--label", type=typed, help="only this label")
    parser.add_argument("--against", type=typed, metavar="LABEL", help="in place of all the rest")
    add_settings(parser)


def run(options: Namespace) -> None:
    check_range("--top", options.top, *RANGES["max_terms"])
    if options.lookup and options.output:
        raise UsageError("--lookup prints its answer. Leave out -o, or search in the page.")
    first = options.sources[0]
    is_saved = first.lower().endswith(".jpnb") or is_model(first)
    options.model_file = Path(options.sources.pop(0)) if is_saved else None
    check_report_output(options)
    classifier, documents = prepare(options)
    report = VocabularyReport(
        classifier,
        documents,
        top=None if options.all else options.top,
        label=options.label,
        against=options.against,
    )
    if options.output:
        report.save(options.output, lang=options.lang)
        notice(f"Saved {options.output}")
    elif options.lookup:
        print_findings([f for word in options.lookup for f in report.look_up(word)], options.format)
    elif options.format == "table":
        print_lists(report, "the rest" if options.against is None else options.against)
    else:
        print_rows(COLUMNS, report.rows(), options.format)


def prepare(options: Namespace) -> tuple["Classifier", Any]:
    """Return the model, and the documents if the report will quote them."""
    quotes = options.lookup or (options.output and options.output.suffix.lower() == ".html")
    if options.model_file:
        classifier = jpnb.load(options.model_file)
        if changes := asked_settings(options):
            classifier.set_params(**changes)
        if options.sources and quotes:
            with reading(options, "Reading", classifier, labelled=True) as documents:
                return classifier, list(documents)
        if options.sources:
            notice(
                "The counts are the model's. Documents only give examples, to a page or --lookup."
            )
        return classifier, None
    with (
        working(new_classifier(options), options) as classifier,
        reading(options, "Counting", classifier, labelled=True) as documents,
    ):
        if not quotes:
            return classifier.fit(documents), None
        settings = Settings.of(classifier)
        corpus = TokenizedCorpus.of(documents, None, FeatureSpec.of(settings).analyzer, settings)
        return classifier.fit(corpus.batch, corpus.labels), corpus


def print_lists(report: VocabularyReport, rival: str) -> None:
    for label, rows in groupby(map(record, report.rows()), key=lambda row: row["label"]):
        say(f"{label} against {rival}")
        print_estimates("term", list(rows))
    say(
        f"Ranked by z, counting documents. The prior weighs {PRIOR_STRENGTH:.0%} as much as the "
        "corpus."
    )


def print_findings(findings: list[Finding], form: str) -> None:
    if form != "table":
        rows = (
            [*map(({"term": term} | row).get, COLUMNS), status]
            for term, status, records, _ in findings
            for row in records or [{}]
        )
        print_rows((*COLUMNS, "status"), rows, form)
        return
    for term, status, records, examples in findings:
        if not records:
            say(f"{term}: {status}")
            continue
        first = records[0]
        documents = counted(first["df"] + first["other_df"], "document")
        say(f"{term} ({first['lemma']} {first['pos']}), in {documents}: {status}")
        if first["phrase"] != term:
            say(f"  usually in {first['phrase']}")
        for example in examples:
            say(f"  「{example}」")
        print_estimates("label", records)


def print_estimates(key: str, records: list[dict[str, Any]]) -> None:
    def share(df: int, documents: int) -> str:
        return f"{df:>{len(f'{documents:,}')},}/{documents:,}"

    rows = (
        (
            str(row[key]),
            f"{row['z']:5.1f}",
            f"{row['log_odds']:+8.2f}",
            f"{row['low']:+.2f} to {row['high']:+.2f}",
            share(row["df"], row["documents"]),
            share(row["other_df"], row["other_documents"]),
        )
        for row in records
    )
    print_table((key, "    z", "log-odds", "95% interval", "documents", "others"), rows, indent=2)
    say()
