"""Vowels drawn out for effect, as in 使えな~い and セーール, which hide the word from MeCab."""

import re
import unicodedata
from functools import lru_cache

from jpnb.text.characters import ALL_KATAKANA, HIRAGANA, JAPANESE
from jpnb.text.readings import Reading, context_of, cost_of

SMALL_VOWELS = "ぁぃぅぇぉ"
# Left alone: one ー after katakana, the ~ of a subtitle after that ー, and a ー that ends a word.
STRETCH = (
    rf"[ー~{SMALL_VOWELS}](?:(?<=[ァ-ヺ].)(?:(?=ー)|(?=~+[ァ-ヺー])|(?<=~)(?=[ァ-ヺー~]))"
    rf"|(?<![ァ-ー].)(?<={JAPANESE}.)(?=[ー~ぁ-ゖ])|(?<={HIRAGANA}~))[ー~{SMALL_VOWELS}]{{0,30}}"
)
# What MeCab must save by joining the two sides, where a common word costs about 4,000.
MARGIN = 1000
AUXILIARY = "助動詞"


def unstretched(match: re.Match[str]) -> str:
    """Repair 使えな~い and セーール, but not らーめん or 朝~ひる."""
    left, right = map(guess_unstretched, context_of(match))
    return best_vowel(match[0], left, right)


def guess_unstretched(context: str) -> str:
    """Guess at the other stretches nearby, as in す~ご~い."""
    return re.sub(rf"(?<={HIRAGANA})[ー~]+", "", re.sub("(?<=[ァ-ヺ])[ー~]+", "ー", context))


@lru_cache(maxsize=1024)
def best_vowel(written: str, left: str, right: str) -> str:
    """Choose between a stretch as written, one ー, and nothing."""
    if written[0] in SMALL_VOWELS and vowel_of(written[0]) != vowel_of(left[-1]):
        return written  # ふぁん
    place, mark = len(left), written if written in SMALL_VOWELS else "ー"
    most = cost_of(f"{left} {right}") - MARGIN
    long, short = Reading(left + mark + right), Reading(left + right)
    long_word = long.word_across(place) if long.cost < most else None
    short_word = short.word_across(place)
    if short_word:
        # Names and loanwords in hiragana have a long vowel of their own: まーく, くぅちゃん.
        is_doubtful = written in ("ー", *SMALL_VOWELS) and short_word.pos not in (
            "形容詞",
            AUXILIARY,
        )
        is_likely = short_word.length > 2 and short_word.pos != "名詞"
        reads_better = short.cost < most and (is_likely or not is_doubtful)
    elif left[-1] in ALL_KATAKANA:  # ダメーー
        short_word = short.word_at(place - 1)
        reads_better = written.startswith("ーー") and not long_word
    else:  # ませ~ん
        short_word = short.word_at(place)
        reads_better = bool(short_word and short_word.pos == AUXILIARY and is_stem(short, place))
    # なーい is ない, but かーど is not かど.
    if short_word and reads_better and (not long_word or long_word.sounds_like(short_word)):
        return ""
    if long_word is None:
        return written
    ending = short.word_at(place - 1)
    is_harmless = ending and ending.end == place and ending.sounds_like(long_word)  # ですね~
    return written if is_harmless and left[-1] not in ALL_KATAKANA else mark


def is_stem(reading: Reading, end: int) -> bool:
    """Whether the word that ends here is one that an auxiliary can complete."""
    word = reading.word_at(end - 1)
    return word is not None and word.pos in ("動詞", "形容詞", AUXILIARY)


def vowel_of(kana: str) -> str:
    return unicodedata.name(kana, " ")[-1]
