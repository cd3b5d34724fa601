"""Repairs that could damage correct text, and so are made only on MeCab's evidence.

A pattern finds the places to ask about. A repair is made if it puts the place inside a word that
the dictionary knows, and makes the parse of the text around it cheaper.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from jpnb.text.characters import AS_KATAKANA, DASHES, HIRAGANA, JAPANESE, KANJI_LIKE_KANA, KATAKANA
from jpnb.text.mecab import READING, UNKNOWN, grammar_of, shared_mecab, surface_of
from jpnb.text.unknown_words import split_unknown

DASH_AS_SPACE = str.maketrans(dict.fromkeys(DASHES, " "))
LOOK_ALIKE_LETTERS = f"{KANJI_LIKE_KANA}一{DASHES}"
LOOK_ALIKE = f"[{LOOK_ALIKE_LETTERS}]"
# The first follows katakana, or starts a word. Those that come soon after are judged along with it.
LOOK_ALIKES = (
    rf"{LOOK_ALIKE}(?:(?<=[ァ-ヺ].)|(?<=[{KANJI_LIKE_KANA}])(?={LOOK_ALIKE}{{0,3}}{KATAKANA})"
    rf"|(?<=ー[{KANJI_LIKE_KANA}]))(?:{KATAKANA}{{0,4}}{LOOK_ALIKE}){{0,7}}"
)
SMALL_VOWELS = "ぁぃぅぇぉ"
# Not one ー after katakana, which is correct, nor one ー or small vowel that ends a word.
STRETCH = (
    rf"[ー~{SMALL_VOWELS}](?:(?<=[ァ-ヺ].)(?:(?=[ー~])|(?<=~)(?=[ァ-ヺ]))"
    rf"|(?<![ァ-ー].)(?<={JAPANESE}.)(?=[ー~ぁ-ゖ])|(?<={HIRAGANA}~))[ー~{SMALL_VOWELS}]{{0,30}}"
)

# A sure word costs about 4,000. A repair must save this much, since most text is correct.
MARGIN = 1000
# Two katakana are some word too easily.
MARGIN_FOR_SHORT_WORD = 4000
CONTEXT, LONGEST_KATAKANA_CONTEXT = 5, 20
ALL_KATAKANA = "".join(map(chr, range(ord("ァ"), ord("ヺ") + 1))) + "ー"


class KnownWord(NamedTuple):
    line: str
    start: int
    end: int


class Parse(NamedTuple):
    text: str
    lines: list[str]
    cost: int

    def known_word_at(self, place: int) -> KnownWord | None:
        """Return the word that holds a character, unless the dictionary lacks it."""
        end = 0
        for line in self.lines:
            surface = surface_of(line)
            start = self.text.find(surface, end)
            end = start + len(surface)
            if place < end:
                return (
                    None if line.endswith(UNKNOWN) or place < start else KnownWord(line, start, end)
                )
        return None

    def leaves_stray_letter(self, word: KnownWord) -> bool:
        """Whether a katakana beside the word is a word by itself, as ア is in ロケ|ア."""
        for place in (word.start - 1, word.end):
            if 0 <= place < len(self.text) and self.text[place] in ALL_KATAKANA:
                neighbour = self.known_word_at(place)
                if neighbour and neighbour.end - neighbour.start == 1:
                    return True
        return False


def parse(text: str) -> Parse:
    mecab = shared_mecab()
    lines, cost = mecab.parse(text)
    return Parse(text, [part for line in lines for part in split_unknown(mecab, line)], cost)


def cost_of(text: str) -> int:
    return shared_mecab().parse(text)[1]


def context_of(match: re.Match[str]) -> tuple[str, str]:
    """Return a little of the line on each side, and all of the katakana that adjoin the match."""
    start, end = match.span()
    left = match.string[max(start - LONGEST_KATAKANA_CONTEXT, 0) : start].rpartition("\n")[2]
    right = match.string[end : end + LONGEST_KATAKANA_CONTEXT].partition("\n")[0]
    before = max(len(left) - len(left.rstrip(ALL_KATAKANA)), CONTEXT)
    after = max(len(right) - len(right.lstrip(ALL_KATAKANA)), CONTEXT)
    return left[-before:], right[:after]


def as_katakana(match: re.Match[str]) -> str:
    """Repair 口グイン and エラ-, but not 差し込み口カバー or パリ-ロンドン."""
    return best_spelling(match[0], *context_of(match))


@lru_cache(maxsize=1024)
def best_spelling(written: str, left: str, right: str) -> str:
    """Repair every look-alike, then take back each repair that the evidence is against."""
    original = left + written + right
    span = range(len(left), len(left) + len(written))
    places = [place for place in span if original[place] in LOOK_ALIKE_LETTERS]

    while places:
        parsed = parse(respelled(original, places))
        gains = {place: gain_of(place, parsed, original) for place in places}
        weakest = min(reversed(places), key=gains.__getitem__)
        if gains[weakest] > 0:
            return "".join(parsed.text[at] if at in places else original[at] for at in span)
        places.remove(weakest)
    return written


def respelled(text: str, places: list[int]) -> str:
    """Repair these places. Any symbol is dear, so other dashes become the breaks that they are."""
    letters = list(text.translate(DASH_AS_SPACE))
    for place in places:
        letters[place] = text[place].translate(AS_KATAKANA)
    return "".join(letters)


def gain_of(place: int, repaired: Parse, original: str) -> int:
    """Return by how much one repair beats its margin. It is made only if that is positive."""
    word = repaired.known_word_at(place)
    if word is None or word.end - word.start < 2 or repaired.leaves_stray_letter(word):
        return -MARGIN_FOR_SHORT_WORD
    before, after = repaired.text[:place], repaired.text[place + 1 :]
    unrepaired = parse(before + original[place].translate(DASH_AS_SPACE) + after)
    if original[place] in DASHES and not re.match(f"{KATAKANA}|[a-z0-9]", after):
        shorter = unrepaired.known_word_at(place - 1)
        if shorter and sound_alike(shorter, word):
            return 1  # サーバ- is the same word either way.
    margin = MARGIN if word.end - word.start > 2 else MARGIN_FOR_SHORT_WORD
    return unrepaired.cost - repaired.cost - margin


def unstretched(match: re.Match[str]) -> str:
    """Repair 使えな~い and セーール, but not らーめん or 朝~ひる."""
    left, right = context_of(match)
    return best_vowel(match[0], plainly(left), plainly(right))


def plainly(context: str) -> str:
    """Guess at the other stretches nearby, as in す~ご~い."""
    return re.sub(rf"(?<={HIRAGANA})[ー~]+", "", re.sub("(?<=[ァ-ヺ])[ー~]+", "ー", context))


@lru_cache(maxsize=1024)
def best_vowel(written: str, left: str, right: str) -> str:
    """Choose between a stretch as written, one ー, and nothing."""
    if not left or (written[0] in SMALL_VOWELS and vowel_of(written[0]) != vowel_of(left[-1])):
        return written
    at, apart = len(left), cost_of(f"{left} {right}")
    mark = written if written in SMALL_VOWELS else "ー"
    long, short = parse(left + mark + right), parse(left + right)
    long_word, short_word = long.known_word_at(at), short.known_word_at(at)
    if long_word and (long_word.start == at or long.cost + MARGIN > apart):
        long_word = None
    if short_word and short_word.start < at:
        reads_better = short.cost + MARGIN < apart
    elif left[-1] in ALL_KATAKANA:  # ダメーー
        short_word = short.known_word_at(at - 1)
        reads_better = "ー" in written and not long_word and len(written) > 1
    else:  # ませ~ん
        reads_better = bool(short_word and grammar_of(short_word.line).pos == "助動詞")
    # なーい is ない, but かーど is not かど.
    if short_word and reads_better and (not long_word or sound_alike(long_word, short_word)):
        return ""
    return mark if long_word else written


def vowel_of(kana: str) -> str:
    return unicodedata.name(kana, " ")[-1]


def sound_alike(one: KnownWord, other: KnownWord) -> bool:
    features = shared_mecab().features
    return features(one.line)[READING] == features(other.line)[READING]
