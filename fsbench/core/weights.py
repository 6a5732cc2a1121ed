"""Row weights without their unit."""

import numpy as np

# Beyond this mean, a tiny weight is likelier to mean "nearly ignore this row" than "one observation".
_LARGEST_MEAN_COUNT = 100
_TOLERANCE = 1e-6


def without_unit(weights: np.ndarray) -> np.ndarray:
    """The same values for `weights` and for any positive multiple of them.

    Penalties and tests depend on the total weight, which must therefore be a number of observations.
    Whole multiples of the smallest weight are frequency weights, and become counts of repeated rows.
    Any others (shares, sampling weights, exposures) are relative, and are scaled to a mean of 1.
    """
    if weights.mean() <= _LARGEST_MEAN_COUNT * weights.min():
        multiples = weights / weights.min()
        if np.allclose(multiples, multiples.round(), rtol=_TOLERANCE, atol=0):
            return multiples.round()
    # Weights that already average 1 stay as they are to the last digit, and so does the table's checksum.
    return weights if abs(weights.mean() - 1) <= _TOLERANCE else weights / weights.mean()


def effective_rows(weights: np.ndarray) -> float:
    """Kish's effective sample size: the number of equally weighted rows whose mean would be as precise."""
    return float(weights.sum() ** 2 / (weights @ weights))


def are_counts(weights: np.ndarray) -> bool:
    """Whether weights that went through `without_unit` count repeated rows."""
    return bool((weights == weights.round()).all())
