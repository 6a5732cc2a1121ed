"""LightGBM's boosted trees."""

import re
import warnings
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.errors import InputError
from fsbench.kernels.tree_attribution import add_path_credit
from fsbench.models.additive import AdditiveScorer
from fsbench.models.base import Model

BoostedTrees = Annotated[int, Field(ge=1, le=10_000, description="rounds of boosting")]
Leaves = Annotated[int, Field(ge=2, le=4096, description="the most leaves in a tree")]
Bins = Annotated[int, Field(ge=3, le=4096, description="the most bins per numeric column")]

# A wider subset is binned in one piece, which lets LightGBM bundle sparse columns.
_MOST_COLUMNS_JOINED = 200
_TREE_FIELDS = ("left_child", "right_child", "split_feature", "leaf_value", "leaf_count")


def load_lightgbm() -> Any:
    try:
        import lightgbm
    except OSError:
        raise InputError(
            "LightGBM cannot load its OpenMP library. Install it: `apt install libgomp1` on Debian, "
            "`dnf install libgomp` on Fedora, `brew install libomp` on macOS."
        ) from None
    return lightgbm


@dataclass(frozen=True)
class LightGBM(Model):
    """LightGBM's boosted trees at their usual settings. It sees gaps and categories as they are."""

    name = "lightgbm"
    serves, takes_weights, takes_sparse = ANY_TARGET, True, True
    additive = True
    reach = (1000, 50_000)
    largest_step: ClassVar[float] = 0  # no limit

    trees: BoostedTrees = 100
    learning_rate: Annotated[float, Field(gt=0, le=1, description="the share of each tree that counts")] = 0.1
    leaves: Leaves = 31
    leaf_rows: Annotated[int, Field(ge=1, description="the fewest rows in a leaf")] = 20
    category_rows: Annotated[
        int, Field(ge=1, description="the fewest rows on a side of a split by levels")
    ] = 100
    bins: Bins = 255

    def view(self, fold: Fold) -> Fold:
        return fold.native

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> "BoostingScorer":
        return BoostingScorer(self, train, test, seed)

    def for_search(self, n_rows: int) -> "LightGBM":
        """Fewer and smaller trees on coarser bins: several times as quick, and less taken in by noise."""
        return _Searching(
            trees=max(self.trees // 2, 1),
            learning_rate=min(1.5 * self.learning_rate, 1),
            leaves=min(self.leaves, max(n_rows // 150, 6)),
            leaf_rows=min(self.leaf_rows, max(n_rows // 10, 2)),
            category_rows=min(self.category_rows, max(n_rows // 10, 2)),
            bins=min(self.bins, 63),
        )


class _Searching(LightGBM):
    # Of a leaf, in log-odds. Without it a rare class makes boosting diverge at this learning rate.
    largest_step = 10


class BoostingScorer(AdditiveScorer):
    def __init__(self, model: LightGBM, train: Dataset, test: Dataset, seed: int) -> None:
        super().__init__(train, test)
        self._lightgbm, self._trees = load_lightgbm(), model.trees
        self._binned_columns: dict[int, Any] = {}
        self._settings: dict[str, Any] = {
            "objective": "binary" if train.classes else "regression",
            "learning_rate": model.learning_rate,
            "num_leaves": model.leaves,
            "min_data_in_leaf": model.leaf_rows,
            "min_data_per_group": model.category_rows,
            "max_bin": model.bins,
            "max_delta_step": model.largest_step if train.classes else 0,
            "seed": seed,
            # One thread and one fixed way to build histograms give the same trees in any process.
            "num_threads": 1,
            "force_col_wise": True,
            "deterministic": True,
            "verbosity": -1,
        }
        if len(self.present) > 2:
            self._settings |= {"objective": "multiclass", "num_class": len(self.present)}

    def fit(self, features: np.ndarray) -> Any:
        """A booster whose columns are `features`."""
        with warnings.catch_warnings(action="ignore"):
            return self._lightgbm.train(
                self._settings, self._binned(features), self._trees, keep_training_booster=True
            )

    def margins(self, features: np.ndarray) -> np.ndarray:
        return self.margins_of(self.fit(features), by_row(self.test, features))

    def margins_of(self, booster: Any, matrix: Any) -> np.ndarray:
        return booster.predict(matrix, raw_score=True, num_threads=1).reshape(matrix.shape[0], -1).T

    def explain(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By each row's paths through the trees, which costs a hundredth of SHAP values."""
        booster, matrix = self.fit(features), by_row(self.test, features)
        margins, text = self.margins_of(booster, matrix), booster.model_to_string()
        leaves = booster.predict(matrix, pred_leaf=True, num_threads=1).reshape(self.test.n_rows, -1).T.copy()
        credit = np.zeros((len(margins), len(features), self.test.n_rows))
        fields = (re.findall(f"\n{name}=(.*)", text) for name in _TREE_FIELDS)
        for tree, (left, right, splits, values, counts) in enumerate(zip(*fields, strict=True)):
            if splits:
                nodes = np.array([left.split(), right.split(), splits.split()], np.int64)
                ends = np.array([values.split(), counts.split()], float)
                weights = np.maximum(ends[1], 1)  # counts are estimated from Hessians, and can round to 0
                add_path_credit(
                    nodes[:2], nodes[2], ends[0], weights, leaves[tree], credit[tree % len(credit)]
                )
        return margins, credit.swapaxes(0, 1)

    def _binned(self, features: np.ndarray) -> Any:
        """Each column is binned once for all the subsets of this split, and they are joined from those."""
        if len(features) == self.train.n_features or len(features) > _MOST_COLUMNS_JOINED:
            return self._bin(features)
        joined = self._bin(features[:1])
        for j in features[1:].tolist():
            if j not in self._binned_columns:
                self._binned_columns[j] = self._bin(np.array([j]))
            joined.add_features_from(self._binned_columns[j])
        return joined

    def _bin(self, features: np.ndarray) -> Any:
        return self._lightgbm.Dataset(
            by_row(self.train, features),
            self.labels,
            weight=self.train.weights,
            feature_name=[f"f{j}" for j in features],
            categorical_feature=np.flatnonzero(self.train.n_levels[features]).tolist(),
            params=self._settings,
        ).construct()


def by_row(rows: Dataset, features: np.ndarray) -> Any:
    """(rows, features), in a form that LightGBM takes as it is."""
    if rows.is_sparse:
        from scipy.sparse import csr_matrix

        return csr_matrix(rows.columns[features].T)
    return np.ascontiguousarray(rows.columns[features].T)
