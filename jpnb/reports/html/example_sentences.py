"""Sentences in which a label's documents use a term."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from jpnb._utils.arrays import Ids
from jpnb._utils.labels import Label
from jpnb.counting.pipeline import Item, encode_stream
from jpnb.scoring.state import ModelState
from jpnb.text.mail_text import counted_text
from jpnb.text.offsets import Places

# How much of the corpus is searched, shared evenly among the labels.
MOST_CHARACTERS = 6_000_000
SENTENCE = re.compile(r"[^\n。]{1,300}。?")
CONTEXT_CHARACTERS = 40

Example = tuple[str, str, str]
"""What comes before the term, the term as it was written, and what follows."""


def find_examples(
    state: ModelState, documents: Iterable[Item], wanted: dict[Label, Ids], most: int
) -> dict[tuple[Label, int], list[Example]]:
    """Up to `most` different sentences, from different documents, for each label and term id."""
    analyzer = state.features.analyzer
    lines = list(sentences(documents, wanted.keys()))
    found: dict[tuple[Label, int], dict[int, str]] = defaultdict(dict)
    wanted_sets = {label: set(ids.tolist()) for label, ids in wanted.items()}
    any_wanted = np.concatenate(list(wanted.values()))
    for each in encode_stream([line.content for line in lines], analyzer, state.settings):
        batch, numbers = each.batch, each.ids
        is_wanted = np.isin(batch.terms.ids, any_wanted)
        matrix = batch.matrix.keep(is_wanted)
        ids = batch.terms.ids[is_wanted].take(matrix.columns)
        for row, term_id in zip(matrix.rows.tolist(), ids.tolist(), strict=True):
            document, sentence, label = lines[numbers[row]]
            if term_id in wanted_sets[label] and len(found[label, term_id]) < most:
                found[label, term_id].setdefault(document, str(sentence))

    def excerpt(sentence: str, term_id: int) -> Example:
        places = Places(analyzer, sentence)
        start, end = places.spans[places.of(term_id)[0]]
        before, after = sentence[:start], sentence[end:]
        return (
            "…" * (len(before) > CONTEXT_CHARACTERS) + before[-CONTEXT_CHARACTERS:],
            sentence[start:end],
            after[:CONTEXT_CHARACTERS] + "…" * (len(after) > CONTEXT_CHARACTERS),
        )

    return {key: [excerpt(each, key[1]) for each in by.values()] for key, by in found.items()}


def sentences(documents: Iterable[Item], labels: Iterable[Label]) -> Iterator[Item]:
    """The distinct sentences of each label, with their document's number as the id."""
    # A file can only say "1" for the label 1.
    known = {str(label): label for label in labels}
    seen: set[tuple[Label, str]] = set()
    used: Counter[Label] = Counter()
    allowance = MOST_CHARACTERS / len(known)
    for number, (_, content, name) in enumerate(documents):
        label = known.get(str(name))
        if label is None or used[label] > allowance:
            continue
        for sentence in map(str.strip, SENTENCE.findall(counted_text(content))):
            if sentence and (label, sentence) not in seen and used[label] <= allowance:
                seen.add((label, sentence))
                used[label] += len(sentence)
                yield Item(number, sentence, label)
