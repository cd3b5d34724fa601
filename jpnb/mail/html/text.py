"""The text and the links that an HTML body shows."""

import re
from itertools import accumulate
from typing import NamedTuple

import turbohtml

from jpnb import limits
from jpnb._utils.patterns import lazy_pattern
from jpnb.errors import LimitError
from jpnb.mail.html.camouflage import remove_camouflaged
from jpnb.mail.html.visibility import remove_hidden
from jpnb.mail.message import Anchor

_NEVER_SHOWN = "script, style, title, template, iframe, noembed, noframes, datalist, rp, rt"
# turbohtml would draw these as grids, bullets and indents, or not know them for blocks.
_BLOCKS = (
    "table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th", "ul", "ol", "menu", "dir",
    "li", "dl", "dt", "dd", "blockquote", "center", "hr", "form", "fieldset", "legend", "option",
    "address", "details", "summary", "figure", "figcaption",
)  # fmt: skip
_FORMATTING = "a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
# As in CSS, a line break in the source between wide characters is no space.
_BREAK_IN_JAPANESE = lazy_pattern(r"\n(?<=[^\x00-\u2fff]\n)[ \t]*(?=[^\x00-\u2fff])")
_PREFORMATTED = lazy_pattern("<[pP][rR][eE]")
# Markup below both sizes cannot grow large in the parser, and is parsed as it is.
_MANY_TAGS = 1000
_MANY_CHARACTERS = 100_000
# How Apple Mail, Thunderbird and Gmail mark a quote. A plain <blockquote> may be just an indent.
_CITATION = "blockquote[type=cite], blockquote.gmail_quote"
_ANCHOR_CHARACTERS = 500
_PIXEL_SIZES = ("0", "1", "2")


class Page(NamedTuple):
    text: str
    anchors: list[Anchor]
    images: int
    hidden_characters: int
    has_camouflage: bool
    citations: list[str]


def read_html(markup: str, *, keep_camouflage: bool = False) -> Page:
    """Return what the markup shows, or raise `LimitError`.

    >>> page = read_html('ご<b>利用</b><i hidden>雑音</i><p><a href="https://a.example/">確認')
    >>> page.text, page.anchors, page.hidden_characters
    ('ご利用\\n\\n確認', [Anchor(text='確認', target='https://a.example/')], 2)
    """
    if len(markup) > _MANY_CHARACTERS or markup.count("<") > _MANY_TAGS:
        markup = _tame(markup)
    if _PREFORMATTED.search(markup) is None:
        markup = _BREAK_IN_JAPANESE.sub("", markup.replace("\r\n", "\n"))
    document = turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False)
    css = "\n".join(element.text for element in document.iter_elements("style"))
    document.remove(_NEVER_SHOWN)
    hidden_characters = remove_hidden(document, css)
    camouflaged = 0 if keep_camouflage else remove_camouflaged(document, markup, css)
    anchors = [
        Anchor(_anchor_text(element), target)
        for element in document.iter_elements(("a", "x-a", "area"))
        if (target := (element.attr("href") or "").strip())
    ]
    images = sum(not _is_pixel(image) for image in document.iter_elements("img"))
    cited = _outermost_citations(document)
    for element in list(document.iter_elements(_BLOCKS)):
        element.tag = "div"
    return Page(
        document.to_text(),
        anchors,
        images,
        hidden_characters + camouflaged,
        has_camouflage=bool(camouflaged),
        citations=[text for element in cited if (text := element.to_text().strip())],
    )


def _outermost_citations(document: turbohtml.Document) -> list[turbohtml.Element]:
    return [
        element
        for element in document.select(_CITATION)
        if not (isinstance(element.parent, turbohtml.Element) and element.parent.closest(_CITATION))
    ]


def _anchor_text(anchor: turbohtml.Element) -> str:
    # Unclosed anchors nest in tamed markup, and each would repeat all the text below it.
    if next(anchor.iter_elements("x-a"), None) not in (None, anchor):
        return "".join(node.data for node in anchor if isinstance(node, turbohtml.Text)).strip()
    return " ".join(anchor.text.split())[:_ANCHOR_CHARACTERS]


def _is_pixel(image: turbohtml.Element) -> bool:
    sizes = ((image.attr(side) or "").removesuffix("px") for side in ("width", "height"))
    return any(size in _PIXEL_SIZES for size in sizes)


def _tame(markup: str) -> str:
    """Refuse markup that nests too deeply, and keep the parser from multiplying the rest."""
    # Counted here because the parser, like a browser, flattens what lies below 512 levels.
    slashes = re.findall(
        rf"(?i)<(/?)(?:{_FORMATTING}|div|span|table|[ou]l|blockquote)[\s>]", markup
    )
    depth = max(accumulate(-1 if slash else 1 for slash in slashes), default=0)
    if depth > limits.HTML_DEPTH:
        raise LimitError(
            f"The message's HTML nests deeper than the limit of {limits.HTML_DEPTH:,} levels."
        )
    # HTML reopens every unclosed <b> or <font> in each later paragraph, but not an <x-b>.
    return re.sub(rf"(?i)<(/?)(?=(?:{_FORMATTING})[\s/>])", r"<\1x-", markup)
