"""Clean-up: undo what keyboards, mailers and spammers do to words, before MeCab sees them."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from jpnb import limits
from jpnb._utils.arrays import Ints
from jpnb._utils.patterns import lazy_pattern
from jpnb.errors import LimitError
from jpnb.mail.senders.domains import host_of
from jpnb.text import look_alikes, stretched_vowels, wrapped_lines
from jpnb.text.characters import (
    AS_LATIN,
    EMOJI,
    JAPANESE,
    JOINER,
    KATAKANA,
    compose_marks,
    plain,
    usual_characters,
)
from jpnb.text.hosts import host_terms
from jpnb.text.readings import Reading

# A line that starts with this character is one term, and does not go to MeCab.
ATOM = "\x01"

KANA = "[ぁ-ヿ]"
MARKS = r"[\u0300-\u036f\u1161-\u11ff\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\u3099\u309a]"
SPACER = r"[ ・.*_/|★☆●◆-]"
URL_PART = r"[!#-&*-;=?-Z\\^-~]"
DOMAIN = r"[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,10}"

UNUSUAL = lazy_pattern(f"([^{usual_characters()}])")
# One character can become 18, so a long text is folded, and measured, a piece at a time.
FOLDED_AT_ONCE = 100_000
# Judging a repair takes MeCab several parses. A real text needs far fewer than this.
MOST_REPAIRS = 2000
LONGEST_JUDGED = 20


class Rule:
    """A substitution. `needs` and `needs_unusual` spare most texts the search for its pattern.

    Parameters
    ----------
    needs
        A string that the text must hold.
    needs_unusual
        A pattern that the text's unusual characters must hold, after folding.
    most
        How many matches of one text are handled, or 0 for all.
    """

    def __init__(
        self,
        name: str,
        source: str,
        replace: Callable[[re.Match[str]], str],
        *,
        needs: str = "",
        needs_unusual: str = "",
        most: int = 0,
    ) -> None:
        self.name, self.pattern, self.replace = name, lazy_pattern(source), replace
        self.needs, self.needs_unusual, self.most = needs, needs_unusual, most

    def applies(self, text: str, unusual: str) -> bool:
        if self.needs_unusual:
            return not unusual.isascii() and re.search(self.needs_unusual, unusual) is not None
        return self.needs in text


def atoms(*terms: str) -> str:
    return "".join(f"\n{ATOM}{term}" for term in terms) + "\n"


def as_link(match: re.Match[str]) -> str:
    return atoms("<url>", *host_terms("link", host_of(match[0])))


def as_latin(match: re.Match[str]) -> str:
    """Only a word that mixes scripts is in disguise: Russian, Greek, μm and siriusα stay."""
    is_mixed = re.search("[a-z]", match[0]) and not re.fullmatch("μ[a-z]{1,2}|[a-z]+[αβ]", match[0])
    return match[0].translate(AS_LATIN) if is_mixed else match[0]


def without_spacers(match: re.Match[str]) -> str:
    """Join 本・人・確・認, but not the list 肉・米・卵・酒, whose kanji make up few words."""
    joined = re.sub(SPACER, "", match[0])
    letters = match.string[match.start() - 1] + joined + match.string[match.end()]
    if "・" in match[0] and not re.search(KANA, letters):
        reading = Reading(letters := letters[:LONGEST_JUDGED])
        words = [reading.word_at(place) for place in range(len(letters))]
        if 2 * sum(1 for word in words if word and word.length > 1) <= len(letters):
            return match[0]
    return joined


# Patterns start with their rarest character and look behind, which makes the scan fast.
RULES = (
    Rule("line ends", r"\r\n?", lambda _: "\n", needs="\r"),
    Rule(
        "joiners outside emoji",
        rf"{JOINER}(?:(?<!{EMOJI}.)|(?!{EMOJI}))",
        lambda _: "",
        needs=JOINER,
    ),
    Rule("marks", rf".?{MARKS}+", lambda match: compose_marks(match[0]), needs_unusual=MARKS),
    Rule("Latin look-alikes", r"[a-zα-ԯ]{2,}", as_latin, needs_unusual="[α-ԯ]"),
    # ア マ ゾ ン and p.a.y.p.a.l.
    Rule(
        "spaced-out letters",
        rf"{SPACER}(?:(?<={JAPANESE}.)"
        rf"(?:(?:{JAPANESE}{SPACER}){{2,}}|(?:(?<!{KATAKANA}..)|(?!...{KATAKANA})){KANA} )"
        rf"(?={JAPANESE})"
        r"|(?<=[a-z][ *_.])(?<![a-z]..)(?:[a-z][ *_.]){2,}(?=[a-z](?![a-z])))",
        without_spacers,
    ),
    Rule("spaces that end a line", r"  {0,3}\n", lambda _: "\n", needs=" \n"),
    Rule("wrapped lines", wrapped_lines.BREAK, wrapped_lines.unwrapped, needs="\n"),
    Rule(
        "katakana look-alikes", look_alikes.LOOK_ALIKES, look_alikes.as_katakana, most=MOST_REPAIRS
    ),
    Rule(
        "stretched vowels",
        stretched_vowels.STRETCH,
        stretched_vowels.unstretched,
        most=MOST_REPAIRS,
    ),
    Rule("links", rf"https?://{URL_PART}+", as_link, needs="://"),
    Rule("bare links", rf"www\.(?<![a-z0-9.:-]....){URL_PART}+", as_link, needs="www."),
    Rule(
        "senders",
        rf"from:({DOMAIN})(?![a-z0-9._+-]{{0,64}}@)",
        lambda match: atoms(*host_terms("from", match[1])),
        needs="from:",
    ),
    Rule(
        "addresses",
        rf"(?<![a-z0-9._+-])[a-z0-9._+-]{{1,64}}@({DOMAIN})",
        lambda match: atoms("<address>", *host_terms("address", match[1])),
        needs="@",
    ),
    # 1,000 and 3.5 are one number each. Hosts are matched too, so that they keep their dots.
    Rule(
        "separators in numbers",
        rf"[,.{ATOM}](?:(?<={ATOM}).*|(?<=[0-9].)(?=[0-9]))",
        lambda match: match[0].lstrip(",."),
    ),
)


def clean(text: str) -> str:
    """Return the text as MeCab should see it. Raise LimitError if that is past the document limit.

    >>> clean("Ｃａｒｄの本\u200b人確認は１，０００円")
    'cardの本人確認は1000円'
    """
    text, unusual = fold(lower(text))
    for rule in RULES:
        if rule.applies(text, unusual):
            text = rule.pattern.sub(rule.replace, text, rule.most)
    check_length(len(text))
    return text


def lower(text: str) -> str:
    # İ is the one letter whose lower case is longer, which would shift every place after it.
    return text.replace("İ", "i").lower()


def fold(text: str) -> tuple[str, str]:
    """Return the text in plain characters, and apart, what its unusual characters became."""
    folded = unusual = ""
    for start in range(0, len(text), FOLDED_AT_ONCE):
        pieces = UNUSUAL.split(text[start : start + FOLDED_AT_ONCE])
        pieces[1::2] = replacements = list(map(plain, pieces[1::2]))
        folded += "".join(pieces)
        unusual += "".join(replacements)
        check_length(len(folded))
    return folded, unusual


def check_length(length: int) -> None:
    if length > limits.DOCUMENT_CHARACTERS:
        raise LimitError(
            f"the text grows past the limit of {limits.DOCUMENT_CHARACTERS:,} characters once "
            "its ligatures and links are written out. Split it into several documents."
        )


def origins(text: str) -> Ints:
    """For each character of `clean(text)`, return where in `text` it starts and ends: two rows."""
    text, lengths = lower(text), np.ones(len(text), dtype=np.intp)
    for match in UNUSUAL.finditer(text):
        lengths[match.start()] = len(plain(match[0]))
    spans = np.arange(len(text)).repeat(lengths) + np.array([[0], [1]])
    text, unusual = fold(text)
    for rule in RULES:
        if rule.applies(text, unusual):
            replaced = rule.pattern.sub(rule.replace, text, rule.most)
            if replaced != text:
                text, spans = replaced, np.hstack(list(spans_after(rule, text, spans)))
    return spans


def spans_after(rule: Rule, text: str, spans: Ints) -> Iterator[Ints]:
    """A replacement of another length comes, as a whole, from all that it replaced."""
    done = 0
    for match in islice(rule.pattern.finditer(text), rule.most or None):
        replacement = rule.replace(match)
        if len(replacement) != len(match[0]) or ATOM in replacement[1:]:
            yield spans[:, done : match.start()]
            done = match.end()
            whole = np.array([[spans[0, match.start()]], [spans[1, done - 1]]])
            yield whole.repeat(len(replacement), axis=1)
    yield spans[:, done:]
