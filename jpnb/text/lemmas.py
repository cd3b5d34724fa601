"""What a line of MeCab's output counts as: its lemma and its part of speech."""

import re

from jpnb.text.characters import ALL_KATAKANA, KANJI
from jpnb.text.mecab import LEMMA, ORIGIN, WRITTEN_BASE, MeCab, grammar
from jpnb.text.words import NUMBER, Word

NUMBER_WORD = Word(NUMBER, NUMBER, "名詞")
NUMERALS = "0123456789〇零一二三四五六七八九十百千万億兆壱弐参拾萬"
FIRST_EMOJI = "\U0001f000"
POTENTIAL = tuple(kana + "る" for kana in "えけげせてねべめれ")
SAME_SOUND = str.maketrans("ァィゥェォャュョヰヱヂヅヴ", "アイウエオヤユヨイエジズブ", "ーッ・")


def word_of(mecab: MeCab, line: str) -> tuple[Word, bool]:
    """Return the word for a line, and whether it is written in its dictionary form."""
    surface, context = line.split("\t")
    if context == "0":
        is_number = not surface.strip(NUMERALS)
        return NUMBER_WORD if is_number else Word(surface, surface, guess_pos(surface)), True
    pos, subclass, uninflected = grammar(context)
    if subclass == "数詞" and not surface.strip(NUMERALS):
        return NUMBER_WORD, True
    # A proper noun's lemma is its reading, which 伊藤 and 伊東 share.
    lemma = surface if subclass == "固有名詞" else lemma_of(mecab.features(line)) or surface
    return Word(surface, lemma, pos), uninflected


def guess_pos(surface: str) -> str:
    """MeCab guesses from an unknown word's neighbours, but a term needs one answer everywhere."""
    if any(map(str.isalnum, surface)):
        return "名詞"
    return "絵文字" if surface >= FIRST_EMOJI else "補助記号"


def lemma_of(features: list[str]) -> str:
    """Return UniDic's lemma, unless it is another word than the one that was written."""
    lemma = features[LEMMA]
    # A lemma may end in a gloss, as パソコン-personal computer does. A user's wi-fi has none.
    if not lemma[:1].isascii():
        lemma = lemma.partition("-")[0]
    if len(features) <= ORIGIN or (base := features[WRITTEN_BASE]) == lemma:
        return lemma
    if features[ORIGIN] == "和":
        return with_written_kanji(lemma, base)
    if not (base + lemma).strip(ALL_KATAKANA) and sound_of(base) != sound_of(lemma):
        return base
    return lemma


def with_written_kanji(lemma: str, base: str) -> str:
    """UniDic files native words by sound, with 撮る and 撮れる under 取る. Make that 撮る."""
    if not re.search(KANJI, lemma) or set(re.findall(KANJI, base)) <= set(lemma):
        return lemma
    is_potential = base.endswith(POTENTIAL) and not lemma.endswith(POTENTIAL)
    return base[:-2] + lemma[-1] if is_potential else base


def sound_of(katakana: str) -> str:
    """Spellings of one loanword differ in their long vowels, small letters and ヴ."""
    for written, sound in zip(("ヴァ", "ヴィ", "ヴェ", "ヴォ"), "バビベボ", strict=True):
        katakana = katakana.replace(written, sound)
    long_vowel = "(?<=[エェケゲセゼテデネヘベペメレ])イ|(?<=[オォコゴソゾトドノホボポモヨョロ])ウ"
    return re.sub(long_vowel, "", katakana).translate(SAME_SOUND)
