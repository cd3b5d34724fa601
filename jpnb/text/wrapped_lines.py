"""Lines that a mailer or a writer broke in mid-sentence, as against headings and lists."""

import re

from jpnb.text.characters import HIRAGANA, JAPANESE, KANJI, KATAKANA
from jpnb.text.readings import CONTEXT, Reading

WIDE = rf"(?:{JAPANESE}|[、。「」])"
# A line of 15 characters or more stops short of a sentence's end, with Japanese beside the break.
BREAK = (
    rf"\n(?<=[^\n]{{14}}[^\n 。!?]\n)(?:> ?){{0,5}} {{0,8}}"
    rf"(?=[^\n >])(?:(?={WIDE})|(?<={WIDE}\n)|(?<=[0-9,]\n)(?=[0-9,]{{1,9}}{WIDE}))"
)
# Mailers wrap at 72 to 80 columns, and Japanese takes two.
LONGEST_LINE = 100
NEVER_LAST = "、をがの「("
NEVER_FIRST = "、。」)をんっゃゅょーンッャュョァィゥェォ"
MAY_SPLIT_WORD = f"{JAPANESE}{HIRAGANA}|{KATAKANA}{KATAKANA}|(?:{KANJI}|{HIRAGANA}){KANJI}"


def unwrapped(match: re.Match[str]) -> str:
    """Return nothing in place of a line break if the sentence goes on across it."""
    text, (start, end) = match.string, match.span()
    if text[start - 1] in NEVER_LAST or text[end] in NEVER_FIRST:
        return "" if text[end].isalnum() or text[end] in NEVER_FIRST + "「(" else match[0]
    *earlier, line = text[max(start - 2 * LONGEST_LINE - 2, 0) : start].rsplit("\n", 2)
    previous = earlier[-1] if earlier else ""
    following = text[start + 1 : start + LONGEST_LINE + 3].partition("\n")[0]
    if text[end].isdigit() and re.search("[0-9],[0-9]{0,2}$", line):
        return ""
    is_item = not text[end].isalnum() and line.lstrip("> ").startswith(text[end])
    is_heading = len(following) > 3 * len(line)
    if is_item or is_heading:
        return match[0]
    is_prose = re.search("[、。]", f"{previous}{line}{following}")
    if is_prose and len(line) <= LONGEST_LINE and fills_width(line, previous, following):
        return ""
    if re.fullmatch(MAY_SPLIT_WORD, text[start - 1] + text[end]):
        left, right = line[-CONTEXT:], text[end : end + CONTEXT].partition("\n")[0]
        word = Reading(left + right).word_at(len(left))
        if word and (word.start < len(left) or word.pos in ("助詞", "助動詞")):
            return ""
    return match[0]


def fills_width(line: str, previous: str, following: str) -> bool:
    """Whether a line is as wide as one beside it, or is the first of a sentence's two lines."""
    if len(following) > len(line) and not equally_wide(line, following):
        return equally_wide(line, previous) and width_of(following) < width_of(line)
    ends_sentence = following.endswith("。") and re.match(JAPANESE, line[-1]) is not None
    return ends_sentence or equally_wide(line, previous) or equally_wide(line, following)


def equally_wide(one: str, other: str) -> bool:
    """Mailers count characters or columns, and a wide character may not fit the last column."""
    return len(one) == len(other) or abs(width_of(one) - width_of(other)) <= 2


def width_of(line: str) -> int:
    return 2 * len(line) - len(line.encode("ascii", "ignore"))
