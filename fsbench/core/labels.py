"""Class labels and nominal levels, which fsbench holds as text, in the types that users' code expects."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np


def typed_labels(names: Sequence[str]) -> np.ndarray:
    """Booleans or numbers if all the names are such and stay distinct, and otherwise the text itself."""
    if set(names) <= {"False", "True"}:
        return np.array([name == "True" for name in names])
    for kind in (np.int64, np.float64):
        with suppress(ValueError, OverflowError):
            numbers = np.array(names).astype(kind)
            if np.isfinite(numbers).all() and len(np.unique(numbers)) == len(names):
                return numbers
    return np.array(names, object)
