"""Running newcomers on a suite: an ordinary study, whose store starts with the rivals' results."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.names import match_name, quoted
from fsbench.report.folder import check_report_folder
from fsbench.store.records import Study
from fsbench.study.config.model import load_config
from fsbench.study.planning.plan import Plan
from fsbench.study.run import KnownResults, run_study
from fsbench.suites.manifest import Suite
from fsbench.suites.spot_check import spot_check
from fsbench.suites.stored_results import StoredResults, provenance

logger = logging.getLogger(__name__)


@dataclass
class SuiteRun:
    suite: Suite
    specs: Sequence[str]  # each is a name, "module:name", or a config's entry in YAML
    recompute: bool = False  # whether the rivals run too, so that nothing stored is trusted
    newcomers: list[str] = field(default_factory=list)  # the labels of the selectors that are not rivals
    warnings: list[str] = field(default_factory=list)

    def run(self, out: Path, jobs: int | None = None, offline: bool = False) -> Study:
        entries = [entry for entry in map(self._entry, self.specs) if entry]
        config = load_config(self.suite.config(entries))
        self.newcomers = [each.label for each in config.selectors if each.label not in self.suite.rivals]
        check_report_folder(out, config.inputs)
        study = run_study(config, out, jobs, offline, known=None if self.recompute else self._known)
        if absent := [record.name for record in study.design.datasets if record.error]:
            self._warn(f"The board lacks {quoted(absent)}, so it is not comparable with the suite's own.")
        return study

    def _entry(self, spec: str) -> dict[str, Any] | None:
        """The config's entry for a newcomer, or None for a rival, which is in the suite already."""
        spec = spec.strip()
        if match_name(spec, self.suite.rivals):
            return None
        entry = _parsed(spec) if spec.startswith("{") else {"import" if ":" in spec else "name": spec}
        own_name = str(entry.get("name") or entry.get("import", "")).rpartition(":")[2]
        if "label" not in entry and match_name(own_name, self.suite.rivals):
            entry["label"] = f"my_{own_name}"
        return entry

    def _known(self, plan: Plan, datasets: Mapping[str, Dataset]) -> KnownResults:
        stored = StoredResults.read(self.suite)
        cells = stored.matching(plan.keys)
        unmatched = {cell for cell in plan.keys if cell.selector not in self.newcomers} - set(cells)
        if unmatched:
            self._warn(
                f"{len(unmatched):,} of the rivals' results are computed anew, on "
                f"{quoted(sorted({cell.dataset for cell in unmatched}))}: either your copy of the table or "
                "the method is not the one that made the stored results."
            )
        relative = {cell: stored.result(cell, plan.keys[cell]) for cell in cells}
        check = spot_check(relative, plan.batches, datasets, self.suite.reference)
        versions = provenance(self.suite)["versions"]
        if check.differing:
            made_with = ", ".join(map(" ".join, versions.items()))
            which = quoted([f"{cell.selector} on {cell.dataset}" for cell in check.differing])
            self._warn(
                f"{len(check.differing)} of {check.checked} stored results came out differently on this "
                f"machine ({which}). They were made with {made_with}. To compute every rival here, add "
                "--recompute."
            )
        else:
            logger.info("%d stored results were recomputed on this machine, and all agree.", check.checked)
        results = [stored.result(cell, plan.keys[cell], check.reference_seconds) for cell in cells]
        return KnownResults(results, f"the suite {self.suite.title}", versions)

    def _warn(self, text: str) -> None:
        self.warnings.append(text)
        logger.warning("%s", text)


def _parsed(spec: str) -> dict[str, Any]:
    try:
        entry = yaml.safe_load(spec)
    except yaml.YAMLError:
        entry = None
    if not isinstance(entry, dict):
        raise InputError(f"{spec} is no YAML mapping. Write it as in a config: {{name: mrmr, bins: 5}}.")
    return entry
