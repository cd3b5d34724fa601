"""What the vocabulary rules remove, and the words on which a rule deserves a second look."""

from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ints, Mask
from jpnb.counting.counts import Counts
from jpnb.scoring.features import FeatureSpec
from jpnb.text.stopwords import make_stoplist
from jpnb.vocabulary.display import Glossary
from jpnb.vocabulary.measures import chi_squared, log_odds_ratio, unevenness
from jpnb.vocabulary.selection import Listing, Reason

EXAMPLES = 8
FIRST_AND_LAST = {Reason.CLOSING_UNUSED: -1, Reason.KEPT: 1}
# A general word is in this share of the documents, and in enough of them to tell.
GENERAL_SHARE, GENERAL_DOCUMENTS = 0.02, 10
# With two labels, this evenness means that one rate is at most 1.4 times the other. Very common
# words can separate even so, which Cramér's V notices.
GENERAL_EVENNESS, GENERAL_CRAMERS_V = 0.98, 0.1
# Hundreds of stopwords are examined at once, so the usual z of 2 would find many by chance.
TELLING_Z, TELLING_LOG_ODDS = 3.5, 0.7
STRONG_RATIO = 2


class WordAudit:
    """A corpus's words, with the rules' verdicts on them.

    A method's `reasons` is each term's `Reason` under one choice of settings.
    """

    def __init__(self, counts: Counts, features: FeatureSpec, listing: Listing) -> None:
        self.counts, self.features = counts, features
        self.glossary = Glossary(counts, features.lists)
        places = self.glossary.is_single.nonzero()[0]
        occurrences = counts.by_term(counts.tf).take(places)
        order = np.argsort(-occurrences, kind="stable")
        self.places, self.occurrences = places.take(order), occurrences.take(order)
        """The single words, the commonest first, and how often each occurs."""
        self.words = counts.take(self.places)
        self.is_unlisted: Mask = (listing.reasons == Reason.KEPT.value).take(self.places)
        self.is_pinned: Mask = listing.pinned.take(self.places)
        self.is_readable: Mask = self.glossary.readable.take(self.places)
        self.table = self.word_table()

    def word_table(self) -> pd.DataFrame:
        """Return each word, and the label whose documents hold it at the highest rate."""
        words = self.words
        rates = words.df / words.documents.take(words.codes)
        cells = np.lexsort((rates, words.owners)).take(words.bounds[1:] - 1)
        codes, total = words.codes.take(cells), words.total_df.astype(np.int64)
        df, documents = words.df.take(cells), words.documents.take(codes)
        sides = {
            "df": df,
            "documents": documents,
            "other_df": total - df,
            "other_documents": words.documents.sum() - documents,
        }
        word, lemma, pos = self.glossary.names(self.places)
        names = {"word": word, "lemma": lemma, "pos": pos}
        facts = {"total_df": total, "label": np.take(words.labels, codes)}
        return pd.DataFrame(names | facts | sides | log_odds_ratio(**sides)._asdict())

    def funnel(self, reasons: Ints) -> list[dict[str, Any]]:
        """Return what each rule removes, in the order that the rules act, and what is left."""
        terms = np.bincount(reasons[self.counts.total_df > 0], minlength=len(Reason))
        of_words = reasons.take(self.places)
        occurrences = np.bincount(of_words, self.occurrences, len(Reason))
        return [
            {
                "rule": str(reason),
                "terms": int(terms[reason]),
                "share_of_terms": terms[reason] / terms.sum(),
                "share_of_text": occurrences[reason] / occurrences.sum(),
                "examples": list(self.commonest(of_words == reason.value, EXAMPLES)),
            }
            for reason in sorted(Reason, key=lambda each: FIRST_AND_LAST.get(each, 0))
            if terms[reason] or reason in (Reason.TOO_RARE, Reason.KEPT)
        ]

    def dropped_words(self, reasons: Ints, count: int) -> dict[str, int]:
        """Return the commonest words that the counts drop, rather than a list. See `commonest`."""
        is_dropped = self.is_unlisted & (reasons.take(self.places) != Reason.KEPT.value)
        return self.commonest(is_dropped & self.is_readable, count)

    def commonest(self, chosen: Mask, count: int) -> dict[str, int]:
        """Return the commonest of these words, preferring whole ones, as rows by phrase."""
        rows = (chosen & self.is_readable).nonzero()[0]
        rows = (rows if len(rows) >= count else chosen.nonzero()[0])[: 2 * count]
        phrases, is_whole = self.glossary.usual.grow(self.words.terms.ids.take(rows))
        row_of: dict[str, int] = {}
        for at in (is_whole | (is_whole.sum() < count / 2)).nonzero()[0].tolist():
            row_of.setdefault(phrases[at], int(rows[at]))
        return dict(islice(row_of.items(), count))

    def listed(self, table: pd.DataFrame, by: str, reasons: Ints | None = None) -> pd.DataFrame:
        """Name some rows of `table` by their phrases, give their status, and sort them."""
        places = self.places.take(table.index)
        table = table.copy()
        table.insert(0, "term", pd.Series(self.glossary.phrases(places), table.index, object))
        if reasons is not None:
            table.insert(4, "status", np.array(list(map(str, Reason))).take(reasons.take(places)))
        return table.sort_values([by, "term"], ascending=[False, True], ignore_index=True)

    def general_words(self) -> pd.DataFrame:
        """Return the frequent words that separate nothing, each with its line for a stop list."""
        words, documents = self.words, self.words.documents.sum()
        evenness = 1 - unevenness(words)
        is_general = (
            (self.is_unlisted & ~self.is_pinned)
            & (words.total_df >= max(GENERAL_DOCUMENTS, GENERAL_SHARE * documents))
            & (evenness >= GENERAL_EVENNESS)
            & (chi_squared(words) / documents <= GENERAL_CRAMERS_V**2)
        )
        table = self.table.assign(share=words.total_df / documents, evenness=evenness)
        table = table.loc[is_general, ["word", "lemma", "pos", "total_df", "share", "evenness"]]
        spared = set(self.table.lemma[self.is_unlisted & ~is_general])
        pairs = zip(table.lemma, table.word, strict=True)
        entries = [self.stop_entry(lemma, word, spared) for lemma, word in pairs]
        return self.listed(table.assign(entry=entries), "total_df")

    def stop_entry(self, lemma: str, spelling: str, spared: set[str]) -> str:
        """Return a line that stops this word and none of the `spared` lemmas, or else ""."""
        analyzer = self.features.analyzer
        for entry in filter(str.isalnum, (spelling, lemma)):
            lemmas, phrases = (
                (frozenset([entry]), ())
                if analyzer.function
                else make_stoplist([entry], analyzer.dictionary)
            )
            if lemma in lemmas and not phrases and lemmas.isdisjoint(spared):
                return entry
        return ""

    def telling_stopwords(self, reasons: Ints) -> pd.DataFrame:
        """Return the words that a list drops, although they separate the labels in this corpus."""
        table = self.table
        is_stopped = np.isin(reasons.take(self.places), (Reason.STOPWORD, Reason.PART_OF_SPEECH))
        is_telling = (table.z >= TELLING_Z) & (table.log_odds >= TELLING_LOG_ODDS)
        return self.listed(table[is_stopped & is_telling], "z", reasons)

    def doubtful_words(self, reasons: Ints) -> pd.DataFrame:
        """Return the words whose raw rates look decisive, although their interval includes zero."""
        table = self.table
        rate, other_rate = table.df / table.documents, table.other_df / table.other_documents
        looks_strong = (rate >= STRONG_RATIO * other_rate) & (table.total_df >= 2)
        doubtful = table[self.is_unlisted & looks_strong & (table.low <= 0)]
        return self.listed(doubtful, "log_odds", reasons)
