"""Work that is put off until something needs its result."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

Value = TypeVar("Value")


class DeferredDict(Mapping[str, Value]):
    """A dict that is made when it is first read.

    >>> DeferredDict(lambda: {"answer": 42})["answer"]
    42
    """

    def __init__(self, make: Callable[[], dict[str, Value]]) -> None:
        self._make = make
        self._result: dict[str, Value] | None = None

    @property
    def _made(self) -> dict[str, Value]:
        # Not a cached_property, whose one lock in Python 3.11 would make threads take turns.
        if self._result is None:
            self._result = self._make()
        return self._result

    def __getitem__(self, key: str) -> Value:
        return self._made[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (self._made,)
