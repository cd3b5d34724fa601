"""Finding the text and the label in a table's header, by name."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jpnb._utils.folding import folded
from jpnb.errors import JpnbError
from jpnb.sources.document import Request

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
    ("種別", "区分"),
)
# Beside another label column, either may be the one to learn from, so the user has to say.
ANSWER_NAMES = ("正解", "正解ラベル")
TAG_NAMES = ("tags", "tag", "labels", "タグ")

# The columns of a classified copy that are read again.
GUESS, GUESSED_TAGS, CORRECT, CHECK = "jpnb_label", "jpnb_tags", "jpnb_correct", "jpnb_check"

TEXT_REMEDY = "Name the text's column with --text-column"
LABEL_REMEDY = "Name the label's column with --label-column"


class MissingColumnError(JpnbError):
    """A needed column is not there, which is no fault in one sheet of several."""


class Columns(NamedTuple):
    """Positions in a row."""

    texts: list[int]
    label: int | None
    extras: dict[str, int]
    correct: int | None
    guess: int | None
    check: int | None

    def describe(self, header: Sequence[str], request: Request) -> str:
        """Say which columns are read, as in "text from 本文, label from 分類"."""
        roles = {"text": " + ".join(header[index] for index in self.texts)}
        if request.labels != "not needed":
            names = (header[index] for index in (self.correct, self.label) if index is not None)
            roles["tags" if request.tags else "label"] = " or else ".join(names)
        roles["more"] = " and ".join(header[index] for index in self.extras.values())
        return ", ".join(f"{role} from {names}" for role, names in roles.items() if names)


def name_key(name: object) -> str:
    """Reduce a name to what is the same in any case, width and spacing."""
    return folded(str(name)).strip('\u200b\ufeff"')


def repeats_header(row: Sequence[object], header: Sequence[object]) -> bool:
    """Tell whether a row is the header of a further file, which may bring its own BOM."""
    is_alike = len(row) == len(header) and row[1:] == header[1:]
    return is_alike and name_key(row[0]) == name_key(header[0])


def keys_of(names: Names) -> set[str]:
    return {name_key(name) for group in names for name in group}


def _usual_text_names(request: Request) -> Names:
    return [request.text_names] if request.text_names else TEXT_NAMES


def text_names(request: Request) -> Names:
    """Return the names that show a row to be a header, the surest group first."""
    if not request.text_columns:
        return _usual_text_names(request)
    # A table that lacks a model's columns must still be seen as a table, to be refused.
    return [request.text_columns, *(TEXT_NAMES if request.text_column is None else ())]


def sure_text_keys(request: Request) -> set[str]:
    return keys_of([text_names(request)[0], TEXT_NAMES[0] if request.text_column is None else ()])


def label_keys(request: Request) -> set[str]:
    """Return every name that a column of labels may have."""
    names = keys_of([*LABEL_NAMES, ANSWER_NAMES, TAG_NAMES, [CORRECT, request.label_name]])
    return names - {""}


def text_rank(keys: Iterable[str], request: Request) -> int | None:
    """Return the first group of the text's names that holds one of the keys; 0 is the surest."""
    present = set(keys)
    groups = enumerate(text_names(request))
    return next((rank for rank, group in groups if present & keys_of([group])), None)


def find_columns(header: Sequence[str], request: Request, place: str) -> Columns:
    def require(names: Names, role: str, remedy: str) -> int:
        found = _matches(header, names)
        if not found:
            wanted = f'column "{names[0][0]}"' if len(keys_of(names)) == 1 else f"{role} column"
            raise _missing(header, wanted, remedy, place)
        return _only(found, header, role, remedy, place)

    def ours(*names: str) -> int | None:
        found = _matches(header, [names])
        return _only(found, header, names[0], "Keep one", place) if found else None

    remedy = TEXT_REMEDY
    if request.usual_columns and request.text_column is None:
        remedy = (
            f"The model was trained on {' + '.join(request.usual_columns)}. "
            "Add the column, or name the text's columns here with --text-column"
        )
    named: list[Names] = [[[name]] for name in request.text_columns]
    texts = [require(names, "text", remedy) for names in named or [_usual_text_names(request)]]
    correct = ours(CORRECT)
    label = _find_label(header, request, place, has_corrections=correct is not None)
    if label in texts and request.labels != "not needed":
        raise JpnbError(
            f'{place}: "{header[label]}" cannot be both the text and the label. {LABEL_REMEDY}.'
        )
    extras = {
        name: require([[name]], "one meant", "Check the name, or add the column")
        for name in request.columns
    }
    guess = ours(GUESSED_TAGS if request.tags else GUESS)
    return Columns(texts, None if label == correct else label, extras, correct, guess, ours(CHECK))


def _find_label(
    header: Sequence[str], request: Request, place: str, *, has_corrections: bool
) -> int | None:
    if request.label_name:
        found = _matches(header, [[request.label_name]])
    elif not (found := _matches(header, [TAG_NAMES]) if request.tags else []):
        found = sorted(_matches(header, LABEL_NAMES) + _matches(header, [ANSWER_NAMES]))
    if request.labels == "not needed":
        return found[0] if len(found) == 1 else None
    if name_key(request.label_name) in (GUESS, GUESSED_TAGS):
        raise JpnbError(
            f"{place}: {request.label_name} holds a model's guesses, and is never learned from. "
            f"Copy the ones that you have checked into {CORRECT}, and leave out --label-column."
        )
    if found:
        return _only(found, header, "label", LABEL_REMEDY, place)
    if request.label_name:
        raise _missing(header, f'column "{request.label_name}"', LABEL_REMEDY, place)
    if request.labels == "required" and not has_corrections:
        remedy = LABEL_REMEDY
        if _matches(header, [TAG_NAMES]):
            remedy += ", or give --tags for several tags to a document"
        raise _missing(header, "label column", remedy, place)
    return None


def _only(found: list[int], header: Sequence[str], role: str, remedy: str, place: str) -> int:
    if len(found) > 1:
        raise JpnbError(
            f"{place}: the columns {listing([header[i] for i in found])} could each be the "
            f"{role}. {remedy}, or rename the others."
        )
    return found[0]


def _missing(header: Sequence[str], wanted: str, remedy: str, place: str) -> MissingColumnError:
    return MissingColumnError(
        f"{place}: has no {wanted}; its header holds {listing(header)}. {remedy}."
    )


def _matches(header: Sequence[str], names: Names) -> list[int]:
    # A name that the user spelled exactly tells "Text" from "text".
    if len(names) == len(names[0]) == 1 and header.count(names[0][0]) == 1:
        return [header.index(names[0][0])]
    keys = [name_key(name) for name in header]
    for group in names:
        wanted = keys_of([group])
        if found := [index for index, key in enumerate(keys) if key in wanted]:
            return found
    return []


def listing(names: Sequence[str]) -> str:
    """Quote the first few names, for a message."""
    shown = [repr(name if len(name) <= 20 else name[:20] + "…") for name in names if name]
    return ", ".join(shown[:12] + ["…"] * (len(shown) > 12)) or "nothing"
