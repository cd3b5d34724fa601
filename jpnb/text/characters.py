"""The plain form of each character: NFKC, lower case, no invisibles and no look-alikes."""

import unicodedata
from functools import lru_cache

from jpnb._utils.patterns import lazy_pattern

HIRAGANA = "[ぁ-ゖ]"
KATAKANA = "[ァ-ヺー]"
ALL_KATAKANA = "".join(map(chr, range(ord("ァ"), ord("ヺ") + 1))) + "ー"
# Any letter past Cyrillic. `re` takes a millisecond to compile each range of 20,000 kanji.
JAPANESE = r"[^\W\x00-\u052f]"
KANJI = r"[^\W\x00-\u052f々ぁ-ヿ]"
EMOJI = "[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
SKIN_TONE = "[\U0001f3fb-\U0001f3ff]"
REGIONAL_LETTER = "[\U0001f1e6-\U0001f1ff]"
JOINER = "\u200d"

# Letters that draw nothing, yet are not in a control or format category.
BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\ufffc\ufffd"
SPECIAL_CASES = {
    "\t": " ",
    # Later rules decide on these two, by what stands beside them.
    "\r": "\r",
    JOINER: JOINER,
    **dict.fromkeys("\v\f\x85\u2028\u2029", "\n"),
    # NFKC puts a space before these voicing marks, which parts them from their kana.
    "゛": "\u3099",
    "゜": "\u309a",
    # Systems disagree on which of these a Shift_JIS wave dash or minus sign is.
    "〜": "~",
    "−": "-",
}
# Radicals that NFKC leaves alone, and that PDF files and spammers put in place of kanji.
RADICALS = (
    "⺎兀 ⺒巳 ⺝月 ⺠民 ⻁虎 ⻄西 ⻆角 ⻑長 ⻘青 ⻝食 ⻣骨 ⻤鬼 ⻨麦 ⻩黄 ⻫斉 ⻭歯 ⻯竜 ⻲亀"
)
# Other shapes of everyday kanji, outside JIS X 0208. NFKC turns some radicals into them.
VARIANTS = (
    "髙高 﨑崎 𠮷吉 德徳 濵浜 栁柳 桒桑 戶戸 黃黄 靑青 黑黒 淸清 敎教 綠緑 鄕郷 寬寛 橫横 薰薫 "
    "增増 賴頼 瀨瀬 步歩 每毎 歲歳 產産 內内 稅税 說説 閱閲 銳鋭 悅悦 脫脱 絕絶 溫温 戾戻 淚涙 "
    "涉渉 狀状 晚晩 歷歴 曆暦 錄録 緣縁 虛虚 揭掲 擊撃 吳呉 娛娯 姬姫 尙尚 巢巣 彥彦 徵徴 緖緒 "
    "渴渇 硏研"
)
USUAL_KANJI = {ord(pair[0]): pair[1] for pair in f"{RADICALS} {VARIANTS}".split()}
STYLED_LATIN = lazy_pattern(
    r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE (?:CIRCLED|SQUARED) LATIN CAPITAL LETTER) ([A-Z])"
)

# Cyrillic and Greek letters whose small or capital form passes for a Latin letter.
AS_LATIN = str.maketrans("авеѕіјкмнорстухԁԛԝһӏαβεζηικμνορτυχ", "abesijkmhopctyxdqwhlabezhikmnoptyx")
KANJI_LIKE_KANA, DASHES = "力口工卜夕二八才", "‐‑‒–—―─~-"
AS_KATAKANA = str.maketrans(
    f"{KANJI_LIKE_KANA}一{DASHES}", "カロエトタニハオー" + "ー" * len(DASHES)
)


def usual_characters() -> str:
    """Return the ranges of a character class that `plain` leaves as they are: most of any text."""
    variants = sorted(code for code in USUAL_KANJI if ord("一") < code < ord("鿿"))
    return (
        "\n -~、-〕ぁ-ゖァ-ー一-" + "".join(f"{chr(c - 1)}{chr(c + 1)}-" for c in variants) + "鿿"
    )


@lru_cache(maxsize=1 << 14)
def plain(character: str) -> str:
    """Return the plain form of a character, which may be several characters or none."""
    if character in SPECIAL_CASES:
        return SPECIAL_CASES[character]
    name, category = unicodedata.name(character, ""), unicodedata.category(character)
    if category in ("Cc", "Cf", "Cs") or character in BLANKS or "VARIATION SELECTOR" in name:
        return ""
    if category == "Zs":
        return " "
    if styled := STYLED_LATIN.fullmatch(name):
        return styled[1].lower()
    return unicodedata.normalize("NFKC", character).lower().translate(USUAL_KANJI)


def compose_marks(cluster: str) -> str:
    """Join a letter with its combining marks, and drop those that only decorate it."""
    # No letter takes more than three, and normalising a long run takes quadratic time.
    composed = unicodedata.normalize("NFC", cluster[:4])
    return "".join(each for each in composed if unicodedata.category(each) not in ("Mn", "Me"))
