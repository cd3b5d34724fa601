"""The dictionaries: UniDic, and the words that users add to it."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import unidic_lite
from xxhash import xxh3_64_hexdigest

from jpnb._utils.files import StrPath
from jpnb.errors import JpnbError
from jpnb.text.characters import ALL_KATAKANA
from jpnb.text.clean import clean
from jpnb.text.list_files import read_rows
from jpnb.text.mecab import LEMMA, Compiled, contexts, grammar

SYSTEM_DICTIONARY = f"unidic-lite {unidic_lite.VERSION}"
PROPER_NOUN_CONTEXT = 4786
# That of a common noun: a user's word cuts others only where it reads better than they do.
USER_WORD_COST = 3000
LONGEST_USER_WORD = 80
# Where the other layouts of a MeCab row keep the dictionary form, counting from the first feature.
IPADIC_LEMMA, SUDACHI_LEMMA = 6, 8
IPADIC_POS = {"接頭詞": "接頭辞", "フィラー": "感動詞", "形容動詞語幹": "形状詞", "接尾": "接尾辞"}

Entry = tuple[str, int, int, int, str]
"""Surface, left and right context ids, cost, and lemma."""


@dataclass(frozen=True)
class UserDictionary:
    """Words from lists, which a model carries along, and compiled files, which it only names."""

    entries: tuple[Entry, ...] = ()
    compiled: Compiled = ()

    @classmethod
    def read(cls, paths: Iterable[StrPath]) -> Self:
        """Read word lists, MeCab's CSV files and compiled `.dic` files."""
        entries: list[Entry] = []
        compiled = []
        for path in map(Path, paths):
            if path.suffix.lower() == ".dic":
                compiled.append((str(path.resolve()), xxh3_64_hexdigest(read_compiled(path))))
            else:
                entries += [parse_entry(row, path) for row in read_rows(path)]
        return cls(tuple(entries), tuple(compiled))

    def check_unchanged(self) -> None:
        for path, checksum in self.compiled:
            if not Path(path).is_file() or xxh3_64_hexdigest(Path(path).read_bytes()) != checksum:
                raise JpnbError(
                    f"{path}: the user dictionary that the model was made with is gone or has "
                    "changed. Put it back, or train the model again."
                )


def parse_entry(row: list[str], path: Path) -> Entry:
    """Read a bare word, or a row in MeCab's format, whose numbers may be left blank."""
    while not row[-1]:
        row = row[:-1]
    surface = clean(row[0]).strip()
    try:
        context, cost, lemma = parse_details(row[1:])
    except ValueError:
        context, cost, lemma = -1, 0, ""
    entry = surface, context, context, cost, clean(lemma.strip("*")).strip() or surface
    if not is_valid(entry):
        raise JpnbError(
            f"{path}: cannot use the entry {row[0][:40]!r}. Write one word a line, or MeCab's "
            "rows of surface, left id, right id, cost and features. If the other columns are "
            "notes, add a header that calls the first one 'word'."
        )
    return entry


def parse_details(cells: list[str]) -> tuple[int, int, str]:
    """Return the context id, cost and lemma in the cells that follow a surface.

    After a left id, a right id and a cost come the features, in one of these layouts:

        UniDic   名詞,普通名詞,一般,*,*,*,ラクラクビン,楽々便,...
        IPADIC   名詞,固有名詞,一般,*,*,*,楽々便,ラクラクビン,ラクラクビン
        Sudachi  楽々便,名詞,固有名詞,一般,*,*,*,ラクラクビン,楽々便,...

    Ids and costs mean something only to the dictionary that they were written for, so the part
    of speech goes by its name.
    """
    if len(cells) < 4:
        # Janome's and Kuromoji's short rows name a noun. Other cells could be more words.
        if cells and not any(cell.endswith("名詞") for cell in cells):
            raise ValueError
        return PROPER_NOUN_CONTEXT, USER_WORD_COST, ""
    left, _, cost = (int(cell or 0) for cell in cells[:3])
    if left >= len(contexts()):
        raise ValueError
    features = cells[3:] + [""] * SUDACHI_LEMMA
    named = context_by_pos()
    if features[0] not in named and features[1] in named:
        return named[features[1]], USER_WORD_COST, features[SUDACHI_LEMMA]
    pos = IPADIC_POS.get(features[1]) or IPADIC_POS.get(features[0], features[0])
    context = named.get(pos, PROPER_NOUN_CONTEXT)
    if is_ipadic(cells[3:]):
        return context, USER_WORD_COST, features[IPADIC_LEMMA]
    if left > 0 and pos in ("*", "", grammar(left).pos):
        context = left
    return context, cost if cells[2] else USER_WORD_COST, features[LEMMA]


def is_ipadic(features: list[str]) -> bool:
    """IPADIC has the dictionary form before the reading, and UniDic has it after."""
    first, second = [*features, *[""] * LEMMA][IPADIC_LEMMA : LEMMA + 1]
    return not is_reading(first) or (is_reading(second) and 9 <= len(features) <= 12)


def is_reading(feature: str) -> bool:
    return not clean(feature).strip(ALL_KATAKANA + "*")


@cache
def context_by_pos() -> dict[str, int]:
    """Return one context id for each of UniDic's parts of speech."""
    named = {grammar(context).pos: context for context in range(1, len(contexts()))}
    return named | {"名詞": PROPER_NOUN_CONTEXT}


def is_valid(entry: Entry) -> bool:
    surface, left, right, cost, lemma = entry
    return (
        all(0 < len(text) <= LONGEST_USER_WORD and text.isprintable() for text in (surface, lemma))
        and all(0 < context < len(contexts()) for context in (left, right))
        and abs(cost) < 1 << 15
    )


def read_compiled(path: Path) -> bytes:
    """A `.dic` file's bytes, once it is sure that MeCab will not crash on them."""
    data = path.read_bytes()
    *_, left_contexts, _, _, _, size, _ = struct.unpack("<10I", data[:40].ljust(40))
    features = data[-size:].decode(errors="replace").split("\0")[:-1]
    if left_contexts != len(contexts()) or any(f.count(",") < LEMMA for f in features):
        raise JpnbError(
            f"{path}: is not a user dictionary compiled for unidic-lite with UniDic's features. "
            "Give its CSV source instead."
        )
    return data
