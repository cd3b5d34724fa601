"""What the pruning page holds: the curves, and for each of their points its command and words."""

from typing import TYPE_CHECKING, Any

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb.evaluation.pruning import word_lists
from jpnb.reports.html.charts import Axis, LineChart, Point, Series
from jpnb.reports.html.render import printable, render, translate
from jpnb.reports.html.word_index import WordIndex, shortened, spaced
from jpnb.vocabulary.selection import Reason

if TYPE_CHECKING:
    from jpnb.reports.pruning import Command, PruningReport

LISTED = ("general_words", "telling_stopwords", "doubtful_words", "compounds", "spellings")
ROWS_ON_PAGE = 1000
DROPPED_WORDS_SHOWN = 100
# A tiny vocabulary scores near chance, which would flatten the part of a chart that matters.
DEEPEST_FALL = 0.15


def pruning_page(report: "PruningReport", lang: str, command: "Command") -> str:
    """Return the page. pruning.js reads its data."""
    audit, curves = report.audit, report.curves.to_dict("records")
    # Points that differ only in their model share one array of reasons.
    distinct = {id(reasons): reasons for reasons in report.points.reasons}
    vocabulary_of = {key: number for number, key in enumerate(distinct)}
    dropped = [audit.dropped_words(each, DROPPED_WORDS_SHOWN) for each in distinct.values()]
    needed = audit.places.take(
        np.array([row for e in dropped for row in e.values()], dtype=np.intp)
    )
    index = WordIndex(audit.glossary, audit.counts, needed)
    row_of = index.row_of.take(audit.places).tolist()
    points = [
        row | {"vocabulary": vocabulary_of[id(reasons)], "command": command_at(report, at, command)}
        for at, (row, reasons) in enumerate(zip(curves, report.points.reasons, strict=True))
    ]
    vocabularies = [
        {
            "funnel": [funnel_row(each) for each in audit.funnel(reasons)],
            "dropped": [(shortened(phrase), row_of[row]) for phrase, row in words.items()],
        }
        for reasons, words in zip(distinct.values(), dropped, strict=True)
    ]
    data = {
        "points": points,
        "vocabularies": vocabularies,
        "index": index.data(report.corpus.analyzer, report.corpus),
        **fates(np.array([reasons.take(index.places) for reasons in distinct.values()])),
        "lists": {
            "stopwords.txt": report.stopword_list(),
            "compounds.txt": word_lists.user_dict(report.compounds),
            "synonyms.txt": word_lists.synonyms(report.spellings),
        },
    }
    return render(
        "pruning.html",
        lang,
        styles=["lookup.css", "pruning.css"],
        scripts=["lookup.js", "pruning.js"],
        data=data,
        report=report,
        points=points,
        has_command=command is not None,
        deepest_fall=DEEPEST_FALL,
        rows={name: getattr(report, name)[:ROWS_ON_PAGE].to_dict("records") for name in LISTED},
        by_cutoff=chart(report, "cutoff", lang),
        by_size=chart(report, "size", lang),
        reasons=list(map(str, Reason)),
        fewest=index.fewest,
        dropped_words_shown=DROPPED_WORDS_SHOWN,
    )


def command_at(report: "PruningReport", row: int, command: "Command") -> str:
    """Return what trains the model of a row of the curves."""
    settings = report.settings_at(row)
    if callable(command):
        return printable(command(settings))
    if command is not None and settings == report.settings:
        return printable(command)
    # Spelled out, so that running it for one point undoes running it for another.
    settings = {"max_terms": report.requested.max_terms} | settings
    arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    return f"classifier.set_params({arguments}).fit(texts, labels)"


def funnel_row(row: dict[str, Any]) -> dict[str, Any]:
    reason = list(map(str, Reason)).index(row["rule"])
    return row | {"reason": reason, "examples": list(map(shortened, row["examples"]))}


def fates(reasons: Ints) -> dict[str, Any]:
    """Compress a table of vocabularies × terms. Few terms differ in how they fare."""
    by_term = np.ascontiguousarray(reasons.T, dtype=np.int8)
    as_bytes = by_term.view(f"V{len(reasons)}").ravel()
    _, firsts, fate_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return {"fates": by_term.take(firsts, axis=0), "fateOf": spaced(fate_of)}


def chart(report: "PruningReport", curve: str, lang: str) -> LineChart:
    """Return the accuracy of each model along the "cutoff" or the "size" curve."""
    floor = report.best["accuracy"] - report.best["standard_error"]
    table = report.curves[report.curves.curve == curve]
    table = table[table.recommended | (table.accuracy >= table.accuracy.max() - DEEPEST_FALL)]
    column = "min_df" if curve == "cutoff" else "terms"
    lines = [
        Series(
            model, [chart_point(n, row, column, lang) for n, row in rows.to_dict("index").items()]
        )
        for model, rows in table.groupby("model", sort=False)
    ]
    ends = [Point(x, floor) for x in (table[column].min(), table[column].max())]
    guide = Series(translate(lang, "best − 1 SE", "最良 − 1標準誤差"), ends, guide=True)
    x = (
        Axis(translate(lang, "Fewest documents (min_df)", "最小文書数（min_df）"), log=True)
        if curve == "cutoff"
        else Axis(translate(lang, "Terms in the vocabulary", "語彙数"), ",d", log=True)
    )
    y = Axis(translate(lang, "Held-out accuracy", "交差検証の正解率"), ".1%")
    return LineChart(x, y, [*lines, guide])


def chart_point(number: int, row: dict[str, Any], column: str, lang: str) -> Point:
    accuracy, error = row["accuracy"], row["standard_error"]
    size = translate(lang, f"{row['terms']:,} terms", f"語彙数 {row['terms']:,}")
    note = size if column == "min_df" else f"min_df {row['min_df']}"
    low, high = max(accuracy - error, 0), min(accuracy + error, 1)
    return Point(row[column], accuracy, low, high, note, row["recommended"], key=str(number))
