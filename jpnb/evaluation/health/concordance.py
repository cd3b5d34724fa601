"""Finding a term in the texts as they were written, and the set phrase that it is a part of."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Ints, bounds_of
from jpnb.text.words import NUMBER, Word

# A phrase grows for as long as it keeps this share of its term's occurrences.
LEAST_SHARE_KEPT = 0.8
LONGEST_GROWTH = 60
# Words this many characters from a cut are tokenized just as they were before it.
REACH = 16
LINE_ENDS = tuple(map(ord, "\r\n"))
BRACKETS = dict(zip("([<{「『【〈《〔“", ")]>}」』】〉》〕”", strict=True))


class Spans(NamedTuple):
    starts: Ints
    ends: Ints


class Concordance:
    """All the texts end to end, beside a copy whose width and letter case are folded."""

    def __init__(self, texts: list[str]) -> None:
        self.written = "\n".join(["", *texts, ""])
        self.bounds = bounds_of(np.array([len(text) + 1 for text in texts])) + 1
        codes = code_points(self.written)
        folding = np.arange(codes.max() + 1, dtype=np.uint32)
        for code in np.flatnonzero(np.bincount(codes)).tolist():
            if len(plain := unicodedata.normalize("NFKC", chr(code)).lower()) == 1:
                folding[code] = ord(plain)
        self.codes = folding[codes]
        self.folded = from_code_points(self.codes)

    def find(self, pattern: str) -> Spans:
        found = [match.span() for match in re.finditer(pattern, self.folded)]
        return Spans(*np.array(found, dtype=int).reshape(-1, 2).T)

    def rows(self, spans: Spans) -> Ints:
        return self.bounds.searchsorted(spans.starts, side="right") - 1

    def grow(self, spans: Spans) -> Spans:
        """Widen the spans by a character at a time, while nearly all go on alike in their line."""
        needed = LEAST_SHARE_KEPT * len(spans.starts)
        for left, right in ((0, 1), (1, 0)):
            for _ in range(LONGEST_GROWTH):
                beside = self.codes[spans.starts - 1 if left else spans.ends]
                codes, counts = np.unique(beside, return_counts=True)
                if counts.max() < needed or codes[counts.argmax()] in LINE_ENDS:
                    break
                alike = beside == codes[counts.argmax()]
                spans = Spans(spans.starts[alike] - left, spans.ends[alike] + right)
        return spans

    def commonest(self, spans: Spans) -> list[tuple[str, str]]:
        """Return what most spans hold, as written and folded: without ragged ends, then with."""
        places = {self.written[start:end]: start for start, end in zip(*spans, strict=True)}
        counts = Counter(self.written[start:end] for start, end in zip(*spans, strict=True))
        text = max(counts, key=counts.__getitem__)
        ragged = places[text], places[text] + len(text)
        choices = dict.fromkeys([tidy(self.folded, *ragged), ragged])
        return [(self.written[start:end], self.folded[start:end]) for start, end in choices]

    def surroundings(self, all_spans: list[Spans]) -> tuple[Ints, list[str], list[str]]:
        """Return the passages around the spans: their rows, their text, and it without the spans.

        Line breaks take a span's place, so that no pair of words reaches across it.
        """
        cuts = merged(Spans(*map(np.concatenate, zip(*all_spans, strict=True))))
        rows = self.rows(cuts)
        firsts = np.maximum(cuts.starts - REACH, self.bounds[rows])
        passages = merged(Spans(firsts, np.minimum(cuts.ends + REACH, self.bounds[rows + 1] - 1)))
        edges = np.column_stack(cuts).ravel().tolist()
        inside = pairwise([*(2 * cuts.starts.searchsorted(passages.starts)).tolist(), len(edges)])
        whole, rest = [], []
        for start, end, (first, last) in zip(*passages, inside, strict=True):
            marks = [start, *edges[first:last], end]
            pieces = zip(marks[::2], marks[1::2], strict=True)
            whole.append(self.written[start:end])
            rest.append("\n\n".join(self.written[left:right] for left, right in pieces))
        return self.rows(passages), whole, rest


def merged(spans: Spans) -> Spans:
    """Return the spans in order, with those that overlap as one."""
    order = spans.starts.argsort()
    starts, ends = spans.starts[order], np.maximum.accumulate(spans.ends[order])
    is_first = np.ones(len(starts), dtype=bool)
    is_first[1:] = starts[1:] >= ends[:-1]
    return Spans(starts[is_first], ends[np.roll(is_first, -1)])


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def from_code_points(codes: Ints) -> str:
    return codes.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


def tidy(text: str, start: int, end: int) -> tuple[int, int]:
    """Drop bullets, spaces and unpaired brackets from the ends, and finish a Latin word."""
    while is_latin(text[start - 1 : start + 1]):
        start -= 1
    while is_latin(text[end - 1 : end + 1]):
        end += 1
    whole = start, end
    closers = {BRACKETS[each] for each in text[start:end] if each in BRACKETS} & {*text[start:end]}
    while start < end and not text[start].isalnum() and BRACKETS.get(text[start]) not in closers:
        start += 1
    while start < end and not text[end - 1].isalnum() and text[end - 1] not in closers:
        end -= 1
    return (start, end) if start < end else whole


def is_latin(text: str) -> bool:
    return text.isascii() and text.isalpha()


def literal(text: str) -> str:
    """A pattern for folded text, in which any number matches and no Latin word is cut."""
    pattern = re.sub(r"[0-9]+", "[0-9]+", re.escape(text))
    if is_latin(text[0]):
        # Looking behind only after the first character keeps the scan fast.
        pattern = f"{text[0]}(?<![a-z].){pattern[1:]}"
    elif text[0] in "0123456789":
        pattern = f"[0-9](?<![0-9].)[0-9]*{pattern.removeprefix('[0-9]+')}"
    return pattern + "(?![a-z])" * is_latin(text[-1])


def term_pattern(words: list[Word]) -> str:
    return " ?".join(
        literal("0" if word.lemma == NUMBER else word.surface or " ") for word in words
    )
