"""The selectors that analysts use around boosted trees. A nominal column is one feature to all of them."""

from fsbench.selectors.base import BaseSelector
from fsbench.selectors.boosted import boruta, importances, rfecv

BOOSTED: tuple[type[BaseSelector], ...] = (
    importances.Gain,
    importances.Permutation,
    importances.Shap,
    rfecv.RFECV,
    boruta.Boruta,
)
