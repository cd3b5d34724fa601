"""As much of CSS's cascade as it takes to tell whether text is hidden."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element

from jpnb._utils.patterns import lazy_pattern

_COMMENT = lazy_pattern(r"(?s)/\*.*?(?:\*/|\Z)")
_DECLARATION = lazy_pattern(
    r";\s*+(display|visibility|opacity|font(?:-size)?|color|overflow(?:-[xy])?|position|left|top"
    r"|background(?:-color|-image)?|(?:max-|min-)?(?:height|width))\s*+:\s*+([^;!]*+)(!?)"
)
_COMPOUND = r"(?:[A-Za-z][A-Za-z0-9]*+|\*|(?=[.#]))(?:[.#][\w-]++)*+"
_SIMPLE_SELECTOR = lazy_pattern(rf"(?:({_COMPOUND})(\s*+>\s*+|\s++))?({_COMPOUND})")
_NAME = lazy_pattern(r"[.#]?[\w-]+")
_ALWAYS_APPLIES = lazy_pattern(r"(?i)@media\s++(?:only\s++)?(?:screen|all)")
# With these bounds, matching an element takes a fixed time however many rules there are.
_RULES_PER_NAME = 16
_ANCESTORS = 32


class _Rule(NamedTuple):
    specificity: tuple[int, int, int]
    order: int
    block: str
    names: frozenset[str]
    ancestor_names: frozenset[str]
    ancestor_distance: int


class Stylesheet:
    """The rules whose selectors are made of tags, classes and ids, with one ancestor at most.

    Each is filed under one *name* that it asks of an element: `tag`, `.class` or `#id`.
    """

    def __init__(self, css: str, sought: re.Pattern[str]) -> None:
        self.sought_names: set[str] = set()
        """The names of the rules whose lower-cased declarations hold `sought`."""
        self._filed: dict[str, list[tuple[int, re.Match[str], str]]] = {}
        self._rules: dict[str, list[_Rule]] = {}
        self._names: dict[Element, set[str]] = {}
        self._declarations: dict[str, dict[str, tuple[bool, str]]] = {}
        for order, (selectors, block) in enumerate(_unconditional_rules(css)):
            is_sought = sought.search(block.lower())
            for selector in selectors.split(","):
                match = _SIMPLE_SELECTOR.fullmatch(selector.strip())
                if match and len(match[0]) < 200 and (names := _names_in(match[3])):
                    self._filed.setdefault(names[-1], []).append((order, match, block))
                    if is_sought:
                        self.sought_names.add(names[-1])

    def style(self, element: Element) -> dict[str, str]:
        """The values that the rules and the style attribute give to `element` itself."""
        rules = [
            rule
            for name in self._names_of(element)
            if name in self._filed
            for rule in self._rules_under(name)
            if self._matches(rule, element)
        ]
        rules.sort(key=lambda rule: (rule.specificity, rule.order))
        winners: dict[str, tuple[bool, str]] = {}
        for block in [*(rule.block for rule in rules), element.attr("style") or ""]:
            if block not in self._declarations:
                self._declarations[block] = _parse_block(block)
            for name, declared in self._declarations[block].items():
                _cascade(winners, name, declared)
        return {name: value for name, (_, value) in winners.items()}

    def _rules_under(self, name: str) -> list[_Rule]:
        # Built on demand: most rules concern no element that might be hidden.
        if name not in self._rules:
            self._rules[name] = [_rule(*filed) for filed in self._filed[name][-_RULES_PER_NAME:]]
        return self._rules[name]

    def _matches(self, rule: _Rule, element: Element) -> bool:
        return rule.names <= self._names_of(element) and (
            not rule.ancestor_names
            or any(
                isinstance(ancestor, Element) and rule.ancestor_names <= self._names_of(ancestor)
                for ancestor in islice(element.ancestors, rule.ancestor_distance)
            )
        )

    def _names_of(self, element: Element) -> set[str]:
        if element not in self._names:
            classes = (f".{name}" for name in (element.attr("class") or "").split())
            tag = element.tag.removeprefix("x-")
            self._names[element] = {tag, f"#{element.attr('id') or ''}", *classes}
        return self._names[element]


def elements_named(document: Document, names: set[str]) -> Iterator[Element]:
    """The elements that have one of `names`, in no order."""
    classes = {name[1:] for name in names if name[0] == "."}
    ids = {name[1:] for name in names if name[0] == "#"}
    tags = {name for name in names if name[0] not in ".#"}
    for element in document.select("[class]") if classes else ():
        if not classes.isdisjoint((element.attr("class") or "").split()):
            yield element
    if ids:
        yield from (element for element in document.select("[id]") if element.attr("id") in ids)
    if tags:
        yield from (e for e in document.iter_elements() if e.tag.removeprefix("x-") in tags)


def _names_in(compound: str) -> list[str]:
    return [name if name[0] in ".#" else name.lower() for name in _NAME.findall(compound)]


def _rule(order: int, selector: re.Match[str], block: str) -> _Rule:
    ancestor, combinator, compound = selector.groups("")
    names, ancestor_names = _names_in(compound), _names_in(ancestor)
    specificity = (selector[0].count("#"), selector[0].count("."), len(names + ancestor_names))
    distance = 1 if ">" in combinator else _ANCESTORS
    return _Rule(specificity, order, block, frozenset(names), frozenset(ancestor_names), distance)


def _parse_block(block: str) -> dict[str, tuple[bool, str]]:
    """Each property's importance and value."""
    declared: dict[str, tuple[bool, str]] = {}
    for name, value, important in _DECLARATION.findall(";" + _COMMENT.sub("", block).lower()):
        if name == "font":
            size = re.search(r"(?<!\S)(?:0(?![^\s/])|[\d.]++(?:[a-z]++|%))", value)
            name, value = "font-size", size[0] if size else "medium"
        _cascade(declared, name, (bool(important), value.strip()[:50]))
    return declared


def _cascade(winners: dict[str, tuple[bool, str]], name: str, later: tuple[bool, str]) -> None:
    if name not in winners or later[0] >= winners[name][0]:
        winners[name] = later


def _unconditional_rules(css: str) -> Iterator[tuple[str, str]]:
    """Selectors and declarations, but none for small screens, print or dark mode only."""
    preludes: list[str] = []
    conditions = 0
    css = _COMMENT.sub("", css).replace("<!--", "").replace("-->", "")
    for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", css):
        if brace == "{":
            preludes.append(text.rpartition(";")[2].strip())
            conditions += _is_condition(preludes[-1])
        elif preludes:
            prelude = preludes.pop()
            if not conditions:
                yield prelude, text
            conditions -= _is_condition(prelude)


def _is_condition(prelude: str) -> bool:
    return prelude.startswith("@") and not _ALWAYS_APPLIES.fullmatch(prelude)
