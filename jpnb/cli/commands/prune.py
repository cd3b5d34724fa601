"""Find out how small the vocabulary can be, and get word lists to edit and train with.

examples:
  jpnb prune inquiries.xlsx
  jpnb prune news/ -o pruning.html --lang ja
  jpnb prune spam=Junk.mbox ham=Inbox.mbox --export-stopwords general.txt
  jpnb prune survey.csv --export-user-dict compounds.txt --export-synonyms synonyms.txt
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jpnb.cli import UsageError
from jpnb.cli.options.inputs import add_sources, reading, refuse_to_overwrite_input
from jpnb.cli.options.reports import add_report_options, check_report_output
from jpnb.cli.options.settings import add_settings, new_classifier, working
from jpnb.cli.options.train_command import train_command
from jpnb.cli.output import counted, print_json, print_table
from jpnb.cli.terminal import notice, say

if TYPE_CHECKING:
    from jpnb.reports.pruning import PruningReport

MODEL_FILE = "pruned.jpnb"
WORDS_SHOWN, SUGGESTIONS_SHOWN = 12, 8
# What --export-NAME saves, for the option --NAME.
LISTS = {
    "stopwords": "the frequent words that separate nothing",
    "user-dict": "the compounds to keep whole",
    "synonyms": "the spellings to merge",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_sources(parser, labelled=True)
    add_report_options(parser)
    parser.add_argument("--folds", type=int, default=5, metavar="N", help="how many folds (5)")
    for name, what in LISTS.items():
        parser.add_argument(
            f"--export-{name}", metavar="FILE.txt", type=Path, help=f"save {what}, for --{name}"
        )
    add_settings(parser)


def run(options: Namespace) -> None:
    from jpnb.evaluation.pruning.curves import MODELS
    from jpnb.reports.pruning import prune

    check_report_output(options)
    check_exports(options)
    with (
        working(new_classifier(options), options) as classifier,
        reading(options, "Pruning", classifier, labelled=True) as documents,
    ):
        models = options.model or MODELS
        report = prune(documents, classifier=classifier, models=models, folds=options.folds)
    command = partial(train_command, options, model_file=MODEL_FILE)
    if options.format == "json":
        print_json(report.to_dict(command))
    else:
        print_summary(report, command(report.settings))
    for path, save in (
        (options.output, partial(report.save, lang=options.lang, command=command)),
        (options.export_stopwords, report.save_stopwords),
        (options.export_user_dict, report.save_user_dict),
        (options.export_synonyms, report.save_synonyms),
    ):
        if path:
            save(path)
            notice(f"Saved {path}")


def check_exports(options: Namespace) -> None:
    """Call this before the work, so that a bad name does not waste it."""
    from jpnb.reports.pruning import check_list_name

    named = options.export_stopwords, options.export_user_dict, options.export_synonyms
    paths = list(filter(None, named))
    for path in paths:
        refuse_to_overwrite_input(path, options)
        check_list_name(path)
    if len({path.resolve() for path in paths}) < len(paths):
        raise UsageError("Two lists would be saved in one file. Give each a name of its own.")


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
        say(f"{title} ({len(words):,}): {' '.join(words.unique()[:WORDS_SHOWN]) or 'none'}")
    say()
    print_suggestions(report)
    if not report.is_reliable:
        say("With so few documents these figures are mostly noise. Add more before you prune.")
    if columns := ", ".join(report.requested.feature_columns):
        say(f"These figures are for the words alone. `jpnb evaluate` adds {columns}.")
    for title, row in (("Best", report.best), ("Recommended", report.recommended)):
        say(f"{title}: {row['model']}, {counted(row['terms'], 'term')}, {accuracy_text(row)}")
    say(f"  {command}")
    say("For a small file that only scores:")
    say(f"  jpnb adjust {MODEL_FILE} --scoring-only -o small.jpnb")


def print_suggestions(report: "PruningReport") -> None:
    compounds, spellings = report.compounds, report.spellings
    say(f"Compounds to keep whole ({len(compounds):,}; --export-user-dict saves them)")
    if len(compounds):
        rows = compounds[["term", "total_df", "example"]][:SUGGESTIONS_SHOWN].values.tolist()
        print_table(("compound", "documents", "example"), rows, indent=2)
    say()
    say(f"Spellings to merge ({len(spellings):,}; --export-synonyms saves them)")
    if len(spellings):
        columns = ["term", "total_df", "other", "other_df", "other_example"]
        rows = spellings[columns][:SUGGESTIONS_SHOWN].values.tolist()
        print_table(("word", "documents", "also written", "documents", "example"), rows, indent=2)
    say()


def print_curve(report: "PruningReport", curve: str, column: str) -> None:
    """Print the models side by side, each with its vocabulary's size."""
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
