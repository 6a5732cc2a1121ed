"""LightGBM's boosted trees."""

import warnings
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.errors import InputError
from fsbench.models.additive import AdditiveScorer
from fsbench.models.base import Model
from fsbench.models.objectives import objective_for
from fsbench.models.split_limits import HiddenSignal, SplitLimits, is_material
from fsbench.models.tree_paths import path_contributions
from fsbench.parameters import AddedLater

BoostedTrees = Annotated[int, Field(ge=1, le=10_000, description="rounds of boosting")]
Leaves = Annotated[int, Field(ge=2, le=4096, description="the most leaves in a tree")]
Bins = Annotated[int, Field(ge=3, le=4096, description="the most bins per numeric column")]

# A wider subset is binned in one piece, which lets LightGBM bundle sparse columns.
_MOST_COLUMNS_JOINED = 200


def load_lightgbm() -> Any:
    try:
        import lightgbm
    except OSError:
        raise InputError(
            "LightGBM cannot load the OpenMP library. Install it with `apt install libgomp1` on Debian or "
            "Ubuntu, `dnf install libgomp` on Fedora or `brew install libomp` on macOS. "
            "`--model linear` (in a study, `models: [linear]`) works without it."
        ) from None
    return lightgbm


@dataclass(frozen=True)
class LightGBM(Model):
    """LightGBM's boosted trees at their usual settings, with missing values and categories as they are.

    It boosts the log loss, the squared error or the Cox loss.
    Where the default minimum row counts would hide a rare flag or a category, they are lowered.
    """

    name = "lightgbm"
    serves, takes_weights, takes_sparse = ANY_TARGET, True, True
    additive = True
    reach = (1000, 50_000)
    caps_leaves: ClassVar[bool] = False

    trees: BoostedTrees = 100
    learning_rate: Annotated[float, Field(gt=0, le=1, description="the share of each tree that counts")] = 0.1
    leaves: Leaves = 31
    leaf_rows: Annotated[int, Field(ge=1, description="the fewest rows in a leaf")] = 20
    category_rows: Annotated[
        int, Field(ge=1, description="the fewest rows on a side of a split by levels")
    ] = 100
    bins: Bins = 255
    adaptive: Annotated[
        bool,
        Field(description="lower leaf_rows and category_rows from their defaults where they hide a signal"),
        AddedLater(True),
    ] = True

    def view(self, fold: Fold) -> Fold:
        return fold.native

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> "BoostingScorer":
        return BoostingScorer(self, train, test, seed)

    def for_search(self, n_rows: int) -> "LightGBM":
        """Fewer and smaller trees on coarser bins, which are several times as quick and overfit less."""
        return _Searching(
            trees=max(self.trees // 2, 1),
            learning_rate=min(1.5 * self.learning_rate, 1),
            leaves=min(self.leaves, max(n_rows // 150, 6)),
            leaf_rows=min(self.leaf_rows, max(n_rows // 10, 2)),
            category_rows=min(self.category_rows, max(n_rows // 10, 2)),
            bins=min(self.bins, 63),
            adaptive=any(self.adaptable),
        )

    def extra_settings(self, n_features: int) -> dict[str, Any]:
        """Further parameters for LightGBM, on a table of `n_features` columns."""
        return {}

    @property
    def adaptable(self) -> tuple[bool, bool]:
        """Whether `leaf_rows` and `category_rows` may be lowered. A value that the user chose is kept."""
        return (
            self.adaptive and self.leaf_rows == LightGBM.leaf_rows,
            self.adaptive and self.category_rows == LightGBM.category_rows,
        )

    def revision_on(self, dataset: Dataset) -> int:
        """Revision 2 where a fit on half of the rows or more may lower a limit or rescale the target."""
        if objective_for(dataset).may_rescale():
            return 2
        limits = SplitLimits(self.leaf_rows, self.category_rows)
        for each in (limits, limits.times(2)):
            hidden = dataset.shared(("hidden signal", each), partial(_hidden_signal, dataset, each))
            if self.lowered_limits(hidden, np.arange(dataset.n_features)) != each:
                return 2
        return 1

    def lowered_limits(self, hidden: HiddenSignal, features: np.ndarray) -> SplitLimits:
        """The limits for a fit on `features`."""
        limits, (leaves_adapt, categories_adapt) = hidden.limits, self.adaptable
        if leaves_adapt and hidden.n_rows < 2 * limits.leaf_rows:  # no split would be possible
            limits = limits._replace(leaf_rows=max(hidden.n_rows // 8, 1))
        elif leaves_adapt and is_material(hidden.in_rare_values[features]):
            # Half, because LightGBM estimates a leaf's rows from its Hessians.
            limits = limits._replace(leaf_rows=max(int(hidden.rare_rows[features].min()) // 2, 1))
        if categories_adapt and is_material(hidden.in_levels[features]):
            limits = limits._replace(category_rows=1, level_rows=1)
        return limits


class SizedLightGBM(LightGBM):
    """LightGBM with limits that fsbench set from the number of rows, and so may lower further."""

    @property
    def adaptable(self) -> tuple[bool, bool]:
        return self.adaptive, self.adaptive


class _Searching(SizedLightGBM):
    """The cheaper LightGBM of a search, whose small leaves need a cap on their values."""

    caps_leaves = True


def _hidden_signal(rows: Dataset, limits: SplitLimits) -> HiddenSignal:
    return HiddenSignal(rows, rows.outcome.responses(), objective_for(rows).first_hessians(), limits)


class BoostingScorer(AdditiveScorer):
    """LightGBM on one split."""

    def __init__(self, model: LightGBM, train: Dataset, test: Dataset, seed: int) -> None:
        super().__init__(train, test)
        self._lightgbm, self._model, self._seed = load_lightgbm(), model, seed
        self._limits = SplitLimits(model.leaf_rows, model.category_rows)
        self._objective = objective_for(train)
        self._offset, self.unit = self._objective.offset, self._objective.unit
        self._binned_columns: dict[tuple[SplitLimits, int], Any] = {}

    def fit(self, features: np.ndarray, limits: SplitLimits | None = None) -> Any:
        """A booster whose columns are `features`. Use `margins_of` for its predictions."""
        limits = limits or self.limits_for(features)
        with warnings.catch_warnings(action="ignore"):
            return self._lightgbm.train(
                self._settings(limits),
                self._binned(features, limits),
                self._model.trees,
                keep_training_booster=True,
            )

    def limits_for(self, features: np.ndarray) -> SplitLimits:
        if not any(self._model.adaptable):
            return self._limits
        return self._model.lowered_limits(self._hidden, features)

    def gains(self, booster: Any) -> np.ndarray:
        """The fall in training loss that each of a booster's columns brought."""
        return self.unit**2 * booster.feature_importance("gain")

    def margins(self, features: np.ndarray) -> np.ndarray:
        return self.margins_of(self.fit(features), by_row(self.test, features))

    def margins_of(self, booster: Any, matrix: Any) -> np.ndarray:
        raw = booster.predict(matrix, raw_score=True, num_threads=1).reshape(matrix.shape[0], -1).T
        return self._offset + self.unit * raw

    def explain(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Contributions along each row's paths through the trees, at a hundredth of the cost of SHAP."""
        margins, contributions = path_contributions(self.fit(features), by_row(self.test, features))
        return self._offset + self.unit * margins, self.unit * contributions

    @cached_property
    def _hidden(self) -> HiddenSignal:
        return _hidden_signal(self.train, self._limits)

    def _settings(self, limits: SplitLimits) -> dict[str, Any]:
        model = self._model
        settings = {
            "learning_rate": model.learning_rate,
            "num_leaves": model.leaves,
            "min_data_in_leaf": limits.leaf_rows,
            "min_data_per_group": limits.category_rows,
            "cat_smooth": limits.level_rows,
            "cat_l2": limits.level_rows,
            "min_data_in_bin": min(limits.level_rows, 3),
            "max_bin": model.bins,
            "seed": self._seed,
            # One thread and one fixed way to build histograms give the same trees in any process.
            "num_threads": 1,
            "force_col_wise": True,
            "deterministic": True,
            "verbosity": -1,
        }
        settings |= self._objective.settings(capped=model.caps_leaves or limits != self._limits)
        return settings | model.extra_settings(self.train.n_features)

    def _binned(self, features: np.ndarray, limits: SplitLimits) -> Any:
        """LightGBM's dataset for a subset, joined from columns that are binned once per split."""
        if len(features) == self.train.n_features or len(features) > _MOST_COLUMNS_JOINED:
            return self._bin(features, limits)
        joined = self._bin(features[:1], limits)
        for j in features[1:].tolist():
            if (limits, j) not in self._binned_columns:
                self._binned_columns[limits, j] = self._bin(np.array([j]), limits)
            joined.add_features_from(self._binned_columns[limits, j])
        return joined

    def _bin(self, features: np.ndarray, limits: SplitLimits) -> Any:
        return self._lightgbm.Dataset(
            by_row(self.train, features),
            self._objective.labels,
            weight=self.train.weights,
            feature_name=[f"f{j}" for j in features],
            categorical_feature=np.flatnonzero(self.train.n_levels[features]).tolist(),
            params={key: value for key, value in self._settings(limits).items() if not callable(value)},
        ).construct()


def by_row(rows: Dataset, features: np.ndarray) -> Any:
    """The matrix (rows, features), in a form that LightGBM takes without a copy."""
    if rows.is_sparse:
        from scipy.sparse import csr_matrix

        return csr_matrix(rows.columns[features].T)
    return np.ascontiguousarray(rows.columns[features].T)
