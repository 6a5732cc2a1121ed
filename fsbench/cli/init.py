"""`fsbench init`."""

import json
import os
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsbench.cli.data_options import table_options
from fsbench.errors import FetchError, InputError
from fsbench.outputs import write_whole

if TYPE_CHECKING:
    from fsbench.core.dataset import Dataset
    from fsbench.data.spec import DataSpec

_STARTER = """\
# Run this with `fsbench run {file}`. Only `datasets` and `selectors` are required.
datasets:                     # `fsbench datasets list` shows the catalogue
  - {dataset}
  # - openml:54
  # - {{path: patients.csv, target: diagnosis, drop: [id], group: patient}}
  # - {{path: sales.csv, target: revenue, task: regression, time: date}}
  # - {{path: trial.csv, target: months, event: relapsed}}
  # - {{path: loans.csv, target: default, max_k: 8, max_correlation: 0.7}}

selectors:                    # `fsbench methods` lists them all; the others are tested against the first
{selectors}
  - all                       # controls: did selection help, and did it beat chance?
  - random
  # - {{name: ga, population: 30}}
  # - {{import: "my_module:my_selector", label: mine}}
  # - {{command: [Rscript, mine.R], label: mine_in_r}}

k: 25%                        # a count, a share, a list of those, {{same_as: SELECTOR}}, or auto
{models:<29} # {other_models}
cv: {{folds: 10, repeats: 1}}
{metric:<29} # {other_metrics}
seed: 0
"""
# The first four of these that can take the table
_SELECTORS = ("cox", "jm_mc", "ig", "relieff", "mrmr", "gain", "anova", "shap")


@click.command("init")
@click.argument("data", default="sklearn:wine")
@table_options
@click.option("--out", type=click.Path(path_type=Path), help="Where to write. [default: config.yaml]")
@click.option("--papers", is_flag=True, help="Copy the shipped configs, into configs/ by default.")
def command(spec: "DataSpec", offline: bool, out: Path | None, papers: bool) -> None:
    """Write a commented starter config for DATA, with methods that suit it."""
    out = out or Path("configs" if papers else "config.yaml")
    if os.path.lexists(out):
        raise InputError(f"{out} exists already, and is left as it is. Name another with --out.")
    if papers:
        shipped = _shipped_configs()
        for path in filter(Path.is_file, shipped.rglob("*")):
            write_whole(out / path.relative_to(shipped), path.read_bytes())
        click.echo(f"Wrote {out}/. Next: fsbench run {out / 'jm-leak-free.yaml'}")
        return
    from fsbench.data.describe import target_line

    dataset = _at_hand(spec)
    if dataset:
        click.echo(target_line(dataset))
    entry = _entry(spec, dataset, out.parent)
    write_whole(out, _STARTER.format(file=out.name, dataset=entry, **_methods(spec, dataset)))
    click.echo(f"Wrote {out}. Next: fsbench run {out}")


def _at_hand(spec: "DataSpec") -> "Dataset | None":
    """The dataset, if it is a single one that needs no download."""
    from fsbench.data.load import check_source, expand_source, load_dataset

    check_source(spec)
    try:
        return load_dataset(spec, offline=True) if expand_source(spec, offline=True) == [spec] else None
    except FetchError:
        return None


def _entry(spec: "DataSpec", dataset: "Dataset | None", folder: Path) -> str:
    from fsbench.data.spec import DataSpec

    entry: dict[str, Any] = {"source": spec.source}
    if dataset and Path(spec.source).is_file():
        entry = {"path": os.path.relpath(spec.source, folder), "target": dataset.target}
    plain = DataSpec(spec.source, read=spec.read)
    for given, default in ((spec, plain), (spec.read, type(spec.read)())):
        for key in (field.name for field in fields(given)):
            if getattr(given, key) != getattr(default, key):
                entry.setdefault(key, getattr(given, key))
    if spec.labels:
        entry["labels"] = os.path.relpath(spec.labels, folder)
    pairs = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in entry.items())
    return f"{{{', '.join(pairs)}}}"


def _methods(spec: "DataSpec", dataset: "Dataset | None") -> dict[str, str]:
    from fsbench.core.capabilities import Abilities, check_abilities
    from fsbench.core.dataset import CLASSIFICATION, SURVIVAL
    from fsbench.data.sources.catalogue import catalogue
    from fsbench.models.metrics import DEFAULT_METRICS, METRICS
    from fsbench.models.registry import MODELS, default_model
    from fsbench.selectors.registry import SELECTORS

    listing = catalogue().get(spec.source)
    declared = spec.task or (SURVIVAL if spec.event else listing.task if listing else CLASSIFICATION)
    task = dataset.task if dataset else declared

    def suits(method: Abilities) -> bool:
        try:
            if dataset:
                check_abilities(method, "", dataset)
        except InputError:
            return False
        return task in method.serves

    selectors = [name for name in _SELECTORS if suits(SELECTORS[name]())][:4]
    models = [name for name, model in MODELS.items() if suits(model())]
    metrics = [name for name, metric in METRICS.items() if metric.task == task]
    usual = default_model(dataset) if dataset else "nb"
    return {
        "selectors": "\n".join(f"  - {name}" for name in selectors),
        "models": f"models: [{usual if usual in models else models[0]}]",
        "other_models": ", ".join([*models, "or module:name"]),
        "metric": f"metric: {DEFAULT_METRICS[task]}",
        "other_metrics": ", ".join([*metrics, "or module:name"]),
    }


def _shipped_configs() -> Path:
    """Inside the package in a wheel; beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
