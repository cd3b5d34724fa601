"""Short names for documents and files, which still tell their sources apart."""

import re
from collections import Counter
from collections.abc import Iterable


def short_names(paths: Iterable[int | str], folders: int = 1) -> dict[int | str, str]:
    """Return each path with only its last folders: `folders`, or as many more as are needed.

    The end of a path finds the file, and does not tell colleagues where you keep it.

    >>> list(short_names(["/home/me/a/new/1", "/home/me/b/new/2", "/home/me/ham/3", 4]).values())
    ['a/new/1', 'b/new/2', 'ham/3', '4']
    """
    parts = {path: tuple(re.split(r"[/\\]", str(path))) for path in paths}
    # With no folder shown, it is the files themselves that must differ.
    sources = {each[:-1] if folders else each for each in parts.values()}
    endings = Counter(source[-count:] for source in sources for count in range(1, len(source) + 1))
    lengths = {
        source: next(
            (n for n in range(max(folders, 1), len(source)) if endings[source[-n:]] == 1),
            len(source),
        )
        for source in sources
    }
    return {
        path: "/".join(each[-lengths[each[:-1]] - 1 :] if folders else each[-lengths[each] :])
        for path, each in parts.items()
    }
