"""The log-odds report: each label's telling words, and the fate of any word."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb._utils.files import StrPath, as_private_as
from jpnb._utils.labels import Label, LabelMatcher
from jpnb.classifier import Classifier
from jpnb.counting.inputs import Item, Texts, as_items, with_labels
from jpnb.counting.pipeline import characters_in
from jpnb.inspection.examples import TokenizedCorpus
from jpnb.inspection.log_odds import COLUMNS, Columns, LogOdds, log_odds_table
from jpnb.reports.export import save_report
from jpnb.reports.html.render import notebook_frame
from jpnb.scoring.features import term_names
from jpnb.settings import Settings
from jpnb.text.clean import clean
from jpnb.vocabulary.grammar import ENDINGS, FILLERS, Role, role_of
from jpnb.vocabulary.measures import PRIOR_STRENGTH
from jpnb.vocabulary.selection import Reason, named

if TYPE_CHECKING:
    import pandas as pd

TOP = 20
EXAMPLES = 3
MOST_CHARACTERS = 20_000_000
"""How much of the documents is searched for examples."""
GRAMMAR_ROLES = (*ENDINGS, *FILLERS, Role.LIGHT_VERB, Role.DEPENDENT)


class Finding(NamedTuple):
    """What a model knows of one term.

    Attributes
    ----------
    term : str
        As someone wrote it.
    status : str
        "kept", or why not.
    rows : list of dict
        Its counts and log-odds under each label, with the columns of `VocabularyReport.terms`.
    examples : tuple of str
        Sentences that use it, if the report has documents.
    """

    term: str
    status: str
    rows: list[dict[str, Any]]
    examples: tuple[str, ...] = ()


class VocabularyReport:
    """The words that tell a trained model's labels apart. A notebook shows it as its page.

    Parameters
    ----------
    classifier : Classifier or Tagger
        A tagger's tags are each compared with the documents that do not have them.
    texts : iterable of texts, mails or documents, or a Corpus, optional
        Documents to quote examples from. The counts are always the model's.
    labels : iterable, optional
        One for each text. Documents and a corpus bring their own.
    top : int or None, default 20
        The terms to list for each label. None lists every kept word and pair.
    label : optional
        The one label to list.
    against : optional
        A label to compare with, in place of all the rest.
    """

    def __init__(
        self,
        classifier: Classifier,
        texts: "Texts | TokenizedCorpus | None" = None,
        labels: Iterable[Label] | None = None,
        *,
        top: int | None = TOP,
        label: Label | None = None,
        against: Label | None = None,
    ) -> None:
        self.odds = LogOdds(classifier.state_)
        self.top, self.label, self.against = top, label, against
        self.contrasts = self.odds.contrasts(label, against)
        self.paths = [classifier.path_, *getattr(texts, "paths", ())]
        self.corpus = texts if isinstance(texts, TokenizedCorpus) else None
        self.documents: list[Item] = []
        if texts is not None and not isinstance(texts, TokenizedCorpus):
            self.settings = Settings.of(classifier).but(feature_columns=())
            items = with_labels(as_items(texts, self.settings), labels, self.settings.tags)
            self.documents = sampled(items, classifier.state_.labels, self.settings.tags)

    def __repr__(self) -> str:
        return f"<VocabularyReport: {len(self.contrasts):,} labels, {self.odds.kept.sum():,} terms>"

    def _repr_html_(self) -> str:
        return notebook_frame(self.to_html())

    def _quoted(self) -> TokenizedCorpus | None:
        """Return the documents that examples come from, tokenized when first needed."""
        if self.corpus is None and self.documents:
            analyzer = replace(self.odds.state.features.analyzer, closing_words=0, characters=False)
            self.corpus = TokenizedCorpus.of(self.documents, None, analyzer, self.settings)
        return self.corpus

    @property
    def terms(self) -> "pd.DataFrame":
        """A DataFrame with a row for each label and term, the highest z first."""
        return log_odds_table(self.odds.state, top=self.top, label=self.label, against=self.against)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Yield the rows of `terms` as tuples, without pandas."""
        return chain.from_iterable(map(rows_of, self.odds.listings(self.contrasts, self.top)))

    def look_up(self, word: str) -> list[Finding]:
        """Find out what the model knows of a word.

        Parameters
        ----------
        word : str
            In any spelling or inflection. A longer phrase gives its pairs, or else its words.

        Returns
        -------
        list of Finding
            One for each term, the commonest first, or one whose status says that there is none.
        """
        odds, analyzer = self.odds, self.odds.state.features.analyzer
        written = word if analyzer.function else clean(word).strip()
        if written in analyzer.phrases:
            return [Finding(written, "stop phrase", [])]
        places = self._places_of(word, written)
        names = odds.glossary.names(places), odds.glossary.phrases(places)
        tables = (odds.columns(each, places, *names) for each in self.contrasts)
        by_term = zip(*map(rows_of, tables), strict=True)
        findings = []
        for reason, rows, examples in zip(
            odds.reasons.take(places), by_term, self._examples(places), strict=True
        ):
            records = sorted(map(record, rows), key=lambda each: -each["z"])
            findings.append(Finding(records[0]["term"], str(Reason(reason)), records, examples))
        is_whole = odds.state.ledger is not None
        return findings or [Finding(written, "not seen" if is_whole else "not seen or dropped", [])]

    def _places_of(self, word: str, written: str) -> Ints:
        """Return the terms that a word stands for, the commonest first."""
        counts, analyzer = self.odds.counts, self.odds.state.features.analyzer

        def find(names: Iterable[tuple[str, ...]]) -> Ints:
            places = (
                named(counts.terms, frozenset(names)) & self.odds.glossary.is_words
            ).nonzero()[0]
            return places.take(np.argsort(-counts.total_df.take(places), kind="stable"))

        # Out of its context, MeCab may cut or read a word in another way than the corpus did.
        spelled = {(each.lemma,) for each in counts.terms.words if each.surface == written}
        stream = analyzer.stream([word])
        words = [stream.lexicon.word(number) for number in stream.numbers.tolist() if number]
        content = {each.lemma for each in words if role_of(each) not in GRAMMAR_ROLES}
        names = term_names([word], analyzer)
        # The endings of 確認しました say nothing about 確認.
        places = find(
            {e for e in names if not content or content & set(e) or e == (word,)} | spelled
        )
        if len(content) == 1 or not len(places):
            own = find((lemma,) for lemma in content)
            places = np.concatenate([own, np.setdiff1d(places, own, assume_unique=True)])
        return places

    def _examples(self, places: Ints) -> list[tuple[str, ...]]:
        if (corpus := self._quoted()) is None:
            return [()] * len(places)
        found = corpus.examples(self.odds.counts.terms.ids.take(places), EXAMPLES)
        return [tuple("".join(corpus.quote(each)) for each in examples) for examples in found]

    def save(self, path: StrPath, *, lang: str = "en") -> None:
        """Write the report, no more widely readable than the files that it was made from.

        Parameters
        ----------
        path : str or Path
            Its ending chooses the form: .html, .json, .csv, .tsv or .xlsx.
        lang : {"en", "ja"}
            The language of a page.
        """
        with as_private_as(self.paths):
            save_report(
                path,
                page=lambda: self.to_html(lang),
                data=self.to_dict,
                sheets=lambda: {"terms": chain([COLUMNS], self.rows())},
            )

    def to_dict(self) -> dict[str, Any]:
        """Return the labels' sizes and the rows of `terms`, as a .json file holds them."""
        counts, rival = self.odds.by_label, self.contrasts[0].rival
        return {
            "labels": dict(zip(counts.labels, counts.documents.tolist(), strict=True)),
            "against": None if rival is None else counts.labels[rival],
            "prior_strength": PRIOR_STRENGTH,
            "terms": list(map(record, self.rows())),
        }

    def to_html(self, lang: str = "en") -> str:
        """Return the page, in "en" or "ja", as one self-contained document."""
        from jpnb.reports.html.vocabulary import vocabulary_page

        return vocabulary_page(self.odds, self.contrasts, self._quoted(), self.top or 0, lang)


def sampled(items: Iterable[Item], labels: tuple[Label, ...], has_tags: bool) -> list[Item]:
    """Keep the documents of the model's labels, up to an even share of the budget for each."""
    match, known = LabelMatcher(labels), set(labels)
    used: Counter[Label | None] = Counter()
    kept = []
    for item in items:
        label = item.label if has_tags else match(item.label)
        # A tagger has too many sets of tags to give each a share.
        share, budget = (
            (None, MOST_CHARACTERS) if has_tags else (label, MOST_CHARACTERS / len(known))
        )
        if (has_tags or label in known) and used[share] < budget:
            used[share] += characters_in(item.content)
            kept.append(Item(item.id, item.content, label))
    return kept


def rows_of(columns: Columns) -> Iterator[tuple[Any, ...]]:
    return zip(*(values.tolist() for values in columns.values()), strict=True)


def record(row: tuple[Any, ...]) -> dict[str, Any]:
    return dict(zip(COLUMNS, row, strict=True))
