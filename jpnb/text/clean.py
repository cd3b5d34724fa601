"""Clean-up: undo what keyboards, mailers and spammers do to words, before MeCab sees them."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb.text.characters import AS_KATAKANA, AS_LATIN, compose_marks, plain
from jpnb.text.hosts import host_of, host_terms

# A line that starts with this character is one term, and does not go to MeCab.
ATOM = "\x01"

KANA = "[ぁ-ヿ]"
KATAKANA = "[ァ-ヺー]"
# Written as what it excludes: `re` takes a millisecond to compile each range of 20,000 kanji.
JAPANESE = r"[^\W\x00-\u3004・]"
WIDE = rf"(?:{JAPANESE}|[、。「」])"
MARKS = r"[\u0300-\u036f\u1161-\u11ff\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\u3099\u309a]"
SPACER = r"[ ・.*_/|★☆●◆-]"
URL_PART = r"[!#-&*-;=?-Z\\^-~]"
DOMAIN = r"[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,10}"

Replace = Callable[[re.Match[str]], str]


class Rule:
    """A substitution. A `trigger` is a quick search that spares most texts a slow pattern."""

    def __init__(self, pattern: str, replace: Replace, trigger: str | None = None) -> None:
        self.source, self.replace = pattern, replace
        self.trigger = re.compile(trigger).search if trigger else None

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)


def atoms(*terms: str) -> str:
    return "".join(f"\n{ATOM}{term}" for term in terms) + "\n"


def as_link(match: re.Match[str]) -> str:
    return atoms("<url>", *host_terms("link", host_of(match[0])))


def as_latin(match: re.Match[str]) -> str:
    """Only a word that mixes scripts is in disguise: Russian and Greek stay as they are."""
    return match[0].translate(AS_LATIN) if re.search("[a-z]", match[0]) else match[0]


# Patterns start with their rarest character and look behind, which makes the scan fast.
RULES = (
    Rule(r"\r\n?", lambda _: "\n", trigger=r"\r"),
    Rule(r"[^\n -~、-〕ぁ-ゖァ-ー一-鿿]", lambda match: plain(match[0])),
    Rule(rf".?{MARKS}+", lambda match: compose_marks(match[0]), trigger=MARKS),
    Rule(r"[a-zα-ԯ]{2,}", as_latin, trigger="[α-ԯ]"),
    # ア マ ゾ ン and p.a.y.p.a.l.
    Rule(
        rf"{SPACER}(?:(?<={JAPANESE}.)(?:(?:{JAPANESE}{SPACER}){{2,}}|{KANA} )(?={JAPANESE})"
        r"|(?<=[a-z][ *_.])(?<![a-z]..)(?:[a-z][ *_.]){2,}(?=[a-z](?![a-z])))",
        lambda match: re.sub(SPACER, "", match[0]),
    ),
    # ア力ウント, 口グイン and パスワ-ド, but not コミュニケーション力アップ or 口コミ.
    Rule(
        rf"[力口工卜夕二八才一‐-―─-](?:(?<=\w)(?=ー|一{KATAKANA})"
        rf"|(?<={KATAKANA}卜)"
        rf"|(?<=[力口工卜夕])(?<![^\W\x00-ヿ].)(?<!{KATAKANA}.)(?!コミ)(?={KATAKANA}{{2}})"
        rf"|(?<=[ァ-ヺー力].)(?={KATAKANA})(?:(?<!{KATAKANA}{{3}}.)|(?!{KATAKANA}{{3}})))",
        lambda match: match[0].translate(AS_KATAKANA),
    ),
    Rule(r" {1,4}\n", lambda _: "\n", trigger=r"\n(?<= \n)"),
    # A long line that stops in mid-sentence was wrapped. Short lines are headings or lists.
    Rule(
        rf"\n(?<=[^\n]{{14}}[^\n 。!?]\n)(?:> ?){{0,5}} {{0,8}}"
        rf"(?=[^\n >])(?:(?={WIDE})|(?<={WIDE}\n)|(?<=[0-9,]\n)(?=[0-9,]{{1,9}}{WIDE}))",
        lambda _: "",
    ),
    Rule(rf"https?://{URL_PART}+", as_link),
    Rule(rf"www\.(?<![a-z0-9.:-]....){URL_PART}+", as_link),
    Rule(
        rf"from:({DOMAIN})(?![a-z0-9._+-]{{0,64}}@)",
        lambda match: atoms(*host_terms("from", match[1])),
    ),
    Rule(
        rf"(?<![a-z0-9._+-])[a-z0-9._+-]{{1,64}}@({DOMAIN})",
        lambda match: atoms("<address>", *host_terms("address", match[1])),
        trigger="@",
    ),
    # 1,000 and 3.5 are one number each. Hosts are matched too, so that they keep their dots.
    Rule(rf"[,.{ATOM}](?:(?<={ATOM}).*|(?<=[0-9].)(?=[0-9]))", lambda match: match[0].lstrip(",.")),
)


def applicable(text: str, rule: Rule) -> bool:
    return rule.trigger is None or rule.trigger(text) is not None


def clean(text: str) -> str:
    """The text as MeCab should see it.

    >>> clean("Ｃａｒｄの本\u200b人確認は１，０００円")
    'cardの本人確認は1000円'
    """
    text = lower(text)
    for rule in RULES:
        if applicable(text, rule):
            text = rule.pattern.sub(rule.replace, text)
    return text


def lower(text: str) -> str:
    # İ is the one letter whose lower case is longer, which would shift every place after it.
    return text.replace("İ", "i").lower()


def origins(text: str) -> Ints:
    """For each character of `clean(text)`, where in `text` it starts and ends: two rows."""
    spans = np.arange(len(text)) + np.array([[0], [1]])
    text = lower(text)
    for rule in RULES:
        if applicable(text, rule):
            spans = np.hstack(list(follow(rule, text, spans)))
            text = rule.pattern.sub(rule.replace, text)
    return spans


def follow(rule: Rule, text: str, spans: Ints) -> Iterator[Ints]:
    done = 0
    for match in rule.pattern.finditer(text):
        replacement = rule.replace(match)
        if replacement != match[0] and not len(replacement) == len(match[0]) == 1:
            yield spans[:, done : match.start()]
            done = match.end()
            whole = np.array([[spans[0, match.start()]], [spans[1, done - 1]]])
            yield whole.repeat(len(replacement), axis=1)
    yield spans[:, done:]
