"""Choose the parts of a message that a mail program would show, and gather their text."""

from collections.abc import Iterator
from dataclasses import replace

from jpnb import limits
from jpnb._utils.charsets import decode
from jpnb._utils.patterns import lazy_pattern
from jpnb.errors import LimitError
from jpnb.mail.headers import header_text, sender
from jpnb.mail.message import Anchor, Mail
from jpnb.mail.mime import MESSAGE_TYPES, Part, parse

# Data for programs, which would bring dates and routes into the text.
_NOT_PROSE = (b"text/calendar", b"text/css", b"text/rfc822-headers", b"text/vcard", b"text/x-vcard")
_META_CHARSET = lazy_pattern(rb"""(?i)<meta\s[^<>]{0,200}?charset\s*+=[\s"']*+([\w-]++)""")
_HTML_OPENING = lazy_pattern(r"(?i)\s*+<(?:!doctype html|html|head|body)\b")
# A message may have passed more than one filter.
_NESTED_WRAPPERS = 3
# RFC 5965. Every other kind of report is a bounce or a receipt.
_ABUSE_REPORT = b"feedback-report"


def read_message(data: bytes, wrappers: int = _NESTED_WRAPPERS) -> Mail:
    """Decode a message, or raise `LimitError`."""
    root = parse(data)
    if wrappers and (original := _unwrapped(root, wrappers)):
        return original
    parts = list(root.walk())
    charset = next((part.charset for part in parts if part.charset), None)
    name, address = sender(root.headers.get(b"from", b""), charset)
    reader = _BodyReader(root)
    body = reader.text(root)
    return Mail(
        subject=header_text(root.headers.get(b"subject", b""), charset),
        body=body,
        filenames=[filename for part in parts if (filename := part.filename(charset))],
        sender_name=name,
        sender_address=address,
        links=list(dict.fromkeys(anchor.target for anchor in reader.anchors)),
        headers=root.route_headers(),
        anchors=list(dict.fromkeys(reader.anchors)),
        # An image part is most often the very image that the HTML shows.
        images=max(reader.images, sum(map(_is_shown_image, parts))),
        hidden_characters=reader.hidden_characters,
        attached=[part.content()[0] for part in _attached_messages(root)],
        citations=reader.citations,
        camouflaged_body=(
            _BodyReader(root, keep_camouflage=True).text(root) if reader.has_camouflage else ""
        ),
    )


def _unwrapped(root: Part, wrappers: int) -> Mail | None:
    """Return the original, if this is the report that SpamAssassin puts around spam."""
    if len(root.children) != 2:
        return None
    report, enclosed = root.children
    if report.type != b"text/plain" or enclosed.parameters.get(b"x-spam-type") != b"original":
        return None
    original = read_message(enclosed.content()[0], wrappers - 1)
    # Anyone can send such a wrapper, so it must not change the sender or hide a failed check.
    if sender(root.headers.get(b"from", b""))[1] != original.sender_address:
        return None
    outer = root.route_headers()
    is_checked = any(name == "authentication-results" for name, _ in outer)
    return replace(
        original,
        headers=outer + original.headers if is_checked else original.headers or outer,
        filter_report=f"{_BodyReader(root).text(report)}\n{original.filter_report}".strip(),
    )


def _attached_messages(part: Part) -> Iterator[Part]:
    if part.type in MESSAGE_TYPES or part.filename(None).lower().endswith((".eml", ".msg")):
        yield part
    elif part.type != b"multipart/digest" and (
        part.type != b"multipart/report" or part.parameters.get(b"report-type") == _ABUSE_REPORT
    ):
        for child in part.children:
            yield from _attached_messages(child)


class _BodyReader:
    def __init__(self, root: Part, *, keep_camouflage: bool = False) -> None:
        self.root, self.keep_camouflage = root, keep_camouflage
        self.has_camouflage = self.has_text = False
        self.citations: list[str] = []
        self.anchors: list[Anchor] = []
        self.images = 0
        self.hidden_characters = 0
        self.characters = 0

    def text(self, part: Part) -> str:
        if not part.children:
            return self._leaf_text(part) if self._is_shown(part) else ""
        if part.type == b"multipart/alternative":
            # People see the HTML, so spammers fill the plain text with a decoy.
            best_first = sorted(part.children, key=_has_html)[::-1]
            return next(filter(None, map(self.text, best_first)), "")
        return "\n\n".join(filter(None, map(self.text, part.children)))

    def _is_shown(self, part: Part) -> bool:
        # A multipart without parts has lost its boundaries; its body is all the text there is.
        if not part.type.startswith((b"text/", b"multipart/")) or part.type in _NOT_PROSE:
            return False
        if not part.filename(None):
            return part is self.root or not part.is_attachment()
        if part is self.root:
            return not part.is_attachment()
        if not part.disposition:
            # A name alone does not make an attachment, but a page that follows the body is one.
            return part.type == b"text/plain" or (part.type == b"text/html" and not self.has_text)
        return part.disposition.lower().startswith(b"inline")

    def _leaf_text(self, part: Part) -> str:
        pieces = part.content()
        is_html = part.type == b"text/html"
        charset = part.charset
        if is_html and not charset and (meta := _META_CHARSET.search(pieces[0], 0, 4096)):
            charset = meta[1].decode()
        text = "".join(decode(piece, charset) for piece in pieces)
        self.characters += len(text)
        if self.characters > limits.DOCUMENT_CHARACTERS:
            raise LimitError(
                "The message's text is longer than the limit of "
                f"{limits.DOCUMENT_CHARACTERS:,} characters."
            )
        if is_html or _HTML_OPENING.match(text):
            from jpnb.mail.html.text import read_html  # Plain mail does without turbohtml's import.

            page = read_html(text, keep_camouflage=self.keep_camouflage)
            text = page.text
            self.anchors += page.anchors
            self.images += page.images
            self.hidden_characters += page.hidden_characters
            self.has_camouflage |= page.has_camouflage
            self.citations += page.citations
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if not is_html and part.parameters.get(b"format", b"").lower() == b"flowed":
            text = _unflow(text, part.parameters.get(b"delsp", b"").lower() == b"yes")
        text = text.rstrip().lstrip("\n")
        self.has_text |= bool(text)
        return text


def _is_shown_image(part: Part) -> bool:
    return part.type.startswith(b"image/") and not part.is_attachment()


def _has_html(part: Part) -> bool:
    return any(inner.type == b"text/html" for inner in part.walk())


def _unflow(text: str, delete_space: bool) -> str:
    """Join the lines that format=flowed (RFC 3676) broke: those that end in a space."""
    pieces: list[str] = []
    open_quotes = None
    for line in text.split("\n"):
        content = line.lstrip(">")
        quotes = line[: len(line) - len(content)]
        content = content.removeprefix(" ")
        is_signature = content == "-- "
        if quotes != open_quotes or is_signature:
            pieces.append(f"\n{quotes} " if quotes else "\n")
        flows = content.endswith(" ") and not is_signature
        pieces.append(content[:-1] if flows and delete_space else content)
        open_quotes = quotes if flows else None
    return "".join(pieces)
