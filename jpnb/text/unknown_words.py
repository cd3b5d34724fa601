"""MeCab groups characters of one kind that it does not know. This cuts such a group into words."""

import re

from jpnb.text.characters import EMOJI, JOINER, KATAKANA, REGIONAL_LETTER, SKIN_TONE
from jpnb.text.mecab import UNKNOWN, MeCab, grammar_of, surface_of

ONE_EMOJI = rf"({REGIONAL_LETTER}{{2}}|{EMOJI}{SKIN_TONE}?(?:{JOINER}{EMOJI}{SKIN_TONE}?){{0,9}})"
EMOJI_JOINT = re.compile(f"[{JOINER}{REGIONAL_LETTER[1:-1]}{SKIN_TONE[1:-1]}]")
HAS_EMOJI = re.compile(EMOJI)
EMOJI_LINE = rf"[^\t\n]*[{JOINER}{EMOJI[1:-1]}][^\t\n]*\t[0-9]+"
EMOJI_LINES = rf"(?m)^{EMOJI_LINE}(?:\n{EMOJI_LINE})+"

# Nearly any two katakana are some word, so shorter parts are chance.
SHORTEST_PART = 3
COMPOUND = re.compile(f"{KATAKANA}{{{2 * SHORTEST_PART},}}")
NEVER_FIRST = "ーンッァィゥェォャュョヮ"
# MeCab groups at most 24 characters. Before this tail, it has to make do with the words it knows.
TAIL = "ヺ" * 25


def split_unknown(mecab: MeCab, line: str) -> list[str]:
    """Return the lines of the words in a line: each emoji, or the parts of a katakana compound."""
    if not line.endswith(UNKNOWN) or line.isascii():
        return [line]
    surface = surface_of(line)
    if COMPOUND.fullmatch(surface):
        return split_compound(mecab, surface)
    if HAS_EMOJI.search(surface):
        return [part + UNKNOWN for part in re.split(ONE_EMOJI, surface) if part]
    return [line]


def split_compound(mecab: MeCab, compound: str) -> list[str]:
    """Cut out the known nouns. What lies between them must be long enough to be a word too."""
    parts: list[str] = []
    pending, rest = "", compound
    for line in mecab.parse(compound + TAIL)[0]:
        surface = surface_of(line)[: len(rest)]
        rest = rest[len(surface) :]
        if is_noun(line) and can_stand(surface) and can_stand(pending) and can_stand(rest):
            parts += [pending + UNKNOWN, line] if pending else [line]
            pending = ""
        else:
            pending += surface
        if not rest:
            break
    return [*parts, pending + UNKNOWN] if pending else parts


def is_noun(line: str) -> bool:
    return not line.endswith(UNKNOWN) and grammar_of(line).pos in ("名詞", "形状詞")


def can_stand(part: str) -> bool:
    return not part or (len(part) >= SHORTEST_PART and part[0] not in NEVER_FIRST)


def join_emoji(output: str) -> str:
    """Put adjacent emoji on one line, since MeCab cuts a joined one where its script changes."""
    return re.sub(EMOJI_LINES, lambda match: re.sub(r"\t[0-9]+\n?", "", match[0]) + UNKNOWN, output)
