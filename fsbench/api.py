"""Running a study from Python."""

from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from fsbench.errors import InputError
from fsbench.report.analysis.csv_frames import folds_frame
from fsbench.report.folder import check_report_folder
from fsbench.report.write import write_report
from fsbench.study.config.model import load_config
from fsbench.study.run import default_folder, run_study


def run(
    config_path_or_dict: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    offline: bool = False,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Do what `fsbench run` does, and return the rows of `folds.csv`.

    A bad config raises InputError. Failed tasks are rows whose `status` is "failed".
    """
    if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
        raise InputError(f"jobs cannot be {jobs!r}. Give a count of 1 or more, or None for all cores.")
    config = load_config(config_path_or_dict)
    folder = default_folder(config) if out is None else Path(out)
    check_report_folder(folder, config.inputs)
    study = run_study(config, folder, jobs, offline, scheduler)
    write_report(study, folder)
    return folds_frame(study)
