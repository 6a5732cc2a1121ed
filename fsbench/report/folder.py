"""The files that a report may write. It is quick to import, since a run checks its folder first."""

import re
from collections.abc import Iterable
from pathlib import Path

from fsbench.errors import InputError
from fsbench.outputs import check_replaceable

_METRICS = (
    "accuracy|balanced_accuracy|f_measure|auc|auc_labels|kappa|mcc|average_precision|log_loss|brier|r2|rmse|"
    "mae|pooled_r2|c_index|c_uno|decoys_selected|(train_)?(hypervolume|igd)|selected|timing|selection_time"
)
# The tables that are not those of a metric.
OTHER_TABLES = (
    *(
        "standing",
        "summary",
        "t_tests",
        "friedman",
        "post_hoc",
        "pairwise",
        "within",
        "per_class",
        "confusion",
    ),
    *("fitness", "runs_fitness", "stability", "frequencies", "agreement", "recovery", "decoys", "best_k"),
    *("published", "published_summary", "datasets", "parameters", "tuned", "paper_datasets", "paper_scores"),
)
_TABLES = "|".join([f"(runs_)?({_METRICS})", *OTHER_TABLES])
_FIGURES = (
    "scores|critical_difference|published|published_per_dataset|sweep|sensitivity|heat_map|box_plots|standing|"
    "convergence|attainment_(train|test)|time|stability|against_k|frequencies|mean_against_k|stability_and_time"
)
_NAME = re.compile(
    r"(folds|traces|fronts)\.csv|report\.html|methods\.(txt|tex)|references\.bib|(paper|appendix)\.tex|"
    rf"tables/({_TABLES})\.(csv|md|tex)|figures/({_FIGURES})(-.*)?\.(png|pdf)",
    re.IGNORECASE,  # as on the disks of Windows and macOS
)


def check_report_folder(out: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a folder in which a study's report could replace an input or a file of the user's own."""
    for folder in (out, out / "tables", out / "figures"):
        if folder.exists() and not folder.is_dir():
            raise InputError(
                f"{folder} is a file, and a report needs a folder there. Name another with --out."
            )
    names = [path.name for path in out.glob("*")] + tables_and_figures(out)
    check_replaceable(out, sorted(filter(_NAME.fullmatch, names)), inputs)


def tables_and_figures(out: Path) -> list[str]:
    return [f"{part}/{path.name}" for part in ("tables", "figures") for path in (out / part).glob("*")]
