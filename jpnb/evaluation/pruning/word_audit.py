"""What the vocabulary rules remove, and the words on which a rule deserves a second look."""

from typing import Any

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Floats, Ints, Mask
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


class Audit:
    """A corpus's words under one choice of rules."""

    def __init__(
        self, counts: Counts, features: FeatureSpec, listing: Listing, reasons: Ints
    ) -> None:
        self.counts, self.features, self.reasons = counts, features, reasons
        self.glossary = Glossary(counts, features.lists)
        self.words = counts.take(places := self.glossary.is_single.nonzero()[0])
        self.table = self.word_table(places)
        self.is_unlisted: Mask = (listing.reasons == Reason.KEPT.value).take(places)
        self.is_pinned: Mask = listing.pinned.take(places)

    def word_table(self, places: Ints) -> pd.DataFrame:
        """Each word, and the label whose documents hold it at the highest rate."""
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
        term, lemma, pos = self.glossary.names(places)
        names = {"term": term, "lemma": lemma, "pos": pos}
        fate = np.array(list(map(str, Reason))).take(self.reasons.take(places))
        facts = {"status": fate, "total_df": total, "label": np.take(words.labels, codes)}
        return pd.DataFrame(names | facts | sides | log_odds_ratio(**sides)._asdict())

    def funnel(self) -> pd.DataFrame:
        """Each rule's toll in the order that the rules act, and what is left."""
        counts, rows = self.counts, []
        occurrences = counts.by_term(counts.tf) * self.glossary.is_single
        for reason in sorted(Reason, key=lambda each: FIRST_AND_LAST.get(each, 0)):
            met = self.reasons == reason.value
            if met.any() or reason in (Reason.TOO_RARE, Reason.KEPT):
                row = {
                    "rule": str(reason),
                    "terms": int(met.sum()),
                    "share_of_terms": met.mean(),
                    "share_of_text": occurrences[met].sum() / occurrences.sum(),
                    "examples": self.examples(met, occurrences),
                }
                rows.append(row)
        return pd.DataFrame(rows)

    def examples(self, met: Mask, occurrences: Floats) -> list[str]:
        """The commonest words, readable ones first."""
        places = (met & self.glossary.is_single).nonzero()[0]
        order = np.lexsort((-occurrences.take(places), ~self.glossary.readable.take(places)))
        spellings = self.glossary.names(places.take(order[: 2 * EXAMPLES]))[0]
        return list(dict.fromkeys(spellings))[:EXAMPLES]

    def general_words(self) -> pd.DataFrame:
        """Frequent words that separate nothing, each with its line for a stopword file."""
        words, documents = self.words, self.words.documents.sum()
        evenness = 1 - unevenness(words)
        is_general = (
            (self.is_unlisted & ~self.is_pinned)
            & (words.total_df >= max(GENERAL_DOCUMENTS, GENERAL_SHARE * documents))
            & (evenness >= GENERAL_EVENNESS)
            & (chi_squared(words) / documents <= GENERAL_CRAMERS_V**2)
        )
        table = self.table.assign(share=words.total_df / documents, evenness=evenness)
        table = table.loc[is_general, ["term", "lemma", "pos", "total_df", "share", "evenness"]]
        spared = set(self.table.lemma[self.is_unlisted & ~is_general])
        pairs = zip(table.lemma, table.term, strict=True)
        entries = [self.stop_entry(lemma, term, spared) for lemma, term in pairs]
        return ordered(table.assign(entry=entries), "total_df")

    def stop_entry(self, lemma: str, spelling: str, spared: set[str]) -> str:
        """A line that stops this word and none of the `spared` lemmas, or "" if there is none."""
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

    def telling_stopwords(self) -> pd.DataFrame:
        """Words that a list drops, although they separate the labels in this corpus."""
        table = self.table
        is_stopped = table.status.isin([str(Reason.STOPWORD), str(Reason.PART_OF_SPEECH)])
        is_telling = (table.z >= TELLING_Z) & (table.log_odds >= TELLING_LOG_ODDS)
        return ordered(table[is_stopped & is_telling], "z")

    def doubtful_words(self) -> pd.DataFrame:
        """Words whose raw rates look decisive, although their interval includes zero."""
        table = self.table
        rate, other_rate = table.df / table.documents, table.other_df / table.other_documents
        looks_strong = (rate >= STRONG_RATIO * other_rate) & (table.total_df >= 2)
        return ordered(table[self.is_unlisted & looks_strong & (table.low <= 0)], "log_odds")


def ordered(table: Any, by: str) -> pd.DataFrame:
    return table.sort_values([by, "term"], ascending=[False, True], ignore_index=True)
