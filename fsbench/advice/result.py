"""The answer of `select`, as an object."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from fsbench.advice.deployment.columns import kept_columns
from fsbench.advice.findings import Findings
from fsbench.advice.render.json_output import as_json
from fsbench.advice.render.terminal import terminal_text
from fsbench.data.spec import ReadOptions
from fsbench.outputs import Files, write_files


@dataclass(frozen=True, eq=False, repr=False)
class Advice:
    """Which columns to keep, as `fsbench.select` returns it.

    Print it to read the answer, or leave it as the last line of a notebook cell to see its page.

    Attributes
    ----------
    record : Findings
        Everything that was found, as typed records. The JSON, the text and the page are rendered from it.
    predictions : DataFrame
        For each row tested, the prediction of a model that had not seen the row.

    Examples
    --------
    >>> import fsbench
    >>> advice = fsbench.select("sklearn:wine", model="nb", k=2)
    >>> advice.columns[["name", "worth"]].shape
    (2, 2)
    """

    record: Findings
    predictions: pd.DataFrame
    _positions: list[int]  # of the features, among the source's columns
    _read_options: ReadOptions  # for a later table that is given as a path
    _deployment: dict[str, Any]  # the keys of the JSON that `apply` and `check` need

    @cached_property
    def findings(self) -> dict[str, Any]:
        """All that `fsbench select --json` prints, as a dict."""
        return as_json(self.record) | self._deployment

    @property
    def features(self) -> list[str]:
        """The names of the recommended columns, best first."""
        return list(self.record.features)

    @property
    def cautious(self) -> list[str]:
        """The names in the shortest list that has no measurable loss against all the columns."""
        return list(self.findings["cautious"]["features"])

    @property
    def estimate(self) -> float | None:
        """The score to expect on new rows, in `metric`: by default accuracy, R² or Harrell's C."""
        return self.record.metric.estimate

    @property
    def verdict(self) -> str:
        """The decision, in a few sentences."""
        return self.findings["verdict"]

    @property
    def curve(self) -> pd.DataFrame:
        """A row per size: `size`, `estimate`, `interval` and `features`, which is None for all columns."""
        return pd.DataFrame(self.findings["curve"], columns=["size", "estimate", "interval", "features"])

    @property
    def columns(self) -> pd.DataFrame:
        """A row per kept column: `name`, `worth`, `worth_interval`, `substitutes` and, with `fdr`, `q`."""
        records, keys = self.findings["columns"], ["name", "worth", "worth_interval", "substitutes", "q"]
        return pd.DataFrame(records, columns=None if records else keys)

    @property
    def dropped(self) -> pd.DataFrame:
        """A row per dropped column, with its `name`, the `reason`, and what it is redundant `with`."""
        records = self.findings["dropped"]
        return pd.DataFrame(records, columns=None if records else ["name", "reason", "with"])

    def transform(self, frame: Any) -> Any:
        """Take the recommended columns from a table.

        Parameters
        ----------
        frame : DataFrame, array, sparse matrix or path
            The columns of a frame or a file are found by name, and those of an array by position.

        Returns
        -------
        DataFrame or array
            The same kind of table with the kept columns only. A file gives a DataFrame.
        """
        return kept_columns(frame, self.features, self._positions, self._read_options)

    def to_html(self, path: str | Path) -> None:
        """Write the answer as one page.

        Parameters
        ----------
        path : path
            Where to write it. A file that fsbench did not write is never replaced.
        """
        write_files(Path(path).parent, {Path(path).name: self._page({})})

    def to_json(self) -> str:
        """The text of ``selection.json``, which `fsbench.load`, `apply` and `check` read."""
        return json.dumps(self.findings, indent=2, ensure_ascii=False)

    def __repr__(self) -> str:
        return terminal_text(self.record)

    def _repr_html_(self) -> str:
        from fsbench.advice.render.page import notebook_html

        return notebook_html(self.record, self._confusion())

    def _page(self, files: Files) -> str:
        from fsbench.advice.render.page import answer_page

        return answer_page(self.record, self._confusion(), files)

    def _confusion(self) -> pd.DataFrame:
        if not isinstance(self.predictions["true"].dtype, pd.CategoricalDtype):
            return pd.DataFrame()
        once = self.predictions.drop_duplicates("row")
        return pd.crosstab(once["true"], once["predicted"], dropna=False)
