"""Regular expressions that are compiled when they are first used.

A mail filter starts once for each message, and one message needs few of our patterns.
"""

import re
from typing import Any, AnyStr, cast


class _LazyPattern:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        # Python asks only for what is missing, so each method is looked up here just once.
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return what acts as `re.compile(pattern, flags)`. Use its methods, not `re`'s functions.

    >>> lazy_pattern("[a-z]+", re.IGNORECASE).findall("Re: FYI")
    ['Re', 'FYI']
    """
    return cast("re.Pattern[AnyStr]", _LazyPattern(pattern, flags))
