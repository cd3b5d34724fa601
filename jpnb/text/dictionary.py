"""MeCab's dictionaries: UniDic, and the words that users add to it."""

import csv
import io
import shlex
import struct
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

import fugashi
import unidic_lite
from xxhash import xxh3_64_hexdigest

from jpnb._utils.files import StrPath
from jpnb.errors import JpnbError
from jpnb.text.clean import clean
from jpnb.text.list_files import read_rows

SYSTEM_DICTIONARY = f"unidic-lite {unidic_lite.VERSION}"
LEMMA_FIELD = 7
PROPER_NOUN_CONTEXT = 4786
# Low enough that a user's word beats its own parts.
USER_WORD_COST = -1000
LONGEST_USER_WORD = 80

Entry = tuple[str, int, int, int, str]
"""Surface, left and right context ids, cost, and lemma."""


@dataclass(frozen=True)
class UserDictionary:
    """Words from lists, which a model carries along, and compiled files, which it only names."""

    entries: tuple[Entry, ...] = ()
    compiled: tuple[tuple[str, str], ...] = ()
    """The path and checksum of each `.dic` file."""

    @classmethod
    def read(cls, paths: Iterable[StrPath]) -> Self:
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


@cache
def contexts() -> list[bytes]:
    """UniDic's grammar by context id."""
    return Path(unidic_lite.DICDIR, "left-id.def").read_bytes().splitlines()


def parse_entry(row: list[str], path: Path) -> Entry:
    """Read a bare word, or a row in MeCab's format, whose numbers may be left blank."""
    surface = clean(row[0]).strip()
    numbers = row[1:4] if len(row) > 4 else ["", "", ""]
    try:
        left, right = (int(number or 0) or PROPER_NOUN_CONTEXT for number in numbers[:2])
        cost = int(numbers[2] or USER_WORD_COST)
    except ValueError:
        left = right = cost = -1
    lemma = "".join(row[4 + LEMMA_FIELD : 5 + LEMMA_FIELD]).strip("*")
    entry = surface, left, right, cost, clean(lemma).strip() or surface
    # Two to four cells could be several words, or one word and its reading.
    if not is_valid(entry) or (len(row) <= 4 and any(row[1:])):
        raise JpnbError(
            f"{path}: cannot use the entry {row[0][:40]!r}. Write one word a line, or MeCab's "
            "rows of surface, left id, right id, cost and UniDic's features."
        )
    return entry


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
    if left_contexts != len(contexts()) or any(f.count(",") < LEMMA_FIELD for f in features):
        raise JpnbError(
            f"{path}: is not a user dictionary compiled for unidic-lite with UniDic's features. "
            "Give its CSV source instead."
        )
    return data


@lru_cache(maxsize=8)
def compile_entries(entries: tuple[Entry, ...]) -> bytes:
    import subprocess
    from tempfile import TemporaryDirectory

    rows = io.StringIO()
    csv.writer(rows, lineterminator="\n").writerows(
        [*entry[:4], *"*" * LEMMA_FIELD, entry[4]] for entry in entries if is_valid(entry)
    )
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "words.csv"), Path(folder, "words.dic")
        source.write_bytes(rows.getvalue().encode())
        options = f"index -f utf8 -t utf8 -d . -u {target.as_posix()} {source.as_posix()}"
        # The compiler prints its progress and exits on error, so it gets a process of its own.
        script = "import sys, fugashi; fugashi.build_dictionary(sys.argv[1])"
        command = [sys.executable, "-c", script, options]
        result = subprocess.run(command, cwd=unidic_lite.DICDIR, capture_output=True, check=False)
        if result.returncode:
            reason = result.stderr.decode(errors="replace").strip()[-200:]
            raise JpnbError(f"MeCab cannot compile the user dictionary ({reason}). Check its rows.")
        return target.read_bytes()


def open_tagger(user: UserDictionary, known: str, unknown: str, *extra: str) -> Any:
    """A tagger that writes each known and each unknown word in these formats."""
    # Named in full, because fugashi would prefer any other UniDic that is installed.
    options = ["-r", str(Path(unidic_lite.DICDIR, "mecabrc")), "-d", unidic_lite.DICDIR]
    # -F is ignored without an empty -O, and would crash on the fields that unknown words lack.
    options += ["-O", "", "-F", known, "-U", unknown, "-E", "", *extra]
    if user == UserDictionary():
        return fugashi.GenericTagger(shlex.join(options))

    from tempfile import TemporaryDirectory

    user.check_unchanged()
    paths = [path for path, _ in user.compiled]
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if user.entries:
            paths.append(str(Path(folder, "words.dic")))
            Path(paths[-1]).write_bytes(compile_entries(user.entries))
        try:
            return fugashi.GenericTagger(shlex.join([*options, "-u", ",".join(paths)]), quiet=True)
        except RuntimeError as error:
            raise JpnbError(
                f"{paths[0]}: MeCab cannot open this user dictionary. Give its CSV source instead."
            ) from error
