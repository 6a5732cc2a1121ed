"""`fsbench.load`, and the selection that it returns."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fsbench.advice.deployment.columns import kept_columns, later_table, with_missing_texts
from fsbench.advice.deployment.record import SelectionFile, read_selection_file
from fsbench.data.spec import ReadOptions
from fsbench.errors import InputError
from fsbench.names import quoted, suggest

if TYPE_CHECKING:
    from fsbench.advice.deployment.result import CheckResult


def load(path: str | Path) -> "SavedSelection":
    """Load a saved selection, to apply it to later tables and to check that it still holds.

    The file is plain JSON. Loading and using it never runs code that it names.

    Parameters
    ----------
    path : path
        A ``selection.json`` from `select` in this or an earlier release, or the folder that holds it.

    Returns
    -------
    SavedSelection
        An object with `features`, `transform` and `check`.

    Raises
    ------
    InputError
        If the file cannot be read, or is not a selection.

    Examples
    --------
    >>> import fsbench
    >>> advice = fsbench.select("example:churn", model="linear", out="kept")
    >>> selection = fsbench.load("kept/selection.json")
    >>> selection.check("example:churn-next-month").holds
    True
    """
    return SavedSelection(read_selection_file(Path(path)))


@dataclass(frozen=True, repr=False)
class SavedSelection:
    """A list of columns that `select` saved. `fsbench.load` returns it."""

    _file: SelectionFile

    @property
    def features(self) -> list[str]:
        """The names of the kept columns."""
        return list(self._file.features)

    def transform(self, data: Any, **read_options: Any) -> Any:
        """Return the kept columns of a table.

        Parameters
        ----------
        data : DataFrame, array, sparse matrix or path
            The columns of a frame or a file are found by name, and those of an array by position. The table
            needs no target.
        **read_options
            How to read a file, as in `fsbench.select`: `sheet`, `separator`, `decimal`, `encoding`,
            `header`, `missing`, `format` or `transpose`.

        Returns
        -------
        DataFrame, array or sparse matrix
            The same kind of table as `data`, or a pandas DataFrame for a path, in the order of `features`.

        Raises
        ------
        InputError
            If a kept column is absent.
        """
        read = _read_options(read_options)
        read = replace(read, missing=(*read.missing, *self._file.missing_texts))
        return kept_columns(data, self.features, self._positions(), read)

    def check(
        self,
        data: Any,
        target: Any = None,
        *,
        model: Any = None,
        model_param: dict[str, Any] | None = None,
        metric: Any = None,
        jobs: int | None = None,
        **read_options: Any,
    ) -> "CheckResult":
        """Say whether the selection still holds on a later table, as the command `fsbench check` does.

        Each kept column must be present, with no shift in its distribution, no new levels and no rise in
        missing values. If the table has the target, the kept columns must also still predict about as well
        as all the columns do.

        Parameters
        ----------
        data : DataFrame, array, sparse matrix, path or str
            The later table. It can be an array only if the columns were selected from an array.
        target : str or array, optional
            The target's column or its values. By default it is the column that was the target, if present.
        model : str or estimator, optional
            The model to score with. The default is the one that the columns were selected for. A model of
            your own is not saved in the file, so give it again; otherwise the default model stands in.
        model_param : dict, optional
            The model's parameters.
        metric : str or callable, optional
            The metric to score with. The same holds as for `model`.
        jobs : int, optional
            How many worker processes to use. The default is all cores, unless the table is small.
        **read_options
            How to read a file, as for `transform`.

        Returns
        -------
        CheckResult
            `holds` and `problems`. Print it to read the report.
        """
        # Scoring needs the models, which a program that only transforms should not wait for.
        from fsbench.advice.deployment.check import check_selection
        from fsbench.advice.deployment.score import ScoreOptions
        from fsbench.advice.options import as_keyword

        is_array = not isinstance(data, str | os.PathLike) and not hasattr(data, "columns")
        if is_array and not self._has_numbered_columns():
            raise InputError("This selection was made on named columns. Give a DataFrame or a path to check.")
        source = with_missing_texts(
            later_table(data, _read_options(read_options), target), self._file.missing_texts
        )
        return check_selection(self._file, source, ScoreOptions(as_keyword, model, model_param, metric, jobs))

    def _positions(self) -> list[int] | None:
        """Earlier releases saved no positions, but they named an array's columns x0, x1 and so on."""
        if self._file.deployment:
            return self._file.deployment.positions
        return [int(name[1:]) for name in self.features] if self._has_numbered_columns() else None

    def _has_numbered_columns(self) -> bool:
        return all(re.fullmatch(r"x\d{1,9}", name) for name in self.features)

    def __repr__(self) -> str:
        return f"<SavedSelection of {quoted(self.features, 20) or 'no column'}>"


def _read_options(given: dict[str, Any]) -> ReadOptions:
    known = list(ReadOptions.__dataclass_fields__)
    if unknown := [name for name in given if name not in known]:
        raise InputError(f'There is no option "{unknown[0]}". {suggest(unknown[0], known)}')
    return ReadOptions(**given)
