"""A batch of documents as a sparse matrix of terms: the unit of work for worker processes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from jpnb._utils.arrays import Ids, Ints, Matrix, group, group_numbers
from jpnb.errors import LimitError
from jpnb.text.analyzer import Analyzer, Occurrences, Stream
from jpnb.text.mail_text import Content, counted_text
from jpnb.text.terms import NO_WORD, Terms, best_of_groups

# Any dictionary form is a better spelling than any stem: 思う rather than the commoner 思っ.
UNINFLECTED_MERIT = 1 << 12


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

    def __len__(self) -> int:
        return len(self.matrix)

    def take(self, rows: Ints) -> Self:
        """These documents, with just the terms that they hold."""
        matrix = self.matrix.take(rows)
        used = matrix.used_columns(len(self.terms))
        terms = self.terms.take(used.nonzero()[0])
        return type(self)(terms, matrix.keep(used), self.fingerprints.take(rows), {}, self.analyzer)

    @classmethod
    def concatenate(cls, batches: list[Self]) -> Self:
        terms, places = Terms.union([batch.terms for batch in batches])
        matrices = [batch.matrix.renumber(to) for batch, to in zip(batches, places, strict=True)]
        fingerprints = np.concatenate([batch.fingerprints for batch in batches])
        return cls(terms, Matrix.stack(matrices), fingerprints)


def encode(analyzer: Analyzer, contents: Sequence[Content], to_count: bool = True) -> Batch:
    """Tokenize documents. Scoring needs no spellings or fingerprints; counting does."""
    texts, refusals = [], {}
    for row, content in enumerate(contents):
        try:
            texts.append(counted_text(content))
        except LimitError as error:
            texts.append("")
            refusals[row] = str(error)
    stream = analyzer.stream(texts)
    found = analyzer.occurrences(stream)
    order, starts = group(found.ids)
    ids, columns = found.ids.take(order.take(starts)), group_numbers(order, starts)
    matrix = Matrix.tally(found.rows, columns, len(texts))
    if not to_count:
        return Batch(Terms.unnamed(ids), matrix, ids[:0], refusals)
    fingerprints = fingerprint(map(analyzer.canonical, texts))
    return Batch(spell_terms(ids, columns, found, stream), matrix, fingerprints, refusals)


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


def fingerprint(texts: Iterable[str]) -> Ids:
    from hashlib import sha256

    encoded = (text.encode("utf-8", "surrogatepass") for text in texts)
    return np.frombuffer(b"".join(sha256(each).digest()[:8] for each in encoded), dtype="<u8")
