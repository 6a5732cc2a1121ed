"""The answer of `select`, as an object."""

import html
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsbench.advice.findings import Findings
from fsbench.advice.render.json_output import as_json
from fsbench.advice.render.terminal import terminal_text
from fsbench.errors import InputError
from fsbench.names import match_name, quoted
from fsbench.outputs import Files, write_files


@dataclass(frozen=True, eq=False, repr=False)
class Advice:
    """Which columns to keep. Print it, or leave it as a notebook cell's last line."""

    record: Findings
    predictions: pd.DataFrame  # for each row tested, by a model that had not seen it
    _positions: list[int]  # of the features, among the source's columns

    @cached_property
    def findings(self) -> dict[str, Any]:
        """All that `fsbench select --json` prints."""
        return as_json(self.record)

    @property
    def features(self) -> list[str]:
        return list(self.findings["features"])

    @property
    def estimate(self) -> float | None:
        """The score to expect on new rows, in `metric`: by default accuracy, or R² for a quantity."""
        return self.findings["estimate"]

    @property
    def verdict(self) -> str:
        return self.findings["verdict"]

    @property
    def curve(self) -> pd.DataFrame:
        """A row per size: `size`, `estimate`, `interval` and `features`."""
        return pd.DataFrame(self.findings["curve"], columns=["size", "estimate", "interval", "features"])

    @property
    def columns(self) -> pd.DataFrame:
        """A row per kept column, with its `name`, `worth` and `substitutes`, and with `fdr` its `q`."""
        records = self.findings["columns"]
        return pd.DataFrame(records, columns=None if records else ["name", "worth", "substitutes", "q"])

    @property
    def dropped(self) -> pd.DataFrame:
        """A row per dropped column, with its `name`, the `reason`, and what it is redundant `with`."""
        records = self.findings["dropped"]
        return pd.DataFrame(records, columns=None if records else ["name", "reason", "with"])

    def transform(self, frame: Any) -> Any:
        """The kept columns of a frame, by name; or of an array, by position."""
        if not hasattr(frame, "columns"):
            return (frame.tocsr() if hasattr(frame, "tocsr") else np.asarray(frame))[:, self._positions]
        labels = {str(label).strip(): label for label in frame.columns}
        names = {feature: match_name(feature, labels) for feature in self.features}
        if lacking := [feature for feature, name in names.items() if name is None]:
            raise InputError(f"The table lacks the kept column(s) {quoted(lacking)}.")
        return frame[[labels[name] for name in names.values() if name is not None]]

    def to_html(self, path: str | Path) -> None:
        """Write the page. A file that fsbench did not write is never replaced."""
        write_files(Path(path).parent, {Path(path).name: self._page({})})

    def to_json(self) -> str:
        return json.dumps(self.findings, indent=2, ensure_ascii=False)

    def __repr__(self) -> str:
        return terminal_text(self.record)

    def _repr_html_(self) -> str:
        # A frame of its own keeps the page's styles and scripts away from the notebook's.
        style, page = "width: 100%; height: 700px; border: 0", html.escape(self._page({}))
        return f'<iframe title="Columns to keep" style="{style}" srcdoc="{page}"></iframe>'

    def _page(self, files: Files) -> str:
        from fsbench.advice.render.page import answer_page

        confusion = pd.DataFrame()
        if isinstance(self.predictions["true"].dtype, pd.CategoricalDtype):
            confusion = pd.crosstab(self.predictions["true"], self.predictions["predicted"], dropna=False)
        return answer_page(self.record, confusion, files)
