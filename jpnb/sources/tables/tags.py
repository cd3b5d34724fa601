"""Documents with several tags, and label columns that hold lists by mistake."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from jpnb._utils.labels import NO_TAGS, TAG_SEPARATOR, parse_tags, written_list
from jpnb.errors import JpnbError
from jpnb.sources.document import Document, Request
from jpnb.sources.tables.columns import CORRECT

TAGS_REMEDY = "For several tags to a document, give --tags (in Python, tags=True)"
# So few empty cells at the end of a small table may be chance.
MOST_EMPTY_AT_END = 20


class CorrectedTags(tuple[str, ...]):
    """Tags from a reviewer, which replace those in the other rows of the same text."""


def join_tag_rows(documents: Iterable[Document]) -> list[Document]:
    """Make one document of the rows that give one text different tags.

    A row that repeats a tag of its text starts another document, so copies count as copies.
    """
    joined: list[Document] = []
    latest: dict[Any, int] = {}
    for document in documents:
        key = document.content, *document.columns.values()
        if document.content and document.label is not None:
            if key in latest:
                earlier = joined[latest[key]]
                if (tags := _joined_tags(earlier.label, document.label)) is not None:
                    joined[latest[key]] = earlier._replace(label=tags)
                    continue
            latest[key] = len(joined)
        joined.append(document)
    return joined


def _joined_tags(earlier: tuple[str, ...], later: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return the tags of two rows with one text, or None if they are two documents."""
    corrected = [tags for tags in (earlier, later) if isinstance(tags, CorrectedTags)]
    if len(corrected) == 1:
        return corrected[0]
    if earlier == later or not set(earlier).isdisjoint(later):
        return None
    return (CorrectedTags if corrected else tuple)(sorted((*earlier, *later)))


def check_single_labels(first_rows: Mapping[str, object], request: Request, place: str) -> None:
    """Refuse labels that are plainly lists, and point out those that may be.

    labels                           verdict
    配送 / 返品 / 配送,返品          lists: each part is a label too
    配送,返品 / 返品,支払い          lists: a part comes both first and later
    ["配送", "返品"]                 a list
    配送 / 配送,返品                 may be lists
    家電/テレビ / 家電/冷蔵庫        may be lists
    配送 / 返品/交換                 labels
    """
    compounds = {
        label: parts
        for label in first_rows
        if len(parts := [part for part in map(str.strip, TAG_SEPARATOR.split(label)) if part]) > 1
    }
    leading = {parts[0] for parts in compounds.values() if len(set(parts)) > 1}
    for label, number in first_rows.items():
        parts = compounds.get(label, [])
        if (
            (written_list(label) is not None and not label[1:-1].isdigit())
            or sum(part in first_rows for part in set(parts)) > 1
            or ("/" not in label and not leading.isdisjoint(set(parts[1:]) - {*parts[:1]}))
        ):
            raise JpnbError(
                f"{place}: the label {label!r:.60} in row {number} is a list. {TAGS_REMEDY}. "
                "If it is one label, join its parts with another sign, such as ・ or +."
            )
    uses = Counter(part for label in first_rows for part in parse_tags(label))
    for label, parts in compounds.items():
        if any(uses[part] > 1 for part in parts):
            request.notify(f"{place}: {label!r:.60} counts as one label. {TAGS_REMEDY}.")
            return


def check_tagging_is_finished(rows_to_last_tag: int, empty_since: int, place: str) -> None:
    """Refuse a table whose tags stop before halfway, as the rest would teach "no tag"."""
    if rows_to_last_tag and empty_since > max(rows_to_last_tag, MOST_EMPTY_AT_END):
        raise JpnbError(
            f"{place}: the tags stop after {rows_to_last_tag:,} rows, and the last "
            f"{empty_since:,} are empty. If those are not tagged yet, add an empty column "
            f"{CORRECT}, and they are skipped. If they have no tag, write {NO_TAGS} in them."
        )
