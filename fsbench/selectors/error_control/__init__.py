"""Selectors that bound the share of false findings."""

from fsbench.selectors.base import BaseSelector
from fsbench.selectors.error_control.ipss import IPSS

ERROR_CONTROL: tuple[type[BaseSelector], ...] = (IPSS,)
