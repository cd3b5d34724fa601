"""Remove text that has the colour of its background, such as white on white."""

import re
from functools import lru_cache
from typing import TypeAlias

from turbohtml import Document, Element, Text

from jpnb._utils.patterns import lazy_pattern
from jpnb.mail.html.css import Stylesheet, elements_named
from jpnb.mail.html.visibility import count_characters

Colour: TypeAlias = tuple[int, int, int] | str
"""Red, green and blue; or what was written, which matches only itself."""

WHITE = (255, 255, 255)
# #eee on white cannot be read; #ddd can.
_INVISIBLE_DIFFERENCE = 20
# A button's background may come from a rule that we cannot match, so its few words stay.
_LONGEST_BUTTON = 40
_MOST_COLOURS = 200
# Black, and the named colours that cannot be seen on white.
_NAMES = {
    "black": "000",
    "white": "fff",
    "snow": "fffafa",
    "ivory": "fffff0",
    "azure": "f0ffff",
    "honeydew": "f0fff0",
    "mintcream": "f5fffa",
    "aliceblue": "f0f8ff",
    "ghostwhite": "f8f8ff",
    "whitesmoke": "f5f5f5",
    "floralwhite": "fffaf0",
    "seashell": "fff5ee",
    "lavenderblush": "fff0f5",
}
_NO_COLOUR = ("", "transparent", "none", "inherit", "initial", "unset", "currentcolor")
_VALUE = r"""\s*+[:=][\s"']*+(rgba?\([^()]{0,40}\)|#?\w{1,20})"""
_TEXT_COLOUR = lazy_pattern(rf"color(?<![\w-]color){_VALUE}")
_BACKGROUND_COLOUR = lazy_pattern(rf"(?:background(?:-color)?|bgcolor){_VALUE}")
_OPAQUE_RGB = lazy_pattern(r"rgba?\(\s*+(\d++)[,\s]++(\d++)[,\s]++(\d++)[,\s/]*+1?\s*+\)")
_LINKS = ("a", "x-a")
_FONTS = ("font", "x-font")
_UNKNOWN = "an image"


def remove_camouflaged(document: Document, markup: str, css: str) -> int:
    """Blank the text that cannot be told from its background, and count its characters."""
    markup = markup.lower()
    backgrounds = {WHITE, *map(_colour, _first_distinct(_BACKGROUND_COLOUR, markup))}
    risky = [
        value
        for value in _first_distinct(_TEXT_COLOUR, markup)
        if any(_look_alike(_colour(value), background) for background in backgrounds)
    ]
    if not risky:
        return 0
    page = _Colours(document, css, set(risky))
    camouflaged = [text for element in page.suspects() for text in page.camouflaged_in(element)]
    hidden = sum(count_characters(text.data) for text in camouflaged)
    # If nothing else is left, the page has a background that we failed to see.
    if not hidden or (
        hidden == count_characters(document.text) and document.select_one("img") is None
    ):
        return 0
    for text in camouflaged:
        text.data = ""
    return hidden


def _first_distinct(pattern: re.Pattern[str], markup: str) -> list[str]:
    return list(dict.fromkeys(pattern.findall(markup)))[:_MOST_COLOURS]


class _Colours:
    """The colours of one document's elements."""

    def __init__(self, document: Document, css: str, risky: set[str]) -> None:
        self.document, self.risky = document, risky
        self.stylesheet = Stylesheet(css, sought=re.compile("|".join(map(re.escape, risky))))
        self.backgrounds: dict[Element, Colour] = {}
        self.seen: set[Element] = set()

    def suspects(self) -> list[Element]:
        """Return the elements that may set a colour like some background's, outermost first."""
        found = set(elements_named(self.document, self.stylesheet.sought_names))
        for element in self.document.select("[style], [color]"):
            declared = f"color={element.attr('color') or ''};{element.attr('style') or ''}"
            if not self.risky.isdisjoint(_TEXT_COLOUR.findall(declared.lower())):
                found.add(element)
        return list(filter(found.__contains__, self.document.iter_elements()))

    def camouflaged_in(self, suspect: Element) -> list[Text]:
        found: list[Text] = []
        pending: list[tuple[Element, Colour | None]] = [(suspect, None)]
        while pending:
            element, inherited = pending.pop()
            if element in self.seen:
                continue
            self.seen.add(element)
            colour = self._own_colour(element) or (None if element.tag in _LINKS else inherited)
            if not _look_alike(colour, self._background(element)) or _is_button(element):
                continue
            for child in element:
                if isinstance(child, Element):
                    pending.append((child, colour))
                elif isinstance(child, Text):
                    found.append(child)
        return found

    def _own_colour(self, element: Element) -> Colour | None:
        attribute = element.attr("color") if element.tag in _FONTS else None
        return _colour(self.stylesheet.style(element).get("color") or attribute or "")

    def _background(self, element: Element) -> Colour:
        bare: list[Element] = []
        background: Colour | None = None
        node: object = element
        while isinstance(node, Element) and background is None:
            background = self.backgrounds.get(node) or self._own_background(node)
            bare.append(node)
            node = node.parent
        self.backgrounds.update(dict.fromkeys(bare, background or WHITE))
        return background or WHITE

    def _own_background(self, element: Element) -> Colour | None:
        style = self.stylesheet.style(element)
        painted = style.get("background-color") or style.get("background", "")
        if (
            element.attr("background")
            or style.get("position") in ("absolute", "fixed")
            or re.search("url|gradient", style.get("background-image", "") + painted)
            or "url" in style.get("background", "")
        ):
            return _UNKNOWN
        return _colour(painted or element.attr("bgcolor") or "")


def _is_button(element: Element) -> bool:
    link = element.closest("a, x-a, button")
    return link is not None and len(element.text.strip()) <= _LONGEST_BUTTON


@lru_cache(maxsize=1024)
def _colour(value: str) -> Colour | None:
    value = value.strip().lower()
    if value in _NO_COLOUR:
        return None
    digits = _NAMES.get(value, value.removeprefix("#"))
    if re.fullmatch(r"(?:[0-9a-f]{3}){1,2}", digits):
        doubled = "".join(2 * digit for digit in digits)
        red, green, blue = bytes.fromhex(doubled if len(digits) == 3 else digits)
        return red, green, blue
    if rgb := _OPAQUE_RGB.fullmatch(value):
        return int(rgb[1]), int(rgb[2]), int(rgb[3])
    return value


def _look_alike(one: Colour | None, other: Colour | None) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return all(abs(a - b) <= _INVISIBLE_DIFFERENCE for a, b in zip(one, other, strict=True))
    return one is not None and one == other
