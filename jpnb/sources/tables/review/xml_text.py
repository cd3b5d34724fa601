"""Editing XML as text, so that all that is not changed stays as it was.

An XML library would rename namespace prefixes and drop unused ones. Excel names those prefixes in
attribute values, and refuses a file in which they are gone.
"""

import re
from collections.abc import Collection, Iterable
from xml.sax.saxutils import escape, quoteattr

TAG = re.compile(
    r"""<(/?)([\w.-]+:)?([\w.-]+)((?:\s+[^\s=<>]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*(/?)>"""
)
ATTRIBUTE = re.compile(r"""([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
COMMENT_OR_CDATA = re.compile(r"<!--.*?-->|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


class Element:
    """An element, whose content stays text until `children` is called."""

    def __init__(self, prefix: str, name: str, attributes: str = "", content: str = "") -> None:
        self.prefix, self.name, self.content = prefix, name, content
        self._attributes = dict(ATTRIBUTE.findall(attributes))
        self._children: list[Element] | None = None

    def get(self, name: str, default: str = "") -> str:
        """Return an attribute as it is written, with any entities."""
        return self._attributes[name][1:-1] if name in self._attributes else default

    def set(self, **attributes: object) -> "Element":
        """Change attributes. None removes one."""
        for name, value in attributes.items():
            if value is None:
                self._attributes.pop(name, None)
            else:
                self._attributes[name] = quoteattr(str(value))
        return self

    @property
    def attributes(self) -> dict[str, str]:
        return {name: self.get(name) for name in self._attributes}

    @property
    def children(self) -> list["Element"]:
        if self._children is None:
            self._children = elements(self.content)
        return self._children

    def find(self, name: str) -> "Element | None":
        return next((child for child in self.children if child.name == name), None)

    def new(self, tag: str, content: str = "", **attributes: object) -> "Element":
        """Make an element in this one's namespace."""
        return Element(self.prefix, tag, content=content).set(**attributes)

    def add(self, tag: str, content: str = "", **attributes: object) -> "Element":
        self.children.append(self.new(tag, content, **attributes))
        return self.children[-1]

    def require(self, name: str, after: Collection[str]) -> "Element":
        """Return the child of this name. A new one goes after those that the schema puts first."""
        if (child := self.find(name)) is None:
            places = [place + 1 for place, each in enumerate(self.children) if each.name in after]
            self.children.insert(max(places, default=0), child := self.new(name))
        return child

    def replace_children(self, children: Iterable["Element"]) -> None:
        self._children = list(children)

    def copy(self) -> "Element":
        return elements(str(self))[0]

    def __str__(self) -> str:
        tag = self.prefix + self.name
        attributes = "".join(f" {name}={value}" for name, value in self._attributes.items())
        content = self.content if self._children is None else "".join(map(str, self._children))
        return f"<{tag}{attributes}>{content}</{tag}>" if content else f"<{tag}{attributes}/>"


def elements(xml: str) -> list[Element]:
    """Split XML into its outermost elements."""
    found, place = [], 0
    while start := TAG.search(xml, place):
        prefix, name, end = start[2] or "", start[3], start
        depth = 0 if start[5] else 1
        if depth:
            for each in re.compile(rf"</?{re.escape(prefix + name)}[\s/>]").finditer(
                xml, end.end()
            ):
                if not (tag := TAG.match(xml, each.start())):
                    raise ValueError(f"a <{name}> tag is broken")
                depth += -1 if tag[1] else 0 if tag[5] else 1
                if not depth:
                    end = tag
                    break
            else:
                raise ValueError(f"<{name}> is not closed")
        found.append(Element(prefix, name, start[4], xml[start.end() : end.start()]))
        place = end.end()
    return found


def parse(data: bytes) -> Element:
    """Return a part's root element."""
    xml = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    # Only in these can a "<" be anything but the start of a tag.
    return elements(COMMENT_OR_CDATA.sub(lambda match: escape(match[1] or ""), xml))[0]


def serialize(root: Element) -> bytes:
    return f"{DECLARATION}{root}".encode()
