"""Tell what the sender has just written from quoted history, signatures and disclaimers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jpnb.mail.signatures import footer_start, may_have_footer

# Lines longer than this are prose. It also bounds the work of every pattern here.
_LONGEST_MARKER = 300
_NESTED_FORWARDS = 5
_HEADER_BLOCK_LINES = 12

# Not "＞", which heads items in newsletters, nor a face such as >_<, a pointer such as >>1, or ">>
# more". In a reply, those that stand below an attribution are quoted all the same.
_QUOTE = re.compile(r" {0,3}>(?![_＿.]?<|>?\d{1,4}\b(?![年月/:]))")
_QUOTE_AFTER_ATTRIBUTION = re.compile(r"\s{0,3}[>＞|]")
_SEPARATOR = re.compile(
    r"(?i)[-_=─―ー]{2,}\s*(?:以下、?)?(?:(?:original|forwarded|reply) (?:message|mail)"
    r"|forwarded by .*|(?:元の?|転送|転送された|引用|返信元の?|オリジナル ?)(?:メッセージ|メール))"
    r"\s*[-_=─―ー]{2,}|(?:begin forwarded message|転送されたメッセージ|転送メッセージ)\s*[:：]"
)
_RULE = re.compile(r"[-_]{8,}")
_HEADER = re.compile(
    r"(?i)\*?(?:(?P<sender>from|差出人|送信者|送信元)"
    r"|(?P<date>sent|date|送信日時|日時|日付|送信済み)"
    r"|(?P<subject>subject|件名)|(?P<recipient>to|cc|reply-to|宛先|返信先))\s?[:：]\*?\s*"
)
_DATE = r"(?:\d{4} ?[年/.-] ?\d\d? ?[月/.-] ?\d|(?:令和|[RH]) ?\d\d?[年/]\d)"
# These say who wrote and when, so they open a history even with no quote marks below.
_DATED_ATTRIBUTION = re.compile(
    rf"On .*\d.* wrote ?[:：]|{_DATE}.*\d:\d\d.*(?:@.*|のメール|のメッセージ|書きました|wrote) ?[:：]"
)
_ATTRIBUTION = re.compile(
    rf".*(?:\bwrote|\bwrites|書きました|のメール|のメッセージ|@\S*>) ?[:：。]|{_DATE}.*[:：]"
)
_ATTRIBUTION_OPENING = re.compile(rf"On |{_DATE}")
# What people write above a forward. It says nothing of the subject.
_COURTESY = re.compile(
    r"(?i)(?:いつも)?お世話になっ?て?(?:おり|い|り)ます|お疲れ(?:様|さま)で(?:す|した)|こんにちは|各位"
    r"|(?:よろしく|宜しく)?お(?:願|ねが)い|よろしく|宜しく|(?:いた|致)?します|申し上げます|(?:くだ|下)さい"
    r"|(?:ご|御)?(?:転送|共有|確認|対応|査収|参考)(?:まで|です|のほど)?|(?:以下|下記|こちら)の?件?|メール"
    r"|\b(?:fyi|fwd?|hi|hello|please|see|below|forwarding)\b|[\W_をにの]"
)
_LONGEST_COURTESY = 200
# A note that says that it forwards may add a name, or the like.
_FORWARDING = re.compile(
    r"(?i)転送(?:いた|致)?します|共有(?:いた|致)?します|\bfyi\b|\bforwarding\b"
)
_FORWARDER_CHARACTERS = 10
# A quick look, which spares most texts the search line by line.
_MAY_HAVE_HISTORY = re.compile(
    r"\n\s{0,3}+(?:[>＞]|[-_=─―ー]{2}|\*?(?:[Ff]rom|差出人|送信[者元])|On |Begin f|転送|\d{4}|令和)"
)


class Split(NamedTuple):
    new: str
    quoted: str


def split_quotes(
    text: str, *, is_mail: bool = True, is_reply: bool = False, footers: bool = True
) -> Split:
    """Part a message into its new text and the rest. If nothing is new, what it forwards is.

    Unless `is_mail`, the text may be an article or a review, and is parted only if it has a mark
    that mail alone has. A run of `>` lines needs no other sign if `is_reply`. Without `footers`,
    signatures and disclaimers count as new text.

    >>> split_quotes("返品します。\\n\\n-----Original Message-----\\n発送しました。")
    Split(new='返品します。', quoted='-----Original Message-----\\n発送しました。')
    """
    if "\n" not in text:
        return Split(text, "")
    may_have_history = _MAY_HAVE_HISTORY.search("\n" + text)
    if not (may_have_history or may_have_footer(text)):
        return Split(text, "")
    written = lines = text.splitlines()
    aside: list[str] = []
    for _ in range(_NESTED_FORWARDS):
        own, history = _part_history(lines, is_reply, is_mail) if may_have_history else (lines, [])
        is_mail = is_mail or bool(history)
        end = footer_start(own, is_mail=is_mail) if footers else len(own)
        if not is_bare("\n".join(own[:end])):
            lines, aside = own[:end], aside + own[end:] + history
            break
        if not history:
            break
        lines, aside = list(_without_quoting(history)), aside + own
    if lines == written or not any(map(str.strip, lines)):
        return Split(text, "")
    return Split("\n".join(lines).strip(), "\n".join(aside).strip())


def is_bare(note: str) -> bool:
    """Whether a note says no more than "please see below"."""
    note = note.strip()
    if len(note) > _LONGEST_COURTESY:
        return False
    allowance = _FORWARDER_CHARACTERS if _FORWARDING.search(note) else 0
    return len(_COURTESY.sub("", note)) <= allowance


def _part_history(lines: list[str], is_reply: bool, is_mail: bool) -> tuple[list[str], list[str]]:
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
    return bool(headers and headers[0]) and kinds > {"sender", "date"}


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
    sentence = r" ?>(?: |[^>]).*[。.?？、]" if is_mail else r" ?> .*[。.?？]"
    return any(re.match(sentence, line[:_LONGEST_MARKER]) for line in lines)


def _without_quoting(history: list[str]) -> Iterator[str]:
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
