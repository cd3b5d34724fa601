"""Clean text → numbered words. Python code runs once per distinct word, not once per word."""

import threading
from array import array
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, filterfalse

from jpnb.text.dictionary import UserDictionary
from jpnb.text.segmenter import STOP_PHRASE, Form, Segmenter, sentences
from jpnb.text.synonyms import Synonyms
from jpnb.text.words import Word, word_id

BREAK = 0
"""The word number that ends a sentence."""
NO_TERM = 0
"""The id of a break or a stop phrase. No pair reaches across it."""

TOKENIZERS_KEPT = 4


class Remembered:
    """How much each tokenizer remembers at most. A process that runs for weeks may want less."""

    words: int = 200_000
    sentences: int = 50_000


REMEMBERED = Remembered()


class Lexicon(dict[str, bytes]):
    """Numbers each distinct line of MeCab's output, and keeps what is known about it.

    A number is four bytes, since joining bytes is the quickest way from words to an array.
    A line that turns out to hold several words has all their numbers.
    """

    def __init__(self, form: Callable[[str], Form], parts: Callable[[str], list[str]]) -> None:
        self.form, self.parts = form, parts
        self.packed = [b""]
        self.surfaces = [""]
        """How each word was written. `packed` has `<num>`, or a synonym's first spelling."""
        self.ids = array("Q", [NO_TERM])
        self.uninflected = bytearray(1)

    def __missing__(self, line: str) -> bytes:
        parts = self.parts(line)
        if len(parts) > 1:
            numbers = b"".join(map(self.__getitem__, parts))
        else:
            written, word, uninflected = self.form(line)
            numbers, packed = len(self.packed).to_bytes(4, "little"), word.pack()
            self.packed.append(packed)
            self.surfaces.append(written)
            self.ids.append(NO_TERM if word.pos == STOP_PHRASE else word_id(packed))
            self.uninflected.append(uninflected)
        self[line] = numbers
        return numbers

    def numbers(self, lines: Iterable[str]) -> bytes:
        """Return one sentence's word numbers, and a break."""
        return b"".join(map(self.__getitem__, lines)) + b"\0\0\0\0"

    def word(self, number: int) -> Word:
        return Word.unpack(self.packed[number])


class Tokenizer:
    """A segmenter that remembers words, and recent sentences, since mail repeats most lines.

    What it remembers belongs to one thread. Get one from `tokenizer_for`.
    """

    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter
        self.lexicon = Lexicon(segmenter.form, segmenter.parts)
        self.known: dict[str, bytes] = {}

    def numbers(self, clean_texts: Iterable[str]) -> list[bytes]:
        """Return the word numbers of each text."""
        texts, known = list(map(sentences, clean_texts)), self.known
        new = list(dict.fromkeys(filterfalse(known.__contains__, chain.from_iterable(texts))))
        known.update(zip(new, map(self.lexicon.numbers, self.segmenter.cut(new)), strict=True))
        return [b"".join(map(known.__getitem__, text)) for text in texts]

    def bound_memory(self) -> None:
        """Forget what has piled up. Word numbers that were handed out before become void."""
        if len(self.lexicon) > REMEMBERED.words:
            self.lexicon = Lexicon(self.segmenter.form, self.segmenter.parts)
            self.known.clear()
        elif len(self.known) > REMEMBERED.sentences:
            self.known.clear()


class PerThread(threading.local):
    def __init__(self) -> None:
        # Searched, not hashed: hashing a long user dictionary costs more than a short text does.
        self.tokenizers: deque[tuple[object, Tokenizer]] = deque(maxlen=TOKENIZERS_KEPT)


PER_THREAD = PerThread()
shared_segmenter = lru_cache(maxsize=TOKENIZERS_KEPT)(Segmenter)


def tokenizer_for(
    dictionary: UserDictionary, stop_phrases: tuple[str, ...] = (), synonyms: Synonyms = ()
) -> Tokenizer:
    """Return this thread's tokenizer for these lists."""
    lists = dictionary, stop_phrases, synonyms
    for its_lists, tokenizer in PER_THREAD.tokenizers:
        if its_lists == lists:
            tokenizer.bound_memory()
            return tokenizer
    tokenizer = Tokenizer(shared_segmenter(*lists))
    PER_THREAD.tokenizers.appendleft((lists, tokenizer))
    return tokenizer
