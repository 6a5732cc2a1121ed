"""The two verbs of the Python interface: `select` for one table, and `run` for a study."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Never

import pandas as pd

from fsbench.advice.advise import advise
from fsbench.advice.request import request_from_python
from fsbench.advice.result import Advice
from fsbench.errors import InputError


def select(
    data: Any,
    target: Any = None,
    *,
    k: int | float | str | Sequence[int | float | str] | None = None,
    within: float | None = None,
    fdr: float | None = None,
    method: Any = None,
    param: Mapping[str, Any] | str | Sequence[str] | None = None,
    model: Any = None,
    model_param: Mapping[str, Any] | None = None,
    metric: Any = None,
    cv: Any = None,
    fold_column: str | None = None,
    always_keep: str | Iterable[str] | None = None,
    max_k: int | None = None,
    max_correlation: float | None = None,
    column_groups: Mapping[str, str | Iterable[str]] | None = None,
    task: Literal["classification", "regression", "survival"] | None = None,
    positive: Any = None,
    event: Any = None,
    group: Any = None,
    time: Any = None,
    weight: Any = None,
    drop: str | Iterable[str] | None = None,
    categorical: str | Iterable[str] | None = None,
    max_rows: int | None = None,
    test: Any = None,
    out: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    labels: str | Path | None = None,
    transpose: bool = False,
    format: str | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    missing: str | Iterable[str] | None = None,
    offline: bool = False,
    classifier: Any = None,
    **misspelt: Never,
) -> Advice:
    """Say which columns of a table to keep, and how well they should predict on new rows.

    This does what the command `fsbench select` does. Columns are chosen inside each fold of a
    cross-validation, so the estimate is free of selection bias.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, path or str
        The table: a pandas, polars or Arrow frame, an array, a file, or a dataset's name such as
        ``"example:churn"``. The columns of an array are called x0, x1 and so on.
    target : str or array, optional
        The name of the column to predict, or a value per row. For survival it is the follow-up time, or
        scikit-survival's structured array. The default is the declared target, or else the last column.
    k : int, float, str or a list of them, optional
        Exactly how many columns to keep: a count, or a share such as ``0.25`` or ``"25%"``. Of a list of
        sizes, the best is kept. By default the size is the smallest whose loss is too small to matter.
    within : float, optional
        Keep the smallest subset whose score is within this distance of the best score.
    fdr : float, optional
        Keep every column that is related to the target, at this estimated false discovery rate.
    method : str or selector, default "auto"
        A selector's name, ``"module:name"``, or a selector. ``"fixed"`` scores a list of your own.
    param : dict, optional
        The method's parameters, such as ``{"features": ["age", "income"]}`` for ``"fixed"``.
    model : str or estimator, optional
        The model that the columns are for: a name such as ``"lightgbm"``, ``"linear"`` or ``"xgboost"``,
        ``"module:name"``, or any scikit-learn estimator or Pipeline, which is given a DataFrame. The
        default is ``"lightgbm"``, or ``"linear"`` on a table with few rows or, for survival, few events,
        and where held-out groups or later rows need a numeric target to be extrapolated.
    model_param : dict, optional
        The model's parameters.
    metric : str or callable, optional
        The score that decides the size and is reported: a name such as ``"auc"`` or ``"recall@10%"``, a
        scikit-learn scoring name or scorer, a function, or ``"module:name"``. The default suits the target.
    cv : int, splitter or list of (train, test) pairs, optional
        The splits: a number of folds, a scikit-learn splitter, or arrays of row positions. The default is 5
        folds with LightGBM or a model of your own, and otherwise 10.
    fold_column : str, optional
        A column that gives each row's fold, in place of `cv`.
    always_keep : str or list of str, optional
        Columns that every subset has, on top of `k`.
    max_k : int, optional
        Keep at most this many columns.
    max_correlation : float, optional
        Keep no two columns whose association is above this: absolute Spearman correlation, correlation
        ratio or Cramér's V, according to their types.
    column_groups : dict, optional
        Columns that are kept or dropped together and count as one, such as ``{"bureau": ["bureau_*"]}``.
        Patterns are shell globs.
    task : str, optional
        ``"classification"``, ``"regression"`` or ``"survival"``. By default the target's values decide.
    positive : str or number, optional
        The class to tell from all the others, whose recall and precision are reported. With `event`, the
        value that means that the event happened.
    event : str or array, optional
        For survival, the column that says whether the event was seen or the row is censored.
    group : str or array, optional
        A column such as a patient's id. Rows that share its value stay on one side of every split.
    time : str or array, optional
        A column of dates or numbers. Splits then train on earlier rows and test on later ones.
    weight : str or array, optional
        A column of row weights, for fitting and for every metric.
    drop : str or list of str, optional
        Columns to leave out.
    categorical : str or list of str, optional
        Columns whose numbers are only labels.
    max_rows : int, optional
        Use a fixed sample of this many rows. By default only very long tables are sampled.
    test : DataFrame, array, path or (X, y), optional
        Another table on which to score the kept columns. It needs only those columns and the target.
    out : path, optional
        A folder for the reduced table, the predictions, ``selection.json``, the figures and the page.
    seed : int, default 0
        The seed of every random choice.
    jobs : int, optional
        How many worker processes to use. The default is all cores, unless the table is small.
    labels : path, optional
        A file that holds the target, by sample name.
    transpose : bool, default False
        Whether the table has a row per feature and a column per sample.
    format : str, optional
        The file's format, such as ``"csv"``, ``"arff"`` or ``"libsvm"``. By default its extension decides.
    sheet : str or int, optional
        A workbook's sheet, by name or number.
    separator : str, optional
        The character between cells. By default it is detected.
    decimal : str, optional
        The decimal mark, ``"."`` or ``","``. By default it is detected.
    encoding : str, optional
        The file's text encoding. By default UTF-8, UTF-16 and cp1252 are recognised.
    header : int, optional
        The row that holds the column names, counted from 1, or 0 if there is none.
    missing : str or list of str, optional
        Further cell texts that mean a missing value.
    offline : bool, default False
        Whether to refuse any download.
    classifier : str or estimator, optional
        Another name for `model`.
    **misspelt
        Any other keyword is refused, with the name of the nearest option.

    Returns
    -------
    Advice
        The recommended columns with their estimated score. Print it to read the whole answer.

    Raises
    ------
    InputError
        If an option or the table cannot be used. The message names the cause.
    OSError
        If a file in `out` cannot be written. The error's attribute `advice` holds the answer.

    Examples
    --------
    >>> import fsbench
    >>> advice = fsbench.select("sklearn:wine", model="nb", k=3)
    >>> len(advice.features)
    3
    """
    options = dict(locals())
    options |= options.pop("misspelt")
    return advise(request_from_python(**options))


def run(
    config_path_or_dict: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    offline: bool = False,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Run a study and write its report, as the command `fsbench run` does.

    Parameters
    ----------
    config_path_or_dict : path or dict
        A YAML config, or a dict with the same keys.
    out : path, optional
        The folder for the results and the report. Running again in the same folder resumes the study.
        The default is named after the config.
    jobs : int, optional
        How many worker processes to use. The default is all cores.
    offline : bool, default False
        Whether to refuse any download.
    scheduler : str, optional
        The address of a Dask scheduler, to run on a cluster.

    Returns
    -------
    DataFrame
        The rows of ``folds.csv``: one per dataset, selector, model, size and fold. A task that failed is
        a row whose `status` is "failed".

    Raises
    ------
    InputError
        If the config cannot be used. The message names the key at fault.

    Examples
    --------
    >>> import fsbench
    >>> config = {"datasets": ["sklearn:wine"], "selectors": ["anova", "mrmr"], "k": 3}
    >>> folds = fsbench.run(config, "results/wine")
    """
    # A caller of `select` should not wait for these imports.
    from fsbench.report.analysis.csv_frames import folds_frame
    from fsbench.report.folder import check_report_folder
    from fsbench.report.write import write_report
    from fsbench.study.config.model import load_config
    from fsbench.study.run import default_folder, run_study

    if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
        raise InputError(f"jobs cannot be {jobs!r}. Give a count of 1 or more, or None for all cores.")
    config = load_config(config_path_or_dict)
    folder = default_folder(config) if out is None else Path(out)
    check_report_folder(folder, config.inputs)
    study = run_study(config, folder, jobs, offline, scheduler)
    write_report(study, folder)
    return folds_frame(study)
