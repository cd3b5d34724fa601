"""A sentence → its words, by MeCab and the user's lists."""

import re
from collections.abc import Iterator
from itertools import chain, compress
from operator import not_
from typing import NamedTuple

from jpnb.text.clean import ATOM, clean
from jpnb.text.dictionary import USER_WORD_COST, UserDictionary, is_valid
from jpnb.text.lemmas import NUMBER_WORD, word_of
from jpnb.text.mecab import grammar, shared_mecab, surface_of
from jpnb.text.phrases import LISTED, Phrase, Phrases
from jpnb.text.synonyms import Synonyms
from jpnb.text.unknown_words import EMOJI_JOINTS, join_emoji, split_unknown
from jpnb.text.words import Word

LINK, STOP_PHRASE = "リンク", "定型句"
"""Our own parts of speech."""

# MeCab takes quadratic time on a run of one kind of character, and crashes on a very long input.
LONGEST_SENTENCE = 300
PIECE = rf".{{1,{LONGEST_SENTENCE}}}(?:$|(?<=[、!? ]))|.{{{LONGEST_SENTENCE}}}"


class Form(NamedTuple):
    """One way in which a word is written."""

    written: str
    word: Word
    """What is stored and shown. A number or a synonym keeps no trace of how it was written."""
    uninflected: bool


class Segmenter:
    """Cuts sentences into lines, one for each word, and says what a line stands for.

    It never changes, so threads can share it.
    """

    def __init__(
        self, dictionary: UserDictionary, stop_phrases: tuple[str, ...], synonyms: Synonyms
    ) -> None:
        dictionary.check_unchanged()
        self.mecab = shared_mecab(dictionary.compiled)
        table = {
            surface: Phrase(Word(surface, lemma, grammar(context).pos), cost)
            for surface, context, _, cost, lemma in filter(is_valid, dictionary.entries)
        }
        self.use_phrases(table)
        self.first_spellings: dict[str, Word] = {}
        """For the lemma of each synonym, the word that it counts as."""
        synonym_phrases, self.first_spellings = self.index_synonyms(synonyms)
        if stop_phrases or synonyms:
            stopped = {text: Phrase(Word(text, text, STOP_PHRASE), None) for text in stop_phrases}
            self.use_phrases(table | stopped | synonym_phrases)

    def use_phrases(self, table: dict[str, Phrase]) -> None:
        self.phrases = Phrases(self.mecab, table)
        self.needs_care = self.phrases.start_pattern(ATOM + EMOJI_JOINTS).search
        """One quick search for all that MeCab's own output does not get right."""

    def index_synonyms(self, synonyms: Synonyms) -> tuple[dict[str, Phrase], dict[str, Word]]:
        """Return the first spelling's word by each spelling, and by each lemma, for inflections."""
        by_text, by_lemma = {}, {}
        for row in synonyms:
            word = None
            for text in filter(None, (clean(spelling).strip() for spelling in row)):
                first, *others = self.forms(text)
                word = word or Word(text, text, "名詞" if others else first.word.pos)
                by_text[text] = Phrase(word, USER_WORD_COST)
                if not others and first.uninflected and first.word != NUMBER_WORD:
                    by_lemma[first.word.lemma] = word
        return by_text, by_lemma

    def cut(self, sentences: list[str]) -> Iterator[list[str]]:
        """Yield the lines of each sentence. One that MeCab does not know may need `parts`."""
        needs_care = list(map(self.needs_care, sentences))
        # MeCab runs first and alone: taking turns, it and the lexicon evict each other from cache.
        outputs = iter(self.mecab.outputs(list(compress(sentences, map(not_, needs_care)))))
        for sentence, found in zip(sentences, needs_care, strict=True):
            if found is None:
                lines = next(outputs).split("\n")
                del lines[-1]  # The cost.
                yield lines
            elif sentence[0] == ATOM:
                yield [sentence]
            else:
                yield join_emoji(self.phrases.lines(sentence))

    def parts(self, line: str) -> list[str]:
        return split_unknown(self.mecab, line)

    def form(self, line: str) -> Form:
        if line[0] == ATOM:
            return Form(line[1:], Word(line[1:], line[1:], LINK), True)
        written = surface_of(line)
        if line.endswith(LISTED):
            word, uninflected = self.phrases.table[written].word, True
        else:
            word, uninflected = word_of(self.mecab, line)
        return Form(written, self.first_spellings.get(word.lemma, word), uninflected)

    def forms(self, clean_text: str) -> list[Form]:
        """Return the words of a short text, such as an entry of a list."""
        lines = chain.from_iterable(self.cut(sentences(clean_text)))
        return [self.form(part) for line in lines for part in self.parts(line)]


def sentences(clean_text: str) -> list[str]:
    found = list(filter(None, clean_text.replace("。", "。\n").split("\n")))
    if len(clean_text) > LONGEST_SENTENCE and max(map(len, found), default=0) > LONGEST_SENTENCE:
        return [piece for sentence in found for piece in re.findall(PIECE, sentence)]
    return found
