"""Finding the text and the label in a table's header, by name."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from jpnb.errors import JpnbError
from jpnb.sources.document import Request

Row = Sequence[Any]
Names = Sequence[Sequence[str]]

# A later group of names counts only where no name of an earlier one is found.
TEXT_NAMES: Names = (
    ("text", "本文", "テキスト"),
    (
        *("body", "content", "message", "sentence", "document", "review", "comment"),
        *("内容", "文章", "文書", "メール本文", "メッセージ", "レビュー", "コメント", "自由記述"),
        *("問い合わせ内容", "お問い合わせ内容", "問合せ内容", "お問合せ内容"),
    ),
)
LABEL_NAMES: Names = (
    ("label", "ラベル"),
    ("category", "class", "カテゴリ", "カテゴリー", "分類", "クラス"),
    ("種別", "区分", "正解", "正解ラベル"),
)
HEADER_SEARCH_ROWS = 100


class MissingColumnError(JpnbError):
    """A needed column is not there, which is no fault in one sheet of several."""


class Columns(NamedTuple):
    """Positions in a row."""

    texts: list[int]
    label: int | None
    extras: dict[str, int]


def name_key(name: object) -> str:
    """Reduce a name to what is the same in any case, width and spacing."""
    plain = unicodedata.normalize("NFKC", str(name)).casefold()
    return "".join(plain.split()).strip('\u200b\ufeff"')


def keys_of(names: Names) -> set[str]:
    return {name_key(name) for group in names for name in group}


def text_keys(request: Request) -> set[str]:
    return keys_of([request.text_columns] if request.text_columns else TEXT_NAMES)


def sure_text_keys(request: Request) -> set[str]:
    return keys_of([request.text_columns or TEXT_NAMES[0]])


def label_keys(request: Request) -> set[str]:
    return keys_of(_label_names(request))


def _label_names(request: Request) -> Names:
    return [[request.label_name]] if request.label_name else LABEL_NAMES


def text_rank(keys: Iterable[str], request: Request) -> int | None:
    """Give the first group of the text's names that holds one of the keys; 0 is the surest."""
    groups = [request.text_columns] if request.text_columns else TEXT_NAMES
    present = set(keys)
    return next((rank for rank, group in enumerate(groups) if present & keys_of([group])), None)


def preferring_usual(request: Request, rows: Iterable[Row]) -> Request:
    """Name the usual columns, if one of these rows has them all."""
    usual = keys_of([request.usual_columns])
    if usual and not request.text_columns and any(usual <= keys_of([row]) for row in rows):
        return replace(request, text_column=request.usual_columns)
    return request


def find_columns(header: Sequence[str], request: Request, place: str) -> Columns:
    def find(names: Names, role: str, remedy: str, *, needed: bool = True) -> int | None:
        found = _matches(header, names)
        if len(found) > 1:
            raise JpnbError(
                f"{place}: the columns {_listing([header[i] for i in found])} could each be the "
                f"{role}. {remedy}, or rename the others."
            )
        if needed and not found:
            wanted = f'column "{names[0][0]}"' if len(names) == 1 else f"{role} column"
            raise MissingColumnError(
                f"{place}: has no {wanted}; its header holds {_listing(header)}. {remedy}."
            )
        return found[0] if found else None

    def require(names: Names, role: str, remedy: str) -> int:
        return find(names, role, remedy) or 0

    named: list[Names] = [[[name]] for name in request.text_columns]
    texts = [
        require(names, "text", "Name the text's column with --text-column")
        for names in named or [TEXT_NAMES]
    ]
    label_names = _label_names(request)
    if request.labels == "not needed":
        found = _matches(header, label_names)
        label = found[0] if len(found) == 1 else None
    else:
        needed = request.labels == "required" or bool(request.label_name)
        remedy = "Name the label's column with --label-column"
        label = find(label_names, "label", remedy, needed=needed)
        if label in texts:
            raise JpnbError(
                f'{place}: "{header[label]}" cannot be both the text and the label. {remedy}.'
            )
    extras = {name: require([[name]], "one meant", "Check the name") for name in request.columns}
    return Columns(texts, label, extras)


def _matches(header: Sequence[str], names: Names) -> list[int]:
    # A name that the user spelled exactly tells "Text" from "text".
    if len(names) == 1 and header.count(names[0][0]) == 1:
        return [header.index(names[0][0])]
    keys = [name_key(name) for name in header]
    for group in names:
        wanted = keys_of([group])
        if found := [index for index, key in enumerate(keys) if key in wanted]:
            return found
    return []


def _listing(names: Sequence[str]) -> str:
    shown = [repr(name if len(name) <= 20 else name[:20] + "…") for name in names if name]
    return ", ".join(shown[:12] + ["…"] * (len(shown) > 12)) or "nothing"
