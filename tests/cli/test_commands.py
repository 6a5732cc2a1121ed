import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_wine
from sklearn.feature_selection import f_classif

import fsbench
from fsbench.cli import VERBS, main
from tests.studies import NAMES, planted, saved, written


def imported_by(*words):
    """The modules that a command loads, and how it ended."""
    command = [sys.executable, "-X", "importtime", "-m", "fsbench", *words]
    done = subprocess.run(command, capture_output=True, text=True)
    return set(done.stderr.split()), done


def test_help_and_version_import_nothing_heavy():
    for flag in ("--help", "--version"):
        modules, done = imported_by(flag)
        assert "fsbench" in done.stdout
        assert not {"numpy", "pandas", "numba", "sklearn", "yaml"} & modules


def test_a_small_ranking_and_a_misspelt_selector_need_no_compiler(tmp_path):
    ranking = imported_by("rank", saved(planted(), tmp_path / "t.csv"), "--method", "ig")
    refusal = imported_by("run", written({"datasets": "iris", "selectors": "releif"}, tmp_path / "c.yaml"))
    assert ranking[1].stdout.startswith("feature,score") and '"relieff"' in refusal[1].stderr
    for modules, _ in (ranking, refusal):
        assert not {"numba", "scipy.special", "sklearn", "lightgbm", "matplotlib", "requests"} & modules


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_has_help(cli, verb):
    assert "Usage:" in cli(verb, "--help").stdout


def test_rank_prints_full_precision_best_first(cli):
    ranked = pd.read_csv(io.StringIO(cli("rank", "sklearn:wine", "--method", "anova").stdout))
    wine = load_wine()
    expected = pd.Series(f_classif(wine.data, wine.target)[0], wine.feature_names).sort_values(
        ascending=False
    )
    assert ranked["feature"].tolist() == expected.index.tolist()
    assert ranked["score"].tolist() == pytest.approx(expected.tolist(), rel=1e-12)


def test_look_ups(cli):
    assert set(NAMES) <= set(cli("methods").stdout.split())
    assert all(name in cli("methods", name).stdout for name in NAMES)
    assert "openml:1485" in cli("datasets", "list").stdout
    shown = cli("datasets", "show", saved(planted(), "t.csv"), "--categorical", "n0").stdout
    assert "6 numeric, 1 categorical" in shown and "separator: comma" in shown


def test_methods_says_what_each_takes_in_any_encoding():
    def shown(*words):
        return CliRunner(charset="cp1252").invoke(main, ["methods", *words], catch_exceptions=False).stdout

    takes = dict(line.split()[:2] for line in shown().splitlines() if "  " in line)
    assert (takes["all"], takes["jm_mc"][0], "n" in takes["jm_mc"]) == ("cntws", "c", False)
    assert all("It takes" in shown(name) for name in NAMES)


def test_init_writes_a_config_that_loads_and_never_replaces_one(cli):
    assert cli("init", saved(planted(), "my table.csv")).exit_code == 0
    assert "60 tasks" in cli("run", "config.yaml", "--dry-run").stdout
    assert cli("init").exit_code == 2


@pytest.mark.skipif(sys.platform != "linux", reason="the cache's place differs by system")
def test_an_install_that_cannot_be_written_to_compiles_once(tmp_path):
    package = shutil.copytree(
        Path(fsbench.__file__).parent, tmp_path / "fsbench", ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "kernels/__pycache__").touch()  # unlike permissions, a file in the way stops root too
    settings = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    settings |= {"XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_DEBUG_CACHE": "1"}
    command = [sys.executable, "-m", "fsbench", "rank", "synthetic:noise?rows=5000", "--method", "anova"]
    first, second = (subprocess.check_output(command, cwd=tmp_path, env=settings, text=True) for _ in "12")
    assert "data saved" in first and "data saved" not in second and "data loaded" in second

    # With no home folder either, it compiles each time.
    settings["XDG_CACHE_HOME"] = str(package / "__init__.py")
    done = subprocess.run(command, cwd=tmp_path, env=settings, text=True, capture_output=True)
    assert done.returncode == 0 and done.stderr.count("Set NUMBA_CACHE_DIR") == 1
    assert done.stdout.startswith("feature,score") and second.endswith(done.stdout)
