"""MeCab with UniDic: one tagger for a whole process, asked for as little as possible.

A tagger maps 260 MB of dictionary, and fugashi never frees one, so threads share it. Writing a
lemma costs MeCab a quarter as much again as finding the word, so it writes only a line of surface
and context id for each word, and the rest is looked up once for each distinct line.
"""

import os
import shlex
import threading
from functools import cache
from pathlib import Path
from typing import NamedTuple

import fugashi
import unidic_lite

from jpnb.errors import JpnbError

UNKNOWN = "\t0"
"""How the line of a word that is not in the dictionary ends."""
UNINFLECTED = ("*", "終止形-一般", "連体形-一般")
# The places of UniDic's features.
READING, LEMMA, WRITTEN_BASE, ORIGIN = 6, 7, 10, 12
# A word's entries are among its first few parses. MeCab gives no more than 512.
PARSES_TO_SEARCH = (4, 32, 512)
# Other threads wait for no more than this many sentences.
TEXTS_PER_TURN = 100

Compiled = tuple[tuple[str, str], ...]
"""The path and checksum of each compiled user dictionary."""

LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    # Otherwise a child could inherit the lock from a thread that it does not have.
    os.register_at_fork(
        before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release
    )


class Grammar(NamedTuple):
    """What a context id says of its words."""

    pos: str
    subclass: str
    uninflected: bool


class MeCab:
    """A thread-safe tagger. Get one from `shared_mecab`."""

    def __init__(self, user_dictionaries: list[str]) -> None:
        # Named in full, because fugashi would prefer any other UniDic that is installed.
        options = ["-r", str(Path(unidic_lite.DICDIR, "mecabrc")), "-d", unidic_lite.DICDIR]
        # -F is ignored without an empty -O. The last line is the cost of the whole parse.
        options += ["-O", "", "-F", r"%m\t%phl\n", "-U", r"%m\t0\n", "-E", r"%pc\n"]
        if user_dictionaries:
            # MeCab reads this option as a row of CSV.
            quoted = ('"' + path.replace('"', '""') + '"' for path in user_dictionaries)
            options += ["-u", ",".join(quoted)]
        self.tagger = fugashi.GenericTagger(shlex.join(options), quiet=True)

    def parse(self, text: str) -> tuple[list[str], int]:
        """Return a line for each word, and the cost of that parse. Lower is more plausible."""
        with LOCK:
            lines = self.tagger.parse(text).split("\n")
        return lines, int(lines.pop())

    def outputs(self, texts: list[str]) -> list[str]:
        """Return the lines of each text and then its cost, as one string."""
        outputs: list[str] = []
        for start in range(0, len(texts), TEXTS_PER_TURN):
            with LOCK:
                outputs += map(self.tagger.parse, texts[start : start + TEXTS_PER_TURN])
        return outputs

    def features(self, line: str) -> list[str]:
        """Return the features of a known word, up to its origin."""
        surface = surface_of(line)
        with LOCK:
            if self.tagger.parse(surface).startswith(line + "\n"):
                return str(self.tagger(surface)[0].feature_raw).split(",", ORIGIN + 1)
            # Alone, it reads as another word. Of the entries that fit, MeCab picks the cheapest.
            for count in PARSES_TO_SEARCH:
                earlier, found, _ = f"\n{self.tagger.nbest(surface, count)}".partition(
                    f"\n{line}\n"
                )
                if found:
                    rank = earlier.count("\n") - earlier.count("\t")  # Only costs have no tab.
                    [node] = self.tagger.nbestToNodeList(surface, rank + 1)[rank]
                    return str(node.feature_raw).split(",", ORIGIN + 1)
        return [""] * (ORIGIN + 1)


TAGGERS: dict[Compiled, MeCab] = {}


def shared_mecab(compiled: Compiled = ()) -> MeCab:
    """Return this process's tagger for UniDic with these compiled user dictionaries."""
    with LOCK:
        if compiled not in TAGGERS:
            try:
                TAGGERS[compiled] = MeCab([path for path, _ in compiled])
            except RuntimeError as error:
                raise cannot_open(compiled) from error
        return TAGGERS[compiled]


def cannot_open(compiled: Compiled) -> Exception:
    """MeCab blames a missing file whenever it cannot map one, so work out the real cause."""
    import mmap

    files = [Path(unidic_lite.DICDIR, name) for name in ("sys.dic", "matrix.bin")]
    if not all(os.access(file, os.R_OK) for file in files):
        return JpnbError(f"{unidic_lite.DICDIR}: cannot be read. Install unidic-lite again.")
    size = sum(file.stat().st_size for file in files)
    try:
        mmap.mmap(-1, size).close()
    except OSError:
        return MemoryError(f"MeCab's dictionary needs {size >> 20} MB of address space.")
    if compiled:
        return JpnbError(
            f"{compiled[0][0]}: MeCab cannot open this user dictionary. "
            "Give its CSV source instead."
        )
    return JpnbError(f"{unidic_lite.DICDIR}: MeCab cannot open it. Install unidic-lite again.")


def surface_of(line: str) -> str:
    return line.partition("\t")[0]


@cache
def contexts() -> list[bytes]:
    """UniDic's grammar by context id."""
    return Path(unidic_lite.DICDIR, "left-id.def").read_bytes().splitlines()


@cache
def grammar(context: str | int) -> Grammar:
    pos, subclass, _, _, _, inflection, *_ = contexts()[int(context)].decode().split()[1].split(",")
    return Grammar(pos, subclass, inflection in UNINFLECTED)


def grammar_of(line: str) -> Grammar:
    return grammar(line.partition("\t")[2])
