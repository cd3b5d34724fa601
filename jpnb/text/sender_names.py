"""Senders' display names: one key for all the ways to write a name, and what kind of name it is."""

import re
from functools import lru_cache

from jpnb._utils.patterns import lazy_pattern
from jpnb.text.characters import AS_KATAKANA, AS_LATIN, compose_marks, plain

# Any business may add these to its name, so they tell no business from another.
_COMMON_WORDS = lazy_pattern(
    r"株式会社|有限会社|合同会社|\([株有]\)|カスタマー?(?:サポート|サービス|センター)?"
    r"|お客(?:様|さま)(?:センター|窓口)?|サポート(?:センター|デスク)?|運営|事務局|公式|自動(?:配信|送信)"
    r"|(?:から|より)?の?(?:お知らせ|ご案内)|送信専用|メールマガジン|メルマガ|インフォメーション"
    r"|(?:\.(?:co|ne|or))?\.jp\b|\.(?:com|net|org)\b|\bwww\."
    r"|\b(?:inc|ltd|llc|corp|co|japan|team|support|customer|service|info|admin|webmaster|news"
    r"|newsletter|mail|notifications?|(?:no|do.?not).?reply)\b"
)
_GENERIC_NAME = lazy_pattern(
    r"(?:オンライン|ネット|online|web)?(?:ショップ|ストア|shop|store)"
    r"|通販|サイト|システム|管理者|メール|受付|予約|wordpress|root|test"
)
_BUSINESS_WORDS = lazy_pattern(
    r"株式会社|有限会社|合同会社|\([株有]\)|銀行|金庫|証券|保険|カード|クレジット|ペイ|ポイント|市場|ショップ"
    r"|ストア|通販|店|運輸|急便|郵便|電力|航空|センター|サービス|サポート|事務局|公式|お知らせ|\.(?:jp|com|net)\b"
    r"|\b(?:inc|ltd|bank|card|pay|shop|store|support|service|team|online)\b"
)
# Written as what it excludes: `re` takes a millisecond to compile a range of 20,000 kanji.
_KANJI = r"[^\W\x00-\u3004\u3006-\u30ff]"
_PERSONAL_NAME = lazy_pattern(
    rf"{_KANJI}{{1,3}} ?(?:{_KANJI}|[ぁ-ゖ]){{1,4}}|[a-z.'-]+(?:,? [a-z.'-]+){{1,2}}"
)
_DOMAIN_IN_NAME = lazy_pattern(r"(?<![a-z0-9.-])(?:[a-z0-9-]+\.)+(?:jp|com|net)(?![a-z0-9])")


def plain_name(name: str) -> str:
    """Return a name in lower case, without styled or invisible letters."""
    letters = "".join(map(plain, name))
    return re.sub(r".[\u3099\u309a]", lambda match: compose_marks(match[0]), letters).strip()


def letters_of(text: str) -> str:
    """Return just the letters and digits, with those that look alike made one."""
    return re.sub(r"[\W_]", "", plain_name(text).translate(AS_LATIN)).translate(AS_KATAKANA)


@lru_cache(maxsize=1 << 14)
def name_key(name: str) -> str:
    """Return what is distinctive in a name, or "" if nothing is.

    >>> name_key("【ひかりカ一ド株式会社】"), name_key("Ｈikari.co.jp"), name_key("お知らせ")
    ('ひかりカード', 'hikari', '')
    """
    key = letters_of(_COMMON_WORDS.sub(" ", plain_name(name)))
    return "" if len(key) < 2 or key.isdigit() or _GENERIC_NAME.fullmatch(key) else key


def is_business_name(name: str) -> bool:
    """Tell whether a name holds a word such as 銀行, ショップ or Inc."""
    return "@" not in name and bool(_BUSINESS_WORDS.search(plain_name(name)))


def is_personal_name(name: str) -> bool:
    """Tell whether a name is shaped like a person's. Some businesses' names are, too."""
    return bool(_PERSONAL_NAME.fullmatch(plain_name(name)))


def host_in_name(name: str) -> str:
    """Return the host that a name such as "Example.co.jp" or "info@example.jp" shows, or ""."""
    match = _DOMAIN_IN_NAME.search(plain_name(name).translate(AS_LATIN))
    return match[0] if match else ""
