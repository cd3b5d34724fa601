"""The log-odds report: each label's telling words, and the fate of any word."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jpnb._utils.files import StrPath
from jpnb._utils.labels import Label
from jpnb.classifier import Classifier
from jpnb.counting.pipeline import Item, Texts, as_item, column, with_labels
from jpnb.inspection.log_odds import COLUMNS, Columns, LogOdds, log_odds_table
from jpnb.reports.export import save_report
from jpnb.scoring.features import term_names
from jpnb.text.clean import clean
from jpnb.vocabulary.measures import PRIOR_STRENGTH
from jpnb.vocabulary.selection import Reason, named

if TYPE_CHECKING:
    import pandas as pd

TOP = 20


class Finding(NamedTuple):
    """What a model knows of one term."""

    term: str
    status: str
    """ "kept", or why not."""
    rows: list[dict[str, Any]]
    """Its counts and log-odds under each label."""


class VocabularyReport:
    """A trained classifier's telling words. With `texts`, its page has example sentences.

    `top=None` lists every kept word and pair. `label` picks one label, and `against` a rival in
    place of all the rest.
    """

    def __init__(
        self,
        classifier: Classifier,
        texts: Texts | None = None,
        labels: Iterable[Label] | None = None,
        *,
        top: int | None = TOP,
        label: Label = None,
        against: Label = None,
    ) -> None:
        self.odds = LogOdds(classifier.state_)
        self.top, self.label, self.against = top, label, against
        self.contrasts = self.odds.contrasts(label, against)
        self.documents: list[Item] = []
        if texts is not None:
            items = (as_item(*each) for each in enumerate(column(texts, "texts")))
            self.documents = list(with_labels(items, labels))

    @property
    def terms(self) -> "pd.DataFrame":
        """A row for each label and term."""
        state = self.odds.state
        return log_odds_table(state, top=self.top, label=self.label, against=self.against)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The rows of `terms`, as a stream."""
        return chain.from_iterable(map(rows_of, self.odds.listings(self.contrasts, self.top)))

    def look_up(self, word: str) -> list[Finding]:
        """The terms that a word stands for, in any spelling. A longer phrase gives its pairs."""
        odds, features = self.odds, self.odds.state.features
        written = word if features.analyzer.function else clean(word).strip()
        if written in features.analyzer.phrases:
            return [Finding(written, "stop phrase", [])]
        # Out of its context, MeCab may cut or read a word in another way than the corpus did.
        terms = odds.counts.terms
        lemmas = {(each.lemma,) for each in terms.words if each.surface == written}
        is_named = named(terms, term_names([word], features.analyzer) | lemmas)
        places = (is_named & odds.glossary.is_words).nonzero()[0]
        places = places.take(np.argsort(-odds.counts.total_df.take(places), kind="stable"))
        names = odds.glossary.names(places), odds.glossary.phrases(places)
        tables = (odds.columns(each, places, *names) for each in self.contrasts)
        by_term = zip(*map(rows_of, tables), strict=True)
        findings = []
        for reason, rows in zip(odds.state.reasons.take(places), by_term, strict=True):
            records = sorted(map(record, rows), key=lambda each: -each["z"])
            findings.append(Finding(records[0]["term"], str(Reason(reason)), records))
        is_whole = odds.state.ledger is not None
        return findings or [Finding(written, "not seen" if is_whole else "not seen or dropped", [])]

    def save(self, path: StrPath, *, lang: str = "en") -> None:
        """Write .html, .json, .csv, .tsv or .xlsx."""
        save_report(
            path,
            page=lambda: self.to_html(lang),
            data=self.to_dict,
            sheets=lambda: {"terms": chain([COLUMNS], self.rows())},
        )

    def to_dict(self) -> dict[str, Any]:
        counts, rival = self.odds.counts, self.contrasts[0].rival
        return {
            "labels": dict(zip(counts.labels, counts.documents.tolist(), strict=True)),
            "against": None if rival is None else counts.labels[rival],
            "prior_strength": PRIOR_STRENGTH,
            "terms": list(map(record, self.rows())),
        }

    def to_html(self, lang: str = "en") -> str:
        from jpnb.reports.html.vocabulary import vocabulary_page

        return vocabulary_page(self.odds, self.contrasts, self.documents, self.top or 0, lang)


def rows_of(columns: Columns) -> Iterator[tuple[Any, ...]]:
    return zip(*(values.tolist() for values in columns.values()), strict=True)


def record(row: tuple[Any, ...]) -> dict[str, Any]:
    return dict(zip(COLUMNS, row, strict=True))
