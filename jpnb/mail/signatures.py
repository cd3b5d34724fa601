"""Find the signature and the disclaimer that end a message."""

import re
from collections.abc import Callable, Iterator
from itertools import compress

from jpnb._utils.patterns import lazy_pattern

# Only this many lines from the end are looked at, and none that is longer than a paragraph.
_FOOTER_LINES = 60
_LONGEST_LINE = 1000
_SIGNATURE_LINES = 16
# A signature may hold a slogan or office hours. With more sentences, it is the message.
_SIGNATURE_SENTENCES = 2
# Names, office hours and a home page come to no more characters than this.
_LONGEST_DETAILS = 150

_DELIMITER = lazy_pattern(r"--\s*")
_RULE = lazy_pattern(r"\s*(?:[^\w\s。、]\s?|[_ー]){6,}\s*")
_SENTENCE = lazy_pattern(
    r"[？?！!]\s*$|[。を]|[ぁ-ん]{5}"
    r"|(?:ます|です|ません|ました|さい|たい|ない|ますか|ですか)\s*$|[a-z]+ [a-z]+ [a-z]+\."
)
_LATIN_PHONE_WORDS = (rf"{word}(?<!\w{word})" for word in ("tel", "fax", "phone", "mobile"))
_PHONE_WORDS = (*_LATIN_PHONE_WORDS, "電話", "携帯", "直通", "内線", "ｔｅｌ", "ｆａｘ", "℡", "☎")
# For text in lower case. With a plain character at the start of each branch, the scan is fast.
_CONTACT = lazy_pattern(
    "".join(rf"{word}\D{{0,8}}\d|" for word in _PHONE_WORDS)
    + r"〒\s?\d|@(?<=\w@)[\w-]+\.\w|0(?<![\d-]0)\d{1,3}-\d{2,4}-\d{4}(?![\d-])"
)
_AFFILIATION = lazy_pattern(
    r"(?i)株式会社|有限会社|合同会社|[(（]株[)）]|㈱|法人|大学|事務所|商事|担当|\w(?:部|課|室|係|センター)(?:\s|$)"
    r"|\b(?:inc|ltd|llc|corp|corporation|department|dept)\b"
)
# An order's or a form's fields, which hold addresses and telephone numbers too.
_FORM_FIELD = lazy_pattern(
    r"内容|本文|お名前|氏名|備考|(?:件名|番号|金額|商品名?|理由|種別|日時|メッセージ)\s*[:：】\]]"
)
_PHONE_FIELD = lazy_pattern(r"(?i)(?:電話|携帯|郵便|fax)番号")
_DEVICE = lazy_pattern(
    r"(?i)\s*(?:sent from (?:my |outlook|mail for|yahoo).{0,30}|get outlook for .{0,60}"
    r"|(?:iphone|ipad|android|galaxy|xperia|outlook|windows|スマートフォン).{0,25}(?:から送信|を入手|を取得)"
    r"(?:されました|しました)?。?(?:\s*<?https?://\S+)?)\s*"
)
# A disclaimer speaks of this message, and of secrecy or of reaching the wrong person.
_THIS_MESSAGE = lazy_pattern(
    r"(?i)(?:本|この|当) ?(?:電子|e-?|Ｅ)?(?:メール|メッセージ|mail|通信)(?!アドレス)"
    r"|this (?:e-?mail|message|communication|transmission)"
    r"|the information (?:contained|in this|transmitted)|if you (?:are not|have)"
    r"|(?:万一|万が一|もし)?、?誤って.{0,12}(?:受信|受け取|届).{0,8}場合"
)
_SECRECY = lazy_pattern(
    r"(?i)機密|秘密|守秘|秘匿|誤送信|誤配信|誤って.{0,12}(?:受信|受け取|届|送信|配信)|意図された|名宛人"
    r"|お心[当あ]たり|宛先.{0,12}(?:以外|のみ|誤)|無断"
    r"|confidential|privileged|intended (?:only|solely|recipient)|received .{0,30}in error"
)
_REQUEST = lazy_pattern(
    r"(?:ます|です|ましょう|でしょう)か|[?？]\s*$|たい(?:です|の|。)|ほしい|欲しい"
)
_LEGAL = lazy_pattern(
    r"(?i)削除|破棄|消去|禁[じ止]|開示|複[製写]|転[送載]|送信者|差出人|責任|宛先|受信者"
    r"|保護|ウイルス|ご連絡|お知らせ|ご遠慮|お断り"
    r"|delete|prohibited|disclos|notify|liab|virus|recipient"
)
# A heading, as over an article's list of shops or links.
_HEADING = lazy_pattern(r"\s*[■□●◆・【＜<]")


def footer_start(lines: list[str], *, is_mail: bool = True) -> int:
    """Return the place of the footer's first line, or `len(lines)` if there is no footer.

    Unless `is_mail`, the text may be an article that ends with a shop's address. A signature then
    needs a delimiter, a disclaimer, or both an organisation and a way to reach it.

    >>> footer_start(["返品します。", "", "見本商事 経理部", "TEL 03-0000-0000"])
    2
    """
    top = max(0, len(lines) - _FOOTER_LINES)
    top = max([top, *(n + 1 for n in range(top, len(lines)) if len(lines[n]) > _LONGEST_LINE)])
    tail = lines[top:]
    end = _device_start(tail[: _disclaimer_start(tail)])
    if not (is_mail or end < len(tail) or _may_be_signed(tail)):
        return len(lines)
    signature = _signature_start(tail[:end])
    if is_mail or end < len(tail) or _is_plainly_signature(tail[signature:]):
        end = _disclaimer_start(tail[:signature])
    return top + end


def without_boilerplate(text: str) -> str:
    """Drop the lines of contact details and legal wording. If no prose is left, drop all.

    Phishing copies them from real companies, so by themselves they read like spam.

    >>> without_boilerplate("> 発送しました。\\n> 見本商事 配送部\\n> 本メールは機密です。")
    '> 発送しました。'
    """
    kept = []
    in_disclaimer = False
    for line in text.splitlines():
        opening = line[:_LONGEST_LINE]
        in_disclaimer = len(line) <= _LONGEST_LINE and bool(
            _SECRECY.search(line) or (in_disclaimer and _LEGAL.search(line))
        )
        is_detail = not _SENTENCE.search(opening) and (
            _has_contact(opening) or _AFFILIATION.search(opening) or _is_heading(opening)
        )
        if "://" in line or not (in_disclaimer or is_detail or _THIS_MESSAGE.search(line[:10])):
            kept.append(line)
    prose = "\n".join(kept).strip()
    return prose if _SENTENCE.search(prose) or len(prose) > _LONGEST_DETAILS else ""


def _has_contact(text: str) -> bool:
    return _CONTACT.search(text.lower()) is not None


def _may_be_signed(lines: list[str]) -> bool:
    """Take a quick look, which spares most articles the search line by line."""
    text = "\n".join(["", *lines])
    return "\n--" in text or _has_contact(text)


def _is_plainly_signature(lines: list[str]) -> bool:
    text = "\n".join(lines)
    return text.startswith(("-- \n", "--\n")) or bool(
        _has_contact(text) and _AFFILIATION.search(text) and not any(map(_HEADING.match, lines))
    )


def _is_text(line: str) -> bool:
    return bool(line.strip()) and not (_RULE.fullmatch(line) or _DELIMITER.fullmatch(line))


def _last_place(test: Callable[[str], object], lines: list[str]) -> int | None:
    return next(compress(reversed(range(len(lines))), map(test, reversed(lines))), None)


def _paragraphs(lines: list[str]) -> Iterator[range]:
    """Yield the runs of lines between empty lines and rules, last first."""
    end = len(lines)
    for place in reversed(range(-1, len(lines))):
        if place < 0 or not _is_text(lines[place]):
            if place + 1 < end:
                yield range(place + 1, end)
            end = place


def _disclaimer_start(lines: list[str]) -> int:
    start = len(lines)
    for paragraph in _paragraphs(lines):
        text = "".join(lines[paragraph.start : paragraph.stop])
        if not (_SECRECY.search(text) or _LEGAL.search(text)):
            break
        # It may follow the last line of the message or of the signature with no gap.
        opening = next((n for n in paragraph if _THIS_MESSAGE.search(lines[n])), None)
        if opening is not None and _is_disclaimer(lines[opening : paragraph.stop], lines[opening:]):
            start = opening
            if opening > paragraph.start:
                return start - _is_heading(lines[start - 1])
    return start


def _is_disclaimer(paragraph: list[str], rest: list[str]) -> bool:
    before_subject = _THIS_MESSAGE.split(paragraph[0], maxsplit=1)[0]
    return (
        "。" not in before_subject
        and not _REQUEST.search("".join(paragraph))
        and bool(_SECRECY.search("".join(paragraph[:3])))
        and bool(_LEGAL.search("".join(rest)) or re.search("含|contain", "".join(paragraph)))
    )


def _is_heading(line: str) -> bool:
    return len(line) < 40 and bool(re.search(r"(?i)注意|免責|機密|notice|disclaimer", line))


def _device_start(lines: list[str]) -> int:
    last = _last_place(_is_text, lines)
    return last if last is not None and _DEVICE.fullmatch(lines[last]) else len(lines)


def _signature_start(lines: list[str]) -> int:
    """Return the highest line from which all looks like one signature."""
    delimiter = _last_place(_DELIMITER.fullmatch, lines)
    if delimiter is not None and _fits_below_delimiter(lines[delimiter + 1 :]):
        return delimiter
    start = len(lines)
    filled = sentences = contacts = affiliations = 0
    has_link, is_boxed = False, bool(lines and _RULE.fullmatch(lines[-1]))
    for place in reversed(range(len(lines))):
        line = lines[place]
        if not _is_text(line):
            continue
        filled += 1
        is_sentence = bool(_SENTENCE.search(line))
        sentences += is_sentence and not _SECRECY.search(line)
        if (
            filled > _SIGNATURE_LINES
            or sentences > _SIGNATURE_SENTENCES
            or (_FORM_FIELD.search(line) and not _PHONE_FIELD.search(line))
        ):
            break
        contacts += _has_contact(line)
        is_affiliation = bool(_AFFILIATION.search(line))
        affiliations += is_affiliation
        has_link = has_link or "://" in line
        if is_sentence or not (contacts or affiliations or (has_link and is_boxed)):
            continue
        above = lines[place - 1] if place else ""
        filled_above = _last_place(str.strip, lines[:place])
        if filled_above is not None and _RULE.fullmatch(lines[filled_above]):
            start = filled_above
        elif (contacts or affiliations) and (not _is_text(above) or _SENTENCE.search(above)):
            # With no rule above it, a block needs more proof, or a closing paragraph would pass.
            is_proved = (is_affiliation and contacts) or (not sentences and start == len(lines))
            start = place if is_proved and _has_no_sentence_first(lines[place:]) else start
    return start


def _fits_below_delimiter(lines: list[str]) -> bool:
    """Spam also writes "-- ", above its whole message and its link."""
    filled = list(filter(_is_text, lines))
    text = "\n".join(filled)
    is_brief = sum(bool(_SENTENCE.search(line)) for line in filled) <= _SIGNATURE_SENTENCES
    return len(filled) <= 2 * _SIGNATURE_LINES and (
        is_brief or "://" not in text or _has_contact(text)
    )


def _has_no_sentence_first(lines: list[str]) -> bool:
    """Whether a way to reach the sender comes before any sentence."""
    for line in lines:
        if _has_contact(line) or _SENTENCE.search(line):
            return not _SENTENCE.search(line)
    return True
