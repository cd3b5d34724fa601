"""Where terms stand in a text as it was given, before clean-up."""

from functools import cache
from itertools import chain

import numpy as np

from jpnb._utils.arrays import Ints, group
from jpnb.text.analyzer import Analyzer, Stream
from jpnb.text.clean import origins
from jpnb.text.phrases import find_spans
from jpnb.text.terms import characters_of, spell
from jpnb.text.tokenizer import BREAK, NO_TERM
from jpnb.text.words import Word

Span = tuple[int, int]


def word_spans(stream: Stream) -> Ints:
    """Return a row of start and end for each word of a stream of one text, after clean-up."""
    surfaces = map(stream.lexicon.surfaces.__getitem__, stream.pieces.tolist())
    edges = chain.from_iterable(find_spans(stream.texts[0], surfaces))
    starts, ends = np.fromiter(edges, dtype=np.intp).reshape(-1, 2).T
    return np.column_stack((starts[stream.starts_word], ends[np.roll(stream.starts_word, -1)]))


class Places:
    """Each occurrence of a term or a stop phrase, sorted by id and then by place."""

    def __init__(self, analyzer: Analyzer, text: str) -> None:
        stream = analyzer.stream([text])
        self.numbers, self.word = stream.numbers, cache(stream.lexicon.word)
        found = analyzer.occurrences(stream)
        is_phrase = stream.numbers != BREAK
        is_phrase[found.starts[found.lengths == 1]] = False
        phrases = is_phrase.nonzero()[0]
        ids = np.append(found.ids, np.full(len(phrases), NO_TERM, dtype=np.uint64))
        order, _ = group(ids)
        self.ids = ids.take(order)
        self.starts = np.append(found.starts, phrases).take(order)
        self.lengths = np.append(found.lengths, np.ones(len(phrases), dtype=np.int8)).take(order)
        self.spans = self.spans_in(stream)
        """A row of start and end for each occurrence."""
        if analyzer.function is None:
            first, last = origins(text.rstrip())
            self.spans = np.column_stack((first[self.spans[:, 0]], last[self.spans[:, 1] - 1]))

    def spans_in(self, stream: Stream) -> Ints:
        [cleaned], words = stream.texts, word_spans(stream)
        spans = np.column_stack((self.starts, self.starts - self.lengths)).clip(0, len(cleaned))
        of_words = self.lengths > 0
        first, last = self.starts[of_words], (self.starts + self.lengths - 1)[of_words]
        spans[of_words] = np.column_stack((words[first, 0], words[last, 1]))
        return spans

    def of(self, term_id: int) -> range:
        """The occurrences of one term."""
        key = np.uint64(term_id)
        return range(self.ids.searchsorted(key), self.ids.searchsorted(key, side="right"))

    def words(self, occurrence: int) -> list[Word]:
        """A run of characters has none."""
        start, length = self.starts[occurrence], self.lengths[occurrence]
        return [self.word(int(self.numbers[start + step])) for step in range(length)]

    def spelling(self, occurrence: int) -> str:
        return spell(self.words(occurrence)) or characters_of(int(self.ids[occurrence]))
