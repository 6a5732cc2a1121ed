"""The forms of `k`."""

import re
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real

from fsbench.errors import InputError


@dataclass(frozen=True)
class Size:
    """`text` is `5`, `25%`, `auto`, `free` or `same_as:LABEL`."""

    text: str

    @classmethod
    def parse(cls, value: object) -> "Size":
        if isinstance(value, Real) and not isinstance(value, Integral) and 0 < float(value) < 1:
            value = f"{float(value) * 100:.10g}%"
        text = re.sub(r"\s", "", str(value)).lower()
        if text in ("auto", "free"):
            return cls(text)
        if re.fullmatch(r"[0-9]{1,9}", text) and int(text) > 0:
            return cls(str(int(text)))
        if share := re.fullmatch(r"([0-9]{0,9}[.,]?[0-9]{1,12})%", text):
            percent = float(share[1].replace(",", "."))
            if 0 < percent <= 100:
                return cls(f"{percent:.10g}%")
        raise InputError(
            f"k cannot be {value!r}. Give a count of 1 or more, a share such as 25%, auto or free."
        )

    @property
    def same_as(self) -> str | None:
        return self.text.removeprefix("same_as:") if self.text.startswith("same_as:") else None

    @property
    def is_open(self) -> bool:
        """Whether the selector chooses the size."""
        return self.text in ("auto", "free")

    def exceeds(self, n_features: int) -> bool:
        return self.text.isdigit() and int(self.text) > n_features

    def count(self, n_features: int) -> int | None:
        """How many of `n_features` to keep, or None where `text` alone does not say."""
        if self.is_open or self.same_as:
            return None
        if self.text.endswith("%"):
            return max(round(Fraction(self.text[:-1]) * n_features / 100), 1)
        return min(int(self.text), n_features)


def size_ladder(largest: int, growth: float) -> list[int]:
    """Sizes from 1 to `largest`, each about `growth` times the last."""
    sizes = [1]
    while sizes[-1] < largest:
        sizes.append(min(max(int(sizes[-1] * growth), sizes[-1] + 1), largest))
    return sizes
