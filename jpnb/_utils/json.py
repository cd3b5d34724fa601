"""Python and NumPy values as the types that strict JSON has."""

import math
from collections.abc import Mapping
from typing import Any


def jsonable(value: Any) -> Any:
    """Return `value` with Python's types for NumPy's, texts for keys, and None for NaN.

    >>> jsonable({1: (0.5, math.nan)})
    {'1': [0.5, None]}
    """
    if isinstance(value, Mapping):
        return {str(key): jsonable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(jsonable, value))
    if hasattr(value, "tolist"):
        is_exact = getattr(getattr(value, "dtype", None), "kind", None) in ("b", "i", "u")
        return value.tolist() if is_exact else jsonable(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
