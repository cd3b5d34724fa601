"""Texts → every occurrence of every term."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Ids, Ints, Mask
from jpnb.errors import JpnbError
from jpnb.text.clean import ATOM, clean
from jpnb.text.dictionary import UserDictionary
from jpnb.text.lemmas import NUMBER_WORD
from jpnb.text.segmenter import Form
from jpnb.text.synonyms import Synonyms
from jpnb.text.terms import CHARACTER_BITS, CLOSING_BIT, character_ids, pair_ids
from jpnb.text.tokenizer import NO_TERM, Lexicon, tokenizer_for
from jpnb.text.words import Word, word_id

NUMBER_ID = np.uint64(word_id(NUMBER_WORD.pack()))
WORD_AND_PAIR_LENGTHS = np.array([1, 2], dtype=np.int8)


class Stream(NamedTuple):
    """The words of some texts, end to end."""

    lexicon: Lexicon
    numbers: Ints
    rows: Ints
    """The text that each word belongs to."""
    texts: list[str]
    """The texts after clean-up."""
    ids: Ids
    """The id of each word."""
    pieces: Ints
    """`numbers` before the pieces of each number, such as 1|万|2|千, became one word."""
    starts_word: Mask
    """For each piece, whether it is in `numbers`."""


class Occurrences(NamedTuple):
    """Terms in a stream. Places count words, or characters for a run of characters."""

    ids: Ids
    rows: Ints
    starts: Ints
    lengths: Ints
    """1 for a word, 2 for a pair, and minus the length for a run of characters."""


@dataclass(frozen=True)
class Analyzer:
    """The settings that decide a text's terms. Changing any of them needs the corpus."""

    pairs: bool = True
    closing_words: int = 0
    characters: bool = False
    phrases: tuple[str, ...] = ()
    dictionary: UserDictionary = field(default_factory=UserDictionary)
    function: Callable[[str], Iterable[str]] | None = None
    synonyms: Synonyms = ()

    def canonical(self, text: str) -> str:
        """The text less what cannot change its terms: line endings, and white space at the end."""
        return text if self.function else text.rstrip().replace("\r\n", "\n")

    def prepare(self, text: str) -> str:
        """Clean a text up. Raise LimitError if that takes it past the document limit."""
        return text if self.function else clean(text.rstrip())

    def stream(self, texts: Iterable[str]) -> Stream:
        """Clean texts up, and cut them into words."""
        return self.stream_prepared(list(map(self.prepare, texts)))

    def stream_prepared(self, texts: list[str]) -> Stream:
        """Cut texts from `prepare` into words."""
        if self.function is None:
            tokenizer = tokenizer_for(self.dictionary, self.phrases, self.synonyms)
            lexicon, parts = tokenizer.lexicon, tokenizer.numbers(texts)
        else:
            lexicon = Lexicon(lambda term: Form(term, Word(term, term, ""), True), lambda t: [t])
            parts = [lexicon.numbers(checked(self.function(text))) for text in texts]
        pieces = np.frombuffer(b"".join(parts), dtype="<i4")
        rows = np.arange(len(parts)).repeat([len(part) // 4 for part in parts])
        ids = np.frombuffer(lexicon.ids, dtype=np.uint64).take(pieces)
        starts_word = ids != NUMBER_ID
        starts_word[1:] = starts_word[1:] | starts_word[:-1]
        starts_word[:1] = True
        at = starts_word.nonzero()[0]
        numbers, rows, ids = pieces.take(at), rows.take(at), ids.take(at)
        return Stream(lexicon, numbers, rows, texts, ids, pieces, starts_word)

    def occurrences(self, stream: Stream) -> Occurrences:
        """Return every occurrence of every term, kind by kind."""
        is_word = stream.ids != NO_TERM
        starts = is_word.nonzero()[0]
        ids, words = stream.ids.take(starts), len(starts)
        if self.pairs:
            at = (is_word[:-1] & is_word[1:]).nonzero()[0]
            ids = np.concatenate((ids, pair_ids(stream.ids[:-1], stream.ids[1:]).take(at)))
            starts = np.concatenate((starts, at))
        lengths = WORD_AND_PAIR_LENGTHS.repeat((words, len(starts) - words))
        rows = stream.rows.take(starts)
        kinds = [Occurrences(ids, rows, starts, lengths)]
        if self.closing_words:
            # Japanese puts the verdict last, so a term near the end is also a term of its own.
            ahead = self.closing_words + 1
            is_closing = np.ones(len(is_word), dtype=bool)
            is_closing[:-ahead] = stream.rows[ahead:] != stream.rows[:-ahead]
            last = is_closing.take(starts).nonzero()[0]
            closing = ids.take(last) | np.uint64(CLOSING_BIT)
            kinds.append(
                Occurrences(closing, rows.take(last), starts.take(last), lengths.take(last))
            )
        if self.characters:
            kinds += character_runs(stream.texts)
        if len(kinds) == 1:
            return kinds[0]
        return Occurrences(*map(np.concatenate, zip(*kinds, strict=True)))


def checked(terms: Any) -> list[str]:
    listed = list(terms)
    if isinstance(terms, str) or not all(isinstance(term, str) for term in listed):
        raise JpnbError("The analyzer must return a list of strings, as str.split does.")
    return listed


def character_runs(texts: list[str]) -> list[Occurrences]:
    """Runs of one to three characters. A line's edges count as characters, as in ⏎【 and 】⏎."""
    joined = "".join(f"\n{text}\n" for text in texts).replace(ATOM, "\n")
    codes = np.frombuffer(joined.encode("utf-32-le"), dtype=np.uint32).astype(np.uint64)
    rows = np.arange(len(texts)).repeat([len(text) + 2 for text in texts])
    inside, shift = codes != ord("\n"), np.uint64(CHARACTER_BITS)
    twos = codes[:-1] << shift | codes[1:]
    candidates = (
        (codes, inside),
        (twos, inside[:-1] | inside[1:]),
        (twos[:-1] << shift | codes[2:], inside[1:-1]),
    )
    runs = []
    for length, (packed, valid) in enumerate(candidates, 1):
        at = valid.nonzero()[0]
        lengths = np.full(len(at), -length, dtype=np.int8)
        runs.append(Occurrences(character_ids(packed.take(at)), rows.take(at), at - 1, lengths))
    return runs
