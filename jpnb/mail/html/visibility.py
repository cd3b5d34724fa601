"""Remove what an HTML body hides from its reader: spammers put filler there, even inside words."""

import re
from itertools import compress
from typing import NamedTuple

from turbohtml import Doctype, Document, Element, Text

from jpnb._utils.patterns import lazy_pattern
from jpnb.mail.html.css import Stylesheet, elements_named

# A quick look, which lets most elements skip the cascade. Starting at the colon makes it fast.
_MAY_HIDE = lazy_pattern(
    r""":(?: \s*+(?:hidden|clip|collapse|absolute|fixed|/\*)
           | (?<=display:)\s*+(?:none|inline(?!-))
           | (?<=color:)(?<!-color:)\s*+(?:transparent|rgba)
           | (?<=font-size:)\s*+[-+]?(?:[0.]|1(?!\d))
           | (?<=font:) | (?<=opacity:) | (?<=[\s/]:) )""",
    re.VERBOSE,
)
_LENGTH = lazy_pattern(r"([-+]?\d*+\.?\d*+)([a-z%]*)")
_RELATIVE_UNITS = ("em", "ex", "ch", "%")
_INHERITING = ("", "inherit", "unset", "smaller", "larger", "currentcolor")
_TRANSPARENT = lazy_pattern(r"transparent|rgba\(.*[,/]\s*0*\.?0+\s*\)")
_SIZED_BY_THEMSELVES = ("button", "input", "select", "textarea")


class _Ink(NamedTuple):
    """The ways of hiding text that a child element inherits, and can undo."""

    tiny: bool = False
    invisible: bool = False
    transparent: bool = False


def remove_hidden(document: Document, css: str) -> int:
    """Take hidden elements and hidden text out of `document`, and count their characters."""
    styled = document.select("[style]")
    styles = [element.attr("style") or "" for element in styled]
    # Mail repeats a few styles many times.
    hiding = {style for style in set(styles) if _MAY_HIDE.search(style.lower())}
    suspects = set(compress(styled, map(hiding.__contains__, styles)))
    suspects.update(document.select("[hidden]"))
    if not suspects and not _MAY_HIDE.search(css.lower()):
        return 0
    before = count_characters(document.text)
    stylesheet = Stylesheet(css, sought=_MAY_HIDE)
    suspects.update(elements_named(document, stylesheet.sought_names))
    # Without a doctype, a table does not inherit the font size.
    quirks = not any(isinstance(node, Doctype) for node in document)
    seen: set[Element] = set()
    outermost_first = list(filter(suspects.__contains__, document.iter_elements()))
    for suspect in outermost_first:
        pending = [(suspect, _Ink())]
        while pending:
            element, inherited = pending.pop()
            if element in seen:
                continue
            seen.add(element)
            style = stylesheet.style(element)
            if _is_removed(element, style):
                seen.update(element.iter_elements())
                element.extract()
                continue
            if style.get("display") == "inline" and element.tag in ("div", "p"):
                element.tag = "span"
            ink = _ink(element, style, inherited, quirks)
            if any(ink):
                for child in list(element):
                    if isinstance(child, Element):
                        pending.append((child, ink))
                    elif isinstance(child, Text):
                        child.data = ""
    return before - count_characters(document.text)


def count_characters(text: str) -> int:
    """Count all but the spaces."""
    return sum(map(len, text.split()))


def _is_removed(element: Element, style: dict[str, str]) -> bool:
    """Whether the element is hidden together with all inside it."""
    # A page that hides its whole body means to reveal it later: that text is no filler.
    if element.tag in ("html", "body"):
        return False
    if style.get("display", "none" if "hidden" in element.attrs else "") == "none":
        return True
    if _number(style.get("opacity")) <= 0.01:
        return True
    if style.get("position") in ("absolute", "fixed") and any(
        _number(style.get(side)) <= -500 for side in ("left", "top")
    ):
        return True
    return any(
        style.get(f"overflow-{axis}", style.get("overflow")) in ("hidden", "clip")
        and any(_is_tiny(style.get(name)) for name in (size, f"max-{size}"))
        and not _number(style.get(f"min-{size}")) > 1
        for axis, size in (("y", "height"), ("x", "width"))
    )


def _ink(element: Element, style: dict[str, str], inherited: _Ink, quirks: bool) -> _Ink:
    tiny, invisible, transparent = inherited
    is_font = element.tag in ("font", "x-font")
    if (
        (is_font and element.attr("size"))
        or (quirks and element.tag == "table")
        or element.tag in _SIZED_BY_THEMSELVES
    ):
        tiny = False
    if (size := style.get("font-size", "")) not in _INHERITING:
        is_relative = size.endswith(_RELATIVE_UNITS) and not size.endswith("rem")
        tiny = _is_tiny(size) or (tiny and is_relative)
    if (visibility := style.get("visibility", "")) not in _INHERITING:
        invisible = visibility in ("hidden", "collapse")
    if (is_font and element.attr("color")) or element.tag in ("a", "x-a"):
        transparent = False
    if (color := style.get("color", "")) not in _INHERITING:
        transparent = bool(_TRANSPARENT.fullmatch(color))
    return _Ink(tiny, invisible, transparent)


def _is_tiny(length: str | None) -> bool:
    """Whether a length is zero, or a pixel or so."""
    if length is None:
        return False
    return 0 <= _number(length) <= (1 if length.endswith(("px", "pt")) else 0.05)


def _number(value: str | None) -> float:
    """The number in a length, or NaN, for which every comparison is false."""
    match = _LENGTH.fullmatch(value) if value else None
    return float(match[1]) if match and match[1].strip("+-.") else float("nan")
