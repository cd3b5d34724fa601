"""Choosing the rows most worth labelling next."""

import heapq
from collections import defaultdict
from itertools import chain, zip_longest
from typing import Any

MARKED_ROWS = 50


class ReviewQueue:
    """Keeps the closest calls among each label's rows, with no text twice."""

    def __init__(self) -> None:
        self._closest: dict[Any, list[tuple[float, int, str]]] = defaultdict(list)

    def offer(self, row: int, text: str, label: Any, margin: float) -> None:
        heap, entry = self._closest[label], (-margin, -row, text)
        is_full = len(heap) == MARKED_ROWS
        if (not is_full or entry > heap[0]) and all(text != each[2] for each in heap):
            (heapq.heapreplace if is_full else heapq.heappush)(heap, entry)

    def ranks(self) -> dict[int, int]:
        """Number the chosen rows from 1. The labels take turns, so that each gets some."""
        turns = zip_longest(*(sorted(heap, reverse=True) for heap in self._closest.values()))
        order = chain.from_iterable(sorted(filter(None, turn), reverse=True) for turn in turns)
        return {
            -row: rank for rank, (_, row, _) in zip(range(1, MARKED_ROWS + 1), order, strict=False)
        }
