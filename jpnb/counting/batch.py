"""A batch of documents as a sparse matrix of terms: the unit of work for worker processes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from jpnb._utils.arrays import Ids, Ints, Matrix, bounds_of, factorize
from jpnb._utils.deferred import DeferredDict
from jpnb.counting.context import Facts, facts_of, identity_of, passages_of
from jpnb.errors import LimitError
from jpnb.text.analyzer import Analyzer, Occurrences, Stream
from jpnb.text.mail_text import Content, Reading, read_content
from jpnb.text.terms import NO_WORD, Terms, best_of_groups

# Any dictionary form is a better spelling than any stem: 思う rather than the commoner 思っ.
UNINFLECTED_MERIT = 1 << 12


class Record(NamedTuple):
    """A table's row: its text, and the values of the model's feature columns."""

    content: Content
    values: list[str]


class Context(NamedTuple):
    """What the groups of `jpnb.evidence` get of a document."""

    facts: Facts
    passages: Mapping[str, tuple[Ids, Ints]]
    """For each passage by name, its terms and how often it has each."""
    unmarked: int | None = None
    """For a message that its identity marks as forged, the fingerprint without that mark."""


NO_CONTEXT = Context({}, {})


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """Tokenized documents. Row r of `matrix` says how often document r has each of `terms`."""

    terms: Terms
    matrix: Matrix
    fingerprints: Ids
    refusals: dict[int, str] = field(default_factory=dict)
    """The rows that are empty because their document is past a limit, and why."""
    analyzer: Analyzer | None = None
    """What made a batch that is handed to a user, who may bring it to another classifier."""
    contexts: list[Context] = field(default_factory=list)
    """One for each row, or none at all if no row has any."""

    def __len__(self) -> int:
        return len(self.matrix)

    @property
    def facts(self) -> list[Facts]:
        return [context.facts for context in self.contexts or [NO_CONTEXT] * len(self)]

    def take(self, rows: Ints) -> Self:
        """Return these documents, with just the terms that they hold."""
        matrix = self.matrix.take(rows)
        used = matrix.used_columns(len(self.terms))
        return type(self)(
            self.terms.take(used.nonzero()[0]),
            matrix.keep(used),
            self.fingerprints.take(rows),
            analyzer=self.analyzer,
            contexts=[self.contexts[row] for row in rows.tolist()] if self.contexts else [],
        )

    def over(self, terms: Terms) -> Self:
        """Return the same documents with a column for each of `terms`, which must hold theirs."""
        if terms.ids is self.terms.ids:
            return replace(self, terms=terms)
        matrix = self.matrix.renumber(terms.ids.searchsorted(self.terms.ids))
        return replace(self, terms=terms, matrix=matrix)

    @classmethod
    def empty(cls) -> Self:
        nothing = np.empty(0, dtype=np.int64)
        ids = nothing.astype(np.uint64)
        return cls(Terms.unnamed(ids), Matrix.tally(nothing, nothing, 0), ids)

    @classmethod
    def concatenate(cls, batches: list[Self]) -> Self:
        terms, places = Terms.union([batch.terms for batch in batches])
        matrices = [batch.matrix.renumber(to) for batch, to in zip(batches, places, strict=True)]
        fingerprints = np.concatenate([batch.fingerprints for batch in batches])
        contexts = []
        if any(batch.contexts for batch in batches):
            contexts = [each for b in batches for each in b.contexts or [NO_CONTEXT] * len(b)]
        return cls(terms, Matrix.stack(matrices), fingerprints, contexts=contexts)

    @classmethod
    def of_passages(cls, passages: list[tuple[Ids, Ints]]) -> Self:
        ids, values = map(np.concatenate, zip(*passages, strict=True))
        distinct, columns = factorize(ids)
        bounds = bounds_of(np.array([len(each) for each, _ in passages]))
        return cls(Terms.unnamed(distinct), Matrix(bounds, columns, values), ids[:0])


def encode(
    analyzer: Analyzer,
    contents: Sequence["Content | Record"],
    to_count: bool = True,
    to_score: bool = True,
) -> Batch:
    """Tokenize documents. Counting needs spellings and fingerprints, and scoring passages."""
    readings, texts, refusals = [], [], {}
    for row, given in enumerate(contents):
        try:
            reading = read_content(given.content if isinstance(given, Record) else given)
            texts.append(analyzer.prepare(reading.text))
        except LimitError as error:
            reading, refusals[row] = read_content(""), str(error)
            texts.append("")
        readings.append(reading)
    terms, matrix = find_terms(analyzer, texts, spelled=to_count)
    facts = list(map(facts_of, readings))
    identities = [analyzer.canonical(identity_of(each)) for each in readings] if to_count else []
    for row, given in enumerate(contents):
        if isinstance(given, Record):
            facts[row] = facts[row] | {"columns": given.values}
            if to_count:
                identities[row] = "\0".join([identities[row], *given.values])
    contexts = []
    if any(facts):
        passages = passages_for(analyzer, readings) if to_score else [{}] * len(readings)
        unmarked = (unmarked_fingerprint(analyzer, each) if to_count else None for each in readings)
        contexts = list(map(Context, facts, passages, unmarked))
    return Batch(terms, matrix, fingerprint(identities), refusals, contexts=contexts)


def unmarked_fingerprint(analyzer: Analyzer, reading: Reading) -> int | None:
    if identity_of(reading) == reading.identity:
        return None
    return int(fingerprint([analyzer.canonical(reading.identity)])[0])


def find_terms(analyzer: Analyzer, texts: list[str], *, spelled: bool) -> tuple[Terms, Matrix]:
    """Return the terms of texts that are cleaned up, and how often each text has each."""
    stream = analyzer.stream_prepared(texts)
    found = analyzer.occurrences(stream)
    ids, columns = factorize(found.ids)
    terms = spell_terms(ids, columns, found, stream) if spelled else Terms.unnamed(ids)
    return terms, Matrix.tally(found.rows, columns, len(texts))


def prepared(analyzer: Analyzer, passage: str) -> str:
    """A passage that is past the limit gives no evidence, but its document is still read."""
    try:
        return analyzer.prepare(passage)
    except LimitError:
        return ""


def passages_for(
    analyzer: Analyzer, readings: list[Reading]
) -> Sequence[Mapping[str, tuple[Ids, Ints]]]:
    """One message often gets its verdict without its passages. Among many, some need them."""
    if len(readings) == 1:
        return [DeferredDict(lambda: encode_passages(analyzer, readings)[0])]
    return encode_passages(analyzer, readings)


def encode_passages(
    analyzer: Analyzer, readings: list[Reading]
) -> list[dict[str, tuple[Ids, Ints]]]:
    documents = list(map(passages_of, readings))
    texts = [prepared(analyzer, text) for passages in documents for text in passages.values()]
    if not texts:
        return [{}] * len(documents)
    terms, matrix = find_terms(analyzer, texts, spelled=False)
    ids = terms.ids.take(matrix.columns)
    rows = ((ids[start:end], matrix.values[start:end]) for start, end in pairwise(matrix.bounds))
    return [{name: next(rows) for name in passages} for passages in documents]


def spell_terms(ids: Ids, columns: Ints, found: Occurrences, stream: Stream) -> Terms:
    """Give each term the spelling of its occurrence with the commonest written forms."""
    lexicon, numbers = stream.lexicon, stream.numbers
    form_merit = np.minimum(np.bincount(numbers, minlength=len(lexicon.packed)), UNINFLECTED_MERIT)
    form_merit += UNINFLECTED_MERIT * np.array(lexicon.uninflected, dtype=np.int64)
    # A run of characters has no words, so whichever the clipped places give is masked below.
    first = numbers.take(found.starts, mode="clip")
    last = numbers.take(found.starts + (found.lengths == 2), mode="clip")
    merit = (form_merit.take(first) + form_merit.take(last)) * (found.lengths > 0)
    best = best_of_groups(merit, columns, len(ids))
    lengths = found.lengths.take(best)
    return Terms.spelled(
        ids,
        np.where(lengths > 0, first.take(best), NO_WORD),
        np.where(lengths == 2, last.take(best), NO_WORD),
        merit.take(best).astype(np.int16),
        lexicon.packed,
    )


def fingerprint(texts: list[str]) -> Ids:
    if not texts:  # Scoring needs none, and hashlib takes milliseconds to import.
        return np.empty(0, dtype=np.uint64)
    from hashlib import sha256

    encoded = (text.encode("utf-8", "surrogatepass") for text in texts)
    return np.frombuffer(b"".join(sha256(each).digest()[:8] for each in encoded), dtype="<u8")
