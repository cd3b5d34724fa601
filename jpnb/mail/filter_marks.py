"""The marks that an earlier spam filter leaves in a subject. They would give the label away."""

import re

_WORD = "spam|junk|bulk|meiwaku|phish|迷惑|スパム|フィッシング"
_VERDICT = (
    r"(?:(?:possibl[ey]|probabl[ey]|potential|suspected|suspect|likely|maybe|marked as|norton"
    r"|mcafee|avast|eset|virus|[!?]{1,3})[ _-]?){0,2}"
    rf"(?:anti-?)?(?:{_WORD})(?:ing)?"
    r"(?:[ _-]?(?:e-?mail|mail|メール))?"
    r"(?:[ _:-]?(?:suspected|suspect|detected|warning|alert|high|medium|low|score|level"
    r"|判定|注意|警告|の?疑い(?:あり)?|の?可能性(?:あり|があります)?|かも))?"
    r"[\d\s.,:=/%?？!#*+()-]{0,24}?"
)
# Slow to compile, so that waits for a subject that has one of the words.
_MARK = (
    rf"(?i:[\[{{(<【［（〔＜]\s?\**\s?{_VERDICT}[\]}})>】］）〕＞]"
    rf"|(?<![*+#=!-])[*+#=!-]{{2,12}}+ ?{_VERDICT}[*+#=!-]{{2,12}}+|\*spam\*"
    rf"|^(?:spam|junk|meiwaku)(?:[ -](?:low|med|high))?\??:):?[ \u3000]*"
)
_OPENING_CHARACTERS = 40


def without_marks(subject: str) -> str:
    """Return a subject as its sender wrote it.

    >>> without_marks("*****SPAM***** Re: [meiwaku] 【重要】迷惑メールにご注意")
    'Re: 【重要】迷惑メールにご注意'
    """
    return re.sub(_MARK, "", subject) if _has_word(subject) else subject


def without_opening_marks(text: str) -> str:
    """Return a text, such as a table's subject and body, without the marks that open it."""
    opening = re.match(f"(?:{_MARK})+", text) if _has_word(text[:_OPENING_CHARACTERS]) else None
    return text[opening.end() :] if opening else text


def _has_word(text: str) -> bool:
    return re.search(_WORD, text.lower()) is not None
