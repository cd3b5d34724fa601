"""MeCab groups characters of one kind that it does not know. This cuts such a group into words."""

import re
from itertools import groupby

from jpnb._utils.patterns import lazy_pattern
from jpnb.text.characters import EMOJI, JOINER, KATAKANA, REGIONAL_LETTER, SKIN_TONE
from jpnb.text.mecab import UNKNOWN, MeCab, grammar_of, surface_of

ONE_EMOJI = rf"({REGIONAL_LETTER}{{2}}|{EMOJI}{SKIN_TONE}?(?:{JOINER}{EMOJI}{SKIN_TONE}?){{0,9}})"
EMOJI_JOINTS = f"{JOINER}{REGIONAL_LETTER[1:-1]}{SKIN_TONE[1:-1]}"
"""The ranges of the characters that make one emoji of several."""
HAS_EMOJI = lazy_pattern(EMOJI)

# Nearly any two katakana are some word, so only the commonest of those count: ケア, ミニ.
SHORTEST_PART, COMMON_WORD_COST = 3, 3200
COMPOUND = lazy_pattern(f"{KATAKANA}{{{2 * SHORTEST_PART - 1},}}")
NEVER_FIRST = tuple("ーンッァィゥェォャュョヮ")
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
    """Cut out the known nouns. Letters between them that cannot be a word join a neighbour."""
    parts: list[str] = []
    rest = compound
    for line in mecab.parse(compound + TAIL)[0]:
        surface = surface_of(line)[: len(rest)]
        rest = rest[len(surface) :]
        is_part = is_noun(mecab, line) and not rest.startswith(NEVER_FIRST)
        if not is_part and parts and parts[-1].endswith(UNKNOWN):
            surface = surface_of(parts.pop()) + surface
        parts.append(line if is_part else surface + UNKNOWN)
        if not rest:
            break
    joined = parts[:1]
    for part in parts[1:]:
        if is_scrap(part) or is_scrap(joined[-1]):
            joined[-1] = surface_of(joined[-1]) + surface_of(part) + UNKNOWN
        else:
            joined.append(part)
    return [line for part in joined for line in split_at_end(mecab, part)]


def split_at_end(mecab: MeCab, line: str) -> list[str]:
    """Cut off the longest known noun that ends an unknown word, as MeCab read スマ|ホラ|イフ."""
    unknown = surface_of(line) if line.endswith(UNKNOWN) else ""
    for cut in range(SHORTEST_PART, len(unknown) - SHORTEST_PART + 1):
        lines, _ = mecab.parse(unknown[cut:])
        if len(lines) == 1 and is_noun(mecab, lines[0]):
            return [unknown[:cut] + UNKNOWN, *lines]
    return [line]


def is_noun(mecab: MeCab, line: str) -> bool:
    if line.endswith(UNKNOWN) or line.startswith(NEVER_FIRST):
        return False
    surface = surface_of(line)
    if grammar_of(line).pos not in ("名詞", "形状詞") or len(surface) < 2:
        return False
    return len(surface) >= SHORTEST_PART or mecab.parse(surface)[1] < COMMON_WORD_COST


def is_scrap(line: str) -> bool:
    return line.endswith(UNKNOWN) and len(surface_of(line)) < SHORTEST_PART


def join_emoji(lines: list[str]) -> list[str]:
    """Put adjacent emoji on one line, since MeCab cuts a joined one where its script changes."""
    joined: list[str] = []
    for is_emoji, group in groupby(lines, key=holds_emoji):
        run = list(group)
        joined += ["".join(map(surface_of, run)) + UNKNOWN] if is_emoji else run
    return joined


def holds_emoji(line: str) -> bool:
    return line[-1].isdigit() and (JOINER in line or HAS_EMOJI.search(line) is not None)
