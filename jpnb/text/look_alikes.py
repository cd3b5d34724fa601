"""Kanji and dashes in place of katakana, as in 口グイン and エラ-.

A pattern only finds the places to ask about. One is repaired if that puts it inside a word of the
dictionary and makes MeCab's parse cheaper by a margin. Most text is correct, so the margin is
wider wherever the text already reads well.
"""

import re
from functools import lru_cache

from jpnb.text.characters import ALL_KATAKANA, AS_KATAKANA, DASHES, KANJI, KANJI_LIKE_KANA, KATAKANA
from jpnb.text.readings import KnownWord, Reading, context_of

LETTERS = f"{KANJI_LIKE_KANA}一{DASHES}"
# The first follows katakana, or starts a word. Those that come soon after are judged along with it.
LOOK_ALIKES = (
    rf"[{LETTERS}](?:(?<=[ァ-ヺ].)|(?<=ー[{KANJI_LIKE_KANA}])"
    rf"|(?<=[{KANJI_LIKE_KANA}])(?=[{LETTERS}]{{0,3}}{KATAKANA})(?!ケ{KANJI}))"
    rf"(?:{KATAKANA}{{0,4}}[{LETTERS}]){{0,7}}"
)
# These two are hardly ever words of their own beside katakana. Those below are, in 一眼 and 3才.
SELDOM_WORDS = "卜夕"
COUNTING = f"[一二八]{KANJI}|(?<=[0-9])[才口]"
DASH_AS_SPACE = str.maketrans(dict.fromkeys(DASHES, " "))

# In MeCab's costs, where a common word takes about 4,000.
MARGIN, WIDE_MARGIN, WIDEST_MARGIN = 1000, 3000, 8000
# How much it counts against a repair that its word is rarer than the one beside it: ロケア, ケア.
RARITY_WEIGHT = 3


def as_katakana(match: re.Match[str]) -> str:
    """Repair 口グイン and エラ-, but not 差し込み口カバー or パリ-ロンドン."""
    return best_spelling(match[0], *context_of(match))


@lru_cache(maxsize=1024)
def best_spelling(written: str, left: str, right: str) -> str:
    """Repair every look-alike, then take back the worst repair until all that are left gain."""
    original = left + written + right
    span = range(len(left), len(left) + len(written))
    places = [place for place in span if original[place] in LETTERS]
    while places:
        # Any symbol is dear, so a dash that stays is costed as the break that it is.
        letters = list(original.translate(DASH_AS_SPACE))
        for place in places:
            letters[place] = original[place].translate(AS_KATAKANA)
        repaired = Reading("".join(letters))
        words = {place: word for place in places if (word := whole_word_at(repaired, place))}
        if len(words) < len(places):
            places.remove(max(set(places) - set(words)))
            continue
        gains = {at: gain_of(repaired, at, word, original[at]) for at, word in words.items()}
        worst = min(reversed(places), key=gains.__getitem__)
        if gains[worst] > 0:
            return "".join(letters[at] if at in places else original[at] for at in span)
        places.remove(worst)
    return written


def whole_word_at(reading: Reading, place: int) -> KnownWord | None:
    """Return the known word at a place, unless it or a katakana word beside it is a lone letter."""
    word = reading.word_at(place)
    if word is None:
        return None
    words = [word, *katakana_beside(reading, word.start, word.end)]
    return None if any(each and each.length == 1 for each in words) else word


def gain_of(repaired: Reading, place: int, word: KnownWord, letter: str) -> int:
    """Return by how much the repair of one letter beats its margin."""
    before, after = repaired.text[:place], repaired.text[place + 1 :]
    written = Reading(before + letter.translate(DASH_AS_SPACE) + after)
    if letter in DASHES:
        return written.cost - repaired.cost - dash_margin(written, place, word)
    return written.cost - repaired.cost - kanji_margin(written, repaired, place, word)


def dash_margin(written: Reading, place: int, word: KnownWord) -> int:
    """A dash inside a word is nearly always ー. One that ends a word may be a hyphen."""
    shorter, following = written.word_at(place - 1), written.text[place + 1 : place + 2]
    if word.end > place + 1:
        return MARGIN
    if shorter and not shorter.is_name and shorter.sounds_like(word):
        # It is the same word either way, so the dash is a hyphen only if it joins two words.
        return WIDEST_MARGIN if re.match(f"{KATAKANA}|[a-z0-9]", following) else -WIDE_MARGIN
    if re.match(r"[^\Wぁ-ゖ]", following):
        return 2 * MARGIN if shorter and shorter.is_name else MARGIN
    return 0


def kanji_margin(written: Reading, repaired: Reading, place: int, word: KnownWord) -> int:
    """A kanji beside broken katakana is nearly always a disguise. Beside whole words, seldom."""
    neighbours = katakana_beside(written, place, place + 1)
    intact = [each for each in neighbours if each and each.length > 1]
    for each in intact:
        is_cut = each.start < word.start < each.end or each.start < word.end < each.end
        if is_cut and each.length > (3 if each.is_name else 2):  # 力システム is not カシス|テム.
            return 2 * WIDEST_MARGIN
    own = written.word_at(place)
    is_in_word = own is not None and own.length > 1
    if len(intact) < len(neighbours):
        return WIDE_MARGIN if is_in_word else MARGIN
    if is_in_word or re.compile(COUNTING).match(written.text, place):
        return WIDEST_MARGIN
    # The dictionary has many odd names, such as グイン.
    if written.text[place] in SELDOM_WORDS or any(each.is_name for each in intact):
        return WIDE_MARGIN
    start = len(written.text[:place].rstrip(ALL_KATAKANA))
    end = len(written.text) - len(written.text[place + 1 :].lstrip(ALL_KATAKANA))
    without = Reading(f"{written.text[start:place]} {written.text[place + 1 : end]}")
    rarity = Reading(repaired.text[start:end]).cost - without.cost
    return WIDE_MARGIN + RARITY_WEIGHT * max(rarity, 0)


def katakana_beside(reading: Reading, start: int, end: int) -> list[KnownWord | None]:
    """Return the katakana word on each side of a span that has one. An unknown word is None."""
    places = (place for place in (start - 1, end) if 0 <= place < len(reading.text))
    return [reading.word_at(place) for place in places if reading.text[place] in ALL_KATAKANA]
