"""Finding the places where a corpus uses its terms, without tokenizing it a second time."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from jpnb._utils.arrays import Ids, Ints, Matrix, bounds_of, group, locate
from jpnb._utils.labels import Label, LabelMatcher, parse_tags
from jpnb.counting.batch import Batch, Record
from jpnb.counting.inputs import Texts
from jpnb.settings import Settings
from jpnb.text.analyzer import Analyzer
from jpnb.text.clean import lower
from jpnb.text.mail_text import Content, counted_text
from jpnb.text.terms import NO_WORD, spell
from jpnb.text.words import NUMBER
from jpnb.training.intake import Intake
from jpnb.vocabulary.phrases import places_in_texts

DOCUMENTS_TRIED = 4
"""For each example that is wanted."""
MOST_TOKENIZED = 200_000
"""The characters that a search may tokenize, for terms that their spelling does not find."""
SENTENCE = re.compile(r"[^\n。]{1,300}。?")
OTHER_WIDTH = re.compile("[０-９ａ-ｚｦ-ﾟ]+")
NOT_WRITTEN = re.compile(f"{NUMBER}|^[a-z]+:")
"""The parts of a term that its text does not have, as in <num>円 and link:example.com."""
CONTEXT = 40


class Example(NamedTuple):
    """A place in a document's text."""

    row: int
    start: int
    end: int


class Unsettled(NamedTuple):
    """A document in which a term's spelling does not find the term."""

    at: int
    """The term's place among those that were asked for."""
    row: int
    hint: str


class TokenizedCorpus:
    """Labelled texts beside their terms.

    Parameters
    ----------
    analyzer : Analyzer
        What made `batch`.
    batch : Batch
        The documents, tokenized for counting.
    texts, labels : sequences
        Each document's counted text, and its label.
    has_tags : bool
        Whether each label stands for a set of tags, as a tagger's do.
    """

    def __init__(
        self,
        analyzer: Analyzer,
        batch: Batch,
        texts: Sequence[str],
        labels: Sequence[Label],
        has_tags: bool = False,
    ) -> None:
        self.analyzer, self.batch, self.texts, self.labels = analyzer, batch, texts, labels
        classes_of = {each: parse_tags(each) if has_tags else (each,) for each in set(labels)}
        self.classes: list[tuple[Label, ...]] = [classes_of[each] for each in labels]
        """Each document's tags, or its one label."""

    @classmethod
    def of(
        cls, texts: Texts, labels: Iterable[Label] | None, analyzer: Analyzer, settings: Settings
    ) -> Self:
        """Tokenize labelled documents as training would, and keep their text."""
        batches, match = [], LabelMatcher()
        counted: list[str] = []
        all_labels: list[Label] = []
        for each in Intake(settings, analyzer).labelled(texts, labels, None):
            batches.append(each.accepted().batch)
            counted += map(text_of, each.contents)
            all_labels += map(match, each.labels)
        batch = batches[0] if len(batches) == 1 else Batch.concatenate(batches or [Batch.empty()])
        return cls(analyzer, batch, counted, all_labels, settings.tags)

    @cached_property
    def searched(self) -> Sequence[str]:
        """The texts in the letter case of their terms. Every character keeps its place."""
        return self.texts if self.analyzer.function else list(map(lower, self.texts))

    @cached_property
    def folded(self) -> Sequence[str]:
        """The same, with letters and kana in their usual width, which may shift them."""
        return list(map(usual_width, self.searched))

    @cached_property
    def forms_by_lemma(self) -> dict[tuple[str, str], list[str]]:
        """The ways in which each word is known to be written, the longest first."""
        by_lemma = defaultdict(list)
        for word in sorted(self.batch.terms.words, key=lambda word: -len(word.surface)):
            by_lemma[word[1:]].append(word.surface)
        return by_lemma

    @cached_property
    def df(self) -> Ints:
        """The documents that hold each of the batch's terms."""
        return np.bincount(self.batch.matrix.columns, minlength=len(self.batch.terms))

    def holding(self, spelling: str, rows: Ints) -> Ints:
        """Return those of these documents in which a string occurs."""
        folded = self.folded
        return rows[np.array([spelling in folded[row] for row in rows.tolist()], dtype=bool)]

    def sentence(self, spelling: str, rows: Ints) -> str:
        """Return the words around a string in the first of these documents that has it, or ""."""
        for row in rows.tolist():
            if spelling in self.folded[row]:
                is_plain = spelling in self.searched[row]
                text = self.texts[row] if is_plain else self.folded[row]
                start = (self.searched[row] if is_plain else text).find(spelling)
                return "".join(quote(text, start, start + len(spelling), CONTEXT // 2))
        return ""

    def postings(self, columns: Ints) -> Matrix:
        """Return a row for each of the batch's `columns`: its documents, and its count in each."""
        distinct, inverse = np.unique(columns, return_inverse=True)
        is_wanted = np.zeros(len(self.batch.terms), dtype=bool)
        is_wanted[distinct] = True
        matrix = self.batch.matrix.keep(is_wanted)
        order, _ = group(matrix.columns)
        bounds = bounds_of(np.bincount(matrix.columns, minlength=len(distinct)))
        return Matrix(bounds, matrix.rows.take(order), matrix.values.take(order)).take(inverse)

    def examples(
        self,
        ids: Ids,
        count: int = 1,
        labels: Sequence[Label] | None = None,
        phrases: Sequence[str] | None = None,
    ) -> list[list[Example]]:
        """Find examples of words and pairs, in different sentences of different documents.

        The batch says which documents hold a term, and how often. Where its spelling occurs no
        more often than that, the spelling is the term, and not the 京都 of 東京都.

        Parameters
        ----------
        ids : array of term ids
            If some must be tokenized to be found, the earlier ones are.
        count : int
            The most examples of a term.
        labels, phrases : sequences, optional
            For each term, the label whose documents are searched, and the phrase to prefer.
        """
        columns, is_known = locate(self.batch.terms.ids, ids)
        known, columns = is_known.nonzero()[0].tolist(), columns[is_known]
        postings = self.postings(columns)
        if labels is not None:
            postings = self.within_labels(postings, [labels[at] for at in known])
        tried = np.minimum(postings.sizes, DOCUMENTS_TRIED * count)
        bounds = bounds_of(tried)
        entries = (postings.bounds[:-1] - bounds[:-1]).repeat(tried) + np.arange(bounds[-1])
        rows, tf = postings.columns.take(entries).tolist(), postings.values.take(entries).tolist()
        found: list[list[Example]] = [[] for _ in range(len(ids))]
        unsettled: list[Unsettled] = []
        for at, forms, (start, end) in zip(
            known, self.forms(columns), pairwise(bounds.tolist()), strict=True
        ):
            documents = rows[start:end], tf[start:end]
            if phrases and phrases[at] not in forms:
                found[at] = self.by_spelling([phrases[at]], *documents, count)
            found[at] = found[at] or self.by_spelling(forms, *documents, count)
            if not found[at]:
                unsettled += (Unsettled(at, row, hint_of(forms)) for row in documents[0][:count])
        for at, example in self.by_tokenizing(unsettled, ids):
            if self.quote(example) not in map(self.quote, found[at]):
                found[at].append(example)
        return found

    def within_labels(self, postings: Matrix, labels: list[Label]) -> Matrix:
        """Keep in each row of `postings` just the documents of that row's label."""
        number_of = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        own = [
            row * len(number_of) + number_of[each]
            for row, classes in enumerate(self.classes)
            for each in classes
            if each in number_of
        ]
        asked = np.array([number_of[each] for each in labels], dtype=np.intp).take(postings.rows)
        fits = np.isin(postings.columns * len(number_of) + asked, own).nonzero()[0]
        columns, values = postings.columns.take(fits), postings.values.take(fits)
        return Matrix(fits.searchsorted(postings.bounds), columns, values)

    def forms(self, columns: Ints) -> Iterator[list[str]]:
        """Yield the ways in which each term is known to be written, the longest first."""
        terms, words = self.batch.terms.take(columns), self.batch.terms.words
        for first, second in zip(terms.first.tolist(), terms.second.tolist(), strict=True):
            if second == NO_WORD:
                yield self.forms_by_lemma[words[first][1:]]
            else:
                yield [spell([words[first], words[second]])]

    def by_spelling(
        self, forms: list[str], rows: list[int], counts: list[int], most: int
    ) -> list[Example]:
        """Find a term's forms in documents that hold it this many times."""
        # Counting 見る beside 見 would count one place twice.
        shortest = [one for one in forms if not any(e in one and e != one for e in forms)]
        by_sentence: dict[tuple[str, ...], Example] = {}
        for row, tf in zip(rows, counts, strict=True):
            text = self.searched[row]
            if 0 < sum(map(text.count, shortest)) <= tf:
                form = next(filter(text.__contains__, forms))
                example = Example(row, start := text.find(form), start + len(form))
                if most == 1:
                    return [example]
                by_sentence.setdefault(self.quote(example), example)
        return list(by_sentence.values())[:most]

    def by_tokenizing(self, unsettled: list[Unsettled], ids: Ids) -> Iterator[tuple[int, Example]]:
        """Find each term in a document that holds it, in the sentences that have a hint of it."""
        chosen: dict[tuple[int, int], str] = {}
        room = MOST_TOKENIZED
        # Where there is no hint, the whole document is tokenized, so those come last.
        for _, row, hint in sorted(unsettled, key=lambda e: e.hint not in self.folded[e.row]):
            for start, text in self.sentences(row, hint):
                room -= len(text) * ((row, start) not in chosen)
                chosen[row, start] = text
            if room < 0:
                break
        origins = list(chosen)
        sought = ids.take([each.at for each in unsettled])
        places: dict[tuple[int, int], Example] = {}
        for joined in places_in_texts(self.analyzer, list(chosen.values())):
            for at in np.isin(joined.places.ids, sought).nonzero()[0].tolist():
                row, offset = origins[joined.rows[at]]
                start, end = (joined.places.spans[at] - joined.offsets[at] + offset).tolist()
                places.setdefault((row, int(joined.places.ids[at])), Example(row, start, end))
        for at, row, _ in unsettled:
            if example := places.get((row, int(ids[at]))):
                yield at, example

    def sentences(self, row: int, hint: str) -> list[tuple[int, str]]:
        """Return the start and the text of the sentences that have the hint, or else of all."""
        found = [(match.start(), match[0]) for match in SENTENCE.finditer(self.texts[row])]
        if hint not in self.folded[row]:
            return found
        return [each for each in found if hint in usual_width(each[1].lower())]

    def quote(self, example: Example, context: int = CONTEXT) -> tuple[str, str, str]:
        return quote(self.texts[example.row], example.start, example.end, context)


def text_of(content: "Content | Record") -> str:
    return counted_text(content.content if isinstance(content, Record) else content)


def quote(text: str, start: int, end: int, context: int = CONTEXT) -> tuple[str, str, str]:
    """Return what comes before a span in its sentence, the span, and what follows it."""
    before, after = text[max(start - context - 1, 0) : start], text[end : end + context + 1]
    before = before.rpartition("\n")[2].rpartition("。")[2]
    after = "".join(after.partition("\n")[0].partition("。")[:2])
    return (
        "…" + before[1:] if len(before) > context else before.lstrip(),
        text[start:end],
        after[:-1] + "…" if len(after) > context else after.rstrip(),
    )


def usual_width(text: str) -> str:
    return OTHER_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def hint_of(forms: list[str]) -> str:
    """Return a string that a sentence with one of these forms is likely to hold."""
    hint = max(NOT_WRITTEN.split(forms[-1]), key=len).strip()
    return hint[:1] if len(forms) > 1 else hint
