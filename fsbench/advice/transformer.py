"""`fsbench.Selector`: the choice that `select` makes, as a step of a scikit-learn Pipeline."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from fsbench.advice.advise import recommend
from fsbench.advice.request import request_from_python
from fsbench.errors import InputError
from fsbench.selectors.transformer import SupportTransformer

_Names = str | Iterable[str] | None


class Selector(SupportTransformer):
    """Keep the columns that `fsbench.select` recommends, as a scikit-learn transformer.

    It has the options and defaults of `select` and keeps the same columns, but skips the work that only
    explains the choice. Inside a Pipeline that is cross-validated, it selects anew on each training set.
    Text columns and missing values need no preparation.

    Parameters
    ----------
    k : int, float, str or a list of them, optional
        Exactly how many columns to keep, as a count or a share. Of a list of sizes, the best is kept. By
        default the size is the smallest whose loss is too small to matter.
    within : float, optional
        Keep the smallest subset whose score is within this distance of the best score.
    fdr : float, optional
        Keep every column that is related to the target, at this estimated false discovery rate.
    method : str or selector, default "auto"
        The method of selection.
    param : dict, optional
        The method's parameters.
    model : str or estimator, optional
        The model that the columns are for. The default is ``"lightgbm"``, or ``"linear"`` on few rows.
    model_param : dict, optional
        The model's parameters.
    metric : str or callable, optional
        The score that decides the size. The default suits the target.
    cv : int, splitter or list of (train, test) pairs, optional
        The splits of the rows that `fit` is given.
    always_keep : str or list of str, optional
        Columns that every subset has, on top of `k`. The columns of an array are called x0, x1 and so on.
    max_k : int, optional
        Keep at most this many columns.
    max_correlation : float, optional
        Keep no two columns whose association is above this.
    column_groups : dict, optional
        Columns that are kept or dropped together and count as one, such as ``{"bureau": ["bureau_*"]}``.
    task : str, optional
        ``"classification"``, ``"regression"`` or ``"survival"``. By default the target's values decide.
    positive : str or number, optional
        The class to tell from all the others. With `event`, the value that means the event.
    event, group, time, weight, fold_column : str, optional
        Columns of X that have these roles, as in `select`. They are never kept.
    drop : str or list of str, optional
        Columns that are never kept.
    categorical : str or list of str, optional
        Columns whose numbers are only labels.
    missing : str or list of str, optional
        Further cell texts that mean a missing value while selecting. `transform` leaves them as they are.
    max_rows : int, optional
        Select on a fixed sample of this many rows. By default only very long tables are sampled.
    seed : int, default 0
        The seed of every random choice.
    jobs : int, optional
        How many worker processes to use. The default is all cores, unless the table is small.

    Attributes
    ----------
    features_ : list of str
        The kept columns, in the order of `Advice.features`. `transform` keeps the order of X.
    support_ : ndarray of bool
        For each column of X, whether it is kept.

    Examples
    --------
    >>> import fsbench
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn.pipeline import make_pipeline
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> pipeline = make_pipeline(fsbench.Selector(k=4, model="linear"), Ridge()).fit(X, y)
    >>> len(pipeline[0].features_)
    4
    """

    # With metadata routing on, groups arrive unasked, and weights after `set_fit_request`.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True, "sample_weight": False}

    def __init__(
        self,
        k: int | float | str | Sequence[int | float | str] | None = None,
        *,
        within: float | None = None,
        fdr: float | None = None,
        method: Any = None,
        param: Mapping[str, Any] | None = None,
        model: Any = None,
        model_param: Mapping[str, Any] | None = None,
        metric: Any = None,
        cv: Any = None,
        always_keep: _Names = None,
        max_k: int | None = None,
        max_correlation: float | None = None,
        column_groups: Mapping[str, str | Iterable[str]] | None = None,
        task: Literal["classification", "regression", "survival"] | None = None,
        positive: Any = None,
        event: str | None = None,
        group: str | None = None,
        time: str | None = None,
        weight: str | None = None,
        fold_column: str | None = None,
        drop: _Names = None,
        categorical: _Names = None,
        missing: _Names = None,
        max_rows: int | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        options = dict(locals())
        del options["self"]
        for name, value in options.items():
            setattr(self, name, value)  # scikit-learn wants each stored as given, and checked in `fit`

    def fit(self, X: Any, y: Any, groups: Any = None, **per_row: Any) -> Self:
        """Choose the columns.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            The candidate columns.
        y : array
            The target. For survival it is the follow-up time, or scikit-survival's structured array.
        groups : array, optional
            A label per row. Rows that share a label stay on one side of every split.
        **per_row
            `sample_weight`, a weight per row for fitting and for the metric.

        Returns
        -------
        Selector
            This object, fitted.
        """
        # Weights are not in the signature, from which scikit-learn would conclude that a weight of 2 gives
        # the same folds, and so the same columns, as a repeated row.
        weights = per_row.pop("sample_weight", None)
        if per_row:
            raise TypeError(f"fit() got an unexpected keyword argument '{next(iter(per_row))}'")
        X, options = self._validated(X, y), self.get_params(deep=False)
        for role, values, keyword in (("group", groups, "groups"), ("weight", weights, "sample_weight")):
            if values is not None and options[role] is not None:
                raise InputError(f"Give either `{role}=` or `{keyword}` in fit, not both.")
            options[role] = options[role] if values is None else values
        if isinstance(X, pd.DataFrame):
            # `select` counts a named index among the columns, which would shift the positions.
            X = X.rename_axis(index=[None] * X.index.nlevels)
        self.features_, positions = recommend(request_from_python(X, y, **options))
        self.support_ = np.isin(np.arange(X.shape[1]), positions)
        return self
