"""The kinds of target. Code elsewhere asks a `Target` for behaviour, instead of asking which kind it is."""

from fsbench.core.targets.base import Target
from fsbench.core.targets.classes import ClassTarget
from fsbench.core.targets.numeric import NumericTarget
from fsbench.core.targets.survival import SurvivalTarget

TARGETS: dict[str, type[Target]] = {kind.task: kind for kind in (ClassTarget, NumericTarget, SurvivalTarget)}
