"""The selectors that analysts use around boosted trees. All treat a categorical column as one feature."""

from fsbench.selectors.base import BaseSelector
from fsbench.selectors.boosted import boruta, importances, rfecv

BOOSTED: tuple[type[BaseSelector], ...] = (
    importances.Gain,
    importances.Permutation,
    importances.Shap,
    rfecv.RFECV,
    boruta.Boruta,
)
