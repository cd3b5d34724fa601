"""Find the earlier messages that a reply or a forward quotes."""

import re
from collections.abc import Iterator

from jpnb._utils.patterns import lazy_pattern

# Lines longer than this are prose. It also bounds the work of every pattern here.
_LONGEST_MARKER = 300
_HEADER_BLOCK_LINES = 12

# Not a face such as >_<, nor a pointer such as >>1.
_QUOTE = lazy_pattern(r" {0,3}[>＞](?![_＿.]?[<＜]|[>＞]\d)")
_QUOTE_AFTER_ATTRIBUTION = lazy_pattern(r"\s{0,3}[>＞|]")
_SEPARATOR = lazy_pattern(
    r"(?i)[-_=─―ー]{2,}\s*(?:以下、?)?(?:(?:original|forwarded|reply)(?: message| mail)?"
    r"|forwarded by .*|(?:元の?|転送|転送された|引用|返信元の?|オリジナル ?)"
    r"(?:メッセージ|メール))"
    r"\s*[-_=─―ー]{2,}|(?:begin forwarded message|転送されたメッセージ|転送メッセージ)\s*[:：]"
)
_RULE = lazy_pattern(r"[-_]{8,}")
_HEADER = lazy_pattern(
    r"(?i)\*?(?:(?P<sender>from|差出人|送信者|送信元)"
    r"|(?P<sent>sent|送信日時|送信済み)|(?P<date>date|日時|日付)"
    r"|(?P<subject>subject|件名)|(?P<recipient>to|cc|reply-to|宛先|返信先))\s?[:：]\*?\s*"
)
_DATE = r"(?:\d{4} ?[年/.-] ?\d\d? ?[月/.-] ?\d|(?:令和|[RH]) ?\d\d?[年/]\d)"
# These say who wrote and when, so they open a history even with no quote marks below.
_DATED_ATTRIBUTION = lazy_pattern(
    rf"On .*\d.* wrote ?[:：]|{_DATE}.*\d:\d\d.*"
    r"(?:@.*|のメール|のメッセージ|書きました|wrote) ?[:：]"
)
_ATTRIBUTION = lazy_pattern(
    rf".*(?:\bwrote|\bwrites|書きました|のメール|のメッセージ|@\S*>) ?[:：。]|{_DATE}.*[:：]"
)
_ATTRIBUTION_OPENING = lazy_pattern(rf"On |{_DATE}")


def part_history(lines: list[str], is_reply: bool, is_mail: bool) -> tuple[list[str], list[str]]:
    """Return the sender's own lines, and those of earlier messages."""
    own: list[str] = []
    history: list[str] = []
    place = 0
    while place < len(lines):
        if _opens_history(lines, place):
            return own, history + lines[place:]
        attribution, is_dated = _attribution(lines, place)
        end = _quote_end(lines, place + attribution, attributed=bool(attribution))
        if is_dated and end == place + attribution:
            return own, history + lines[place:]
        if end > place + attribution and (
            attribution or is_reply or history or _is_plainly_quote(lines[place:end], is_mail)
        ):
            history += lines[place:end]
        else:
            end = place + 1 if attribution else max(end, place + 1)
            own += lines[place:end]
        place = end
    return own, history


def _opens_history(lines: list[str], place: int) -> bool:
    """Whether all from this line on is an earlier message, as Outlook writes it."""
    line = _marker(lines[place])
    if _SEPARATOR.fullmatch(line):
        return True
    if not (_RULE.fullmatch(line) or _HEADER.match(line)):
        return False
    block = [each for each in map(_marker, lines[place : place + _HEADER_BLOCK_LINES]) if each]
    headers = [_HEADER.match(each) for each in block[bool(_RULE.fullmatch(line)) :]]
    kinds = {header.lastgroup for header in headers if header}
    # A web form's notice has a sender and a subject too, and an invitation has a date.
    is_complete = kinds >= {"sender", "sent"} or kinds > {"sender", "date"}
    return is_complete and headers[0] is not None


def _attribution(lines: list[str], place: int) -> tuple[int, bool]:
    """Return how many lines an "On ... wrote:" here takes, and whether it has a date."""
    line = _marker(lines[place])
    candidates = [line]
    if _ATTRIBUTION_OPENING.match(line) and place + 1 < len(lines):
        candidates.append(f"{line} {_marker(lines[place + 1])}")  # Gmail wraps it.
    for count, candidate in enumerate(candidates, 1):
        if candidate.endswith((":", "：", "書きました。")) and _ATTRIBUTION.fullmatch(candidate):
            return count, bool(_DATED_ATTRIBUTION.fullmatch(candidate))
    return 0, False


def _quote_end(lines: list[str], start: int, *, attributed: bool) -> int:
    """Return where the quoted lines from `start` end, or `start` if there are none."""
    quote = _QUOTE_AFTER_ATTRIBUTION if attributed else _QUOTE
    end = start
    for place in range(start, len(lines)):
        if quote.match(lines[place]):
            end = place + 1
        elif lines[place].strip() or (end == start and not attributed):
            break
    return end


def _is_plainly_quote(lines: list[str], is_mail: bool) -> bool:
    """Articles and newsletters also open lines with ">" or ">>", to point at a link."""
    if is_mail and sum(line.startswith("> ") for line in lines) > 1:
        return True
    opening = r"[ >＞]+" if is_mail else r" ?(?:[>＞] |>[^>])"
    sentence = rf"{opening}.*(?:[。?？]|\w\.$|:$|(?:ます|です|ました|ません|さい)$)"
    return any(re.match(sentence, line[:_LONGEST_MARKER].rstrip()) for line in lines)


def without_quoting(history: list[str]) -> Iterator[str]:
    """Yield the earlier message itself: one level of `>` less, and only its subject for headers."""
    start, _ = _attribution(history, 0)
    lines = history[start:]
    if all(_QUOTE_AFTER_ATTRIBUTION.match(line) for line in lines if line.strip()):
        lines = [line.lstrip()[1:].removeprefix(" ") for line in lines]
    for place, line in enumerate(map(_marker, lines)):
        if header := _HEADER.match(line):
            if header.lastgroup == "subject":
                yield line[header.end() :]
        elif lines[place].strip() and not (_SEPARATOR.fullmatch(line) or _RULE.fullmatch(line)):
            yield from lines[place:]
            return


def _marker(line: str) -> str:
    return line.strip() if len(line) <= _LONGEST_MARKER else ""
