"""MeCab groups characters of one kind that it does not know. This cuts such a group into words."""

import re
from itertools import groupby

from jpnb.text.characters import EMOJI, JOINER, KATAKANA, REGIONAL_LETTER, SKIN_TONE
from jpnb.text.mecab import UNKNOWN, MeCab, grammar_of, surface_of

ONE_EMOJI = rf"({REGIONAL_LETTER}{{2}}|{EMOJI}{SKIN_TONE}?(?:{JOINER}{EMOJI}{SKIN_TONE}?){{0,9}})"
EMOJI_JOINTS = f"{JOINER}{REGIONAL_LETTER[1:-1]}{SKIN_TONE[1:-1]}"
"""The ranges of the characters that make one emoji of several."""
HAS_EMOJI = re.compile(EMOJI)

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
            parts += [*split_at_end(mecab, pending), line]
            pending = ""
        else:
            pending += surface
        if not rest:
            break
    return [*parts, *split_at_end(mecab, pending)]


def split_at_end(mecab: MeCab, unknown: str) -> list[str]:
    """Cut off the longest known noun at the end, which MeCab missed in スマ|ホラ|イフ."""
    for cut in range(SHORTEST_PART, len(unknown) - SHORTEST_PART + 1):
        if can_stand(unknown[cut:]):
            lines, _ = mecab.parse(unknown[cut:])
            if len(lines) == 1 and is_noun(lines[0]):
                return [unknown[:cut] + UNKNOWN, *lines]
    return [unknown + UNKNOWN] if unknown else []


def is_noun(line: str) -> bool:
    return not line.endswith(UNKNOWN) and grammar_of(line).pos in ("名詞", "形状詞")


def can_stand(part: str) -> bool:
    return not part or (len(part) >= SHORTEST_PART and part[0] not in NEVER_FIRST)


def join_emoji(lines: list[str]) -> list[str]:
    """Put adjacent emoji on one line, since MeCab cuts a joined one where its script changes."""
    joined: list[str] = []
    for is_emoji, group in groupby(lines, key=holds_emoji):
        run = list(group)
        joined += ["".join(map(surface_of, run)) + UNKNOWN] if is_emoji else run
    return joined


def holds_emoji(line: str) -> bool:
    return line[-1].isdigit() and (JOINER in line or HAS_EMOJI.search(line) is not None)
