"""The half of a scikit-learn selector that applies a selection once it is made."""

import warnings
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from fsbench.data.formats.in_memory import as_frame


class SupportTransformer(SelectorMixin, BaseEstimator):
    """A subclass's `fit` calls `_validated`, and sets `support_` to a mask of the kept columns."""

    support_: np.ndarray

    def _validated(self, X: Any, y: Any) -> Any:
        """X as a pandas frame, or else as numbers. Records its width and names."""
        frame = as_frame(X)
        if frame is None or not frame.size:
            X = check_array(X, accept_sparse=["csr", "csc"], dtype=np.float64, ensure_all_finite="allow-nan")
        else:
            X = frame
        validate_data(self, X, y, skip_check_array=True)
        return X

    def transform(self, X: Any) -> Any:
        """The kept columns. What the others hold has no effect on them."""
        kept, frame = self.get_support(indices=True), as_frame(X)
        if not len(kept):
            warnings.warn("No features were selected.", stacklevel=3)
        if frame is None:
            X = validate_data(self, X, dtype=None, accept_sparse="csr", ensure_all_finite=False, reset=False)
            return X[:, kept]
        validate_data(self, frame, skip_check_array=True, reset=False)
        output = getattr(self, "_sklearn_output_config", {}).get(
            "transform", get_config()["transform_output"]
        )
        if output == "polars" and frame is not X:
            return X[:, kept.tolist()]
        frame = frame.iloc[:, kept]
        if output != "default":
            return frame
        if len(kept) and all(dtype.kind in "iufb" for dtype in frame.dtypes):
            return check_array(frame, dtype=None, accept_sparse="csr", ensure_all_finite=False)
        return frame.to_numpy()

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
