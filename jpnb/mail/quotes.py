"""Tell what the sender has just written from quoted history, signatures and disclaimers."""

import re
from typing import NamedTuple

from jpnb._utils.patterns import lazy_pattern
from jpnb.mail.history import part_history, without_quoting
from jpnb.mail.signatures import footer_start

_NESTED_FORWARDS = 5
# What people write above a forward. It says nothing of the subject.
_COURTESY = (
    r"(?i)(?:いつも)?お世話になっ?て?(?:おり|い|り)ます|お疲れ(?:様|さま)で(?:す|した)|こんにちは|各位"
    r"|(?:よろしく|宜しく)?お(?:願|ねが)い|よろしく|宜しく|(?:いた|致)?します|申し上げます|(?:くだ|下)さい"
    r"|(?:ご|御)?(?:転送|共有|確認|対応|査収|参考)(?:まで|です|のほど)?|(?:以下|下記|こちら)の?件?|メール"
    r"|\b(?:fyi|fwd?|hi|hello|please|see|below|forwarding)\b|[\W_をにの]"
)
_LONGEST_COURTESY = 200
# A note that says that it forwards may add a name or a subject.
_FORWARDING = r"(?i)(?:転送|共有)(?:いた|致)?します|\bfyi\b|\bforwarding\b|^fwd?:"
_FORWARDER_CHARACTERS = 40
# Quick looks. They spare most texts the search line by line, and the compiling of its patterns.
_MAY_OPEN_HISTORY = lazy_pattern(
    r"\n\s{0,3}+(?:[>＞]|[-_=─―ー]{2,}+ ?[OoFfRr元転引返オ以]|\*?(?:From|差出人|送信[者元]) ?[:：]"
    r"|(?:On |Begin f|転送|[12]\d{3}|令和|[RH]\d).{0,300}+"
    r"(?:(?<=[:：])|(?<=[:：]\s)|\n.{0,300}[:：]))"
)
_MAY_END_MAIL = lazy_pattern(
    r"@|〒|-\d{4}|TEL|Tel|ＴＥＬ|電話|\n--|会社|商事|部\n|禁[じ止]|機密|秘密|誤|心当|無断|から送信"
    r"|Outlook|Sent from|onfidential|CONFIDENTIAL|intended|Phone|担当|://"
)
_FOOTER_CHARACTERS = 1500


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
    has_marker = may_have_history(text)
    if not (has_marker or _MAY_END_MAIL.search(text[-_FOOTER_CHARACTERS:])):
        return Split(text, "")
    written = lines = text.splitlines()
    notes: list[str] = []
    aside: list[str] = []
    for _ in range(_NESTED_FORWARDS):
        own, history = part_history(lines, is_reply, is_mail) if has_marker else (lines, [])
        is_mail = is_mail or bool(history)
        end = footer_start(own, is_mail=is_mail) if footers else len(own)
        if not is_bare("\n".join(own[:end])):
            lines, aside = own[:end], aside + own[end:] + history
            break
        if not history:
            break
        notes += own[:end]
        lines, aside = list(without_quoting(history)), aside + own[end:]
    if lines == written or not any(map(str.strip, lines)):
        return Split(text, "")
    return Split("\n".join(notes + lines).strip(), "\n".join(aside).strip())


def may_have_history(text: str) -> bool:
    """Take a quick look. If it says no, the text quotes no earlier message."""
    return _MAY_OPEN_HISTORY.search("\n" + text) is not None


def is_bare(note: str) -> bool:
    """Whether a note says no more than "please see below"."""
    note = note.strip()
    if len(note) > _LONGEST_COURTESY:
        return False
    allowance = _FORWARDER_CHARACTERS if re.search(_FORWARDING, note) else 0
    return len(re.sub(_COURTESY, "", note)) <= allowance
