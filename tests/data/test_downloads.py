"""The real clients against a loopback server."""

import sys
from pathlib import Path

import numpy as np
import pytest

from fsbench.data.load import load_dataset
from fsbench.data.sources import http as web
from fsbench.data.sources.cache import cache_folder
from fsbench.data.sources.catalogue import catalogue
from fsbench.data.spec import DataSpec
from fsbench.errors import FetchError, InputError
from tests.data.services import ARFF, CSV, TABLE
from tests.studies import PAPER_METHODS, quick_entries, run_folds, start_fsbench, written

SOURCES = ["openml:7", "uci:9001"]


def load(source, offline=False, **roles):
    return load_dataset(DataSpec(source, **roles), offline)


@pytest.mark.parametrize("source", [*SOURCES, "openml:toy", "openml:toy@2"])
def test_a_download_keeps_its_roles_and_then_works_offline(server, source):
    with pytest.raises(FetchError, match="offline"):
        load(source, offline=True)
    data = load(source)
    assert (data.feature_names, data.classes) == (("n0", "strong", "weak"), ("c0", "c1"))
    np.testing.assert_array_equal(data.columns.T, TABLE[list(data.feature_names)])
    server.requests.clear()
    assert (
        load(source).checksum == load(source, offline=True).checksum == data.checksum and not server.requests
    )


def test_the_papers_methods_run_on_downloads_and_suites(server, tmp_path):
    config = {"datasets": ["openml-suite:99", "uci:9001"], "selectors": quick_entries(PAPER_METHODS)}
    folds = run_folds(config | {"cv": {"folds": 2}}, tmp_path, jobs=1)
    assert set(folds["dataset"]) == {"openml-7", "uci-9001"} and folds["status"].tolist() == ["ok"] * 44


@pytest.mark.parametrize(
    "source, faulty",
    [("openml:7", "data/7"), ("openml:7", ".arff"), ("uci:9001", "api"), ("uci:9001", ".csv")],
)
@pytest.mark.parametrize(
    "fault, cause",
    [
        ("html", "HTML|checksum"),
        ("well-formed html", "HTML|checksum"),
        ("502", "502"),
        ("404", "404|HTML"),
        ("half", "cut short"),
        ("silence", "timed out"),
    ],
)
def test_a_fault_gets_one_line_and_leaves_the_cache_alone(server, monkeypatch, source, faulty, fault, cause):
    kept = load("openml:61").checksum
    before = {path: path.read_bytes() for path in cache_folder().rglob("*") if path.is_file()}
    monkeypatch.setattr(web, "TIMEOUT", (5, 0.3 if fault == "silence" else 30))
    server.fault, server.faulty, server.requests = fault, faulty, []
    with pytest.raises(FetchError, match=cause) as raised:
        load(source)
    assert "\n" not in str(raised.value) and len(server.requests) < 8
    assert {path: path.read_bytes() for path in cache_folder().rglob("*") if path.is_file()} == before
    assert load("openml:61").checksum == kept


@pytest.mark.parametrize(
    "source, cause",
    [
        ("openml:5", "Not found"),
        ("openml:absent", "Not found"),
        ("openml:8", "private"),
        ("openml:9", "overloaded"),
        ("uci:5", "Not found"),
    ],
)
def test_refusals_are_told_apart(server, source, cause):
    with pytest.raises(FetchError, match=cause):
        load(source)


def test_uci_faults_of_its_own(server, monkeypatch):
    server.uci = {"data_url": None}
    with pytest.raises(FetchError, match=r"archive only.*OpenML"):
        load("uci:9001")
    server.fault = "json 404"
    with pytest.raises(FetchError, match="Not found"):
        load("uci:9001")
    monkeypatch.setattr(web, "TRIES", 2)
    server.fault, server.requests = "502", []
    with pytest.raises(FetchError, match="502"):
        load("uci:9001")
    assert len(server.requests) == 2


def test_altered_bytes_are_refused_but_latin_1_is_not(server):
    server.fault, server.faulty = "altered", ".arff"
    with pytest.raises(FetchError, match="checksum"):
        load("openml:7")
    server.fault, server.arff = None, ARFF.replace(b"weak", "größe".encode("latin-1"))
    assert load("openml:7").feature_names[-1] == "größe"


@pytest.mark.parametrize("targets, cause", [(None, "no target"), ("label,weak", "several targets")])
def test_an_unclear_target_is_asked_for(server, targets, cause):
    server.description = {"default_target_attribute": targets, "status": "deactivated"}
    with pytest.raises(InputError, match=cause):
        load("openml:7")
    assert "deactivated" in load("openml:7", target="label").warnings[0]


def test_a_deactivated_version_is_found_and_warned_of(server, cli):
    server.description = {"status": "deactivated"}
    assert "deactivated" in load("openml:retired@2").warnings[0]
    assert "deactivated" in cli("datasets", "fetch", "openml:retired@2").stderr
    with pytest.raises(FetchError, match="Not found"):
        load("openml:retired")


def test_row_ids_may_be_a_list(server):
    server.description = {"row_id_attribute": "id,n0"}
    assert load("openml:7").feature_names == ("strong", "weak")


def test_the_callers_openml_module_is_never_touched(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openml", None)  # any import of it in this process now fails
    assert load("openml:toy").n_rows == 60


def test_uci_names_may_repeat_and_labels_differ_by_a_period(server):
    server.csv = CSV.replace(b"strong", b"n0").replace(b",c1,", b",c1.,", 9)
    data = load("uci:9001")
    assert data.feature_names == ("n0", "n0.1", "weak")
    assert any('"c1."' in warning and "`relabel`" in warning for warning in data.warnings)
    assert load("uci:9001", relabel={"c1.": "c1"}).y.tolist() == [0, 1] * 30


def test_scrambled_measurements_are_warned_of(server):
    assert all("scrambled" in " ".join(load(name).warnings) for name in ("breast-tissue", "openml:1465"))


def test_one_bad_download_does_not_end_the_others(server, cli):
    server.arff = b"@relation cut short"
    outcome = cli("datasets", "fetch", "openml-suite:5", "openml:7", "absent", "uci:9001")
    assert "uci:9001: 60 rows" in outcome.stdout and outcome.exit_code == 1
    assert all(f"{name}: " in outcome.stderr for name in ("openml-suite:5", "openml:7", "absent"))


def test_sparse_data_keeps_its_nominal_class_and_last_empty_row(server):
    server.arff = b"@relation r\n@attribute a real\n@attribute label {p,q}\n@data\n{0 2,1 q}\n{}\n"
    assert (load("openml:7").columns.tolist(), load("openml:7").y.tolist()) == ([[2, 0]], [1, 0])


def test_a_catalogue_name_is_fetched_by_id_and_checked(server):
    warnings = " ".join(load("iris").warnings)
    assert "checksum differs" in warnings and "catalogue lists 150" in warnings


@pytest.mark.parametrize("source", SOURCES)
def test_a_damaged_cache_entry_is_fetched_again(server, source):
    checksum = load(source).checksum
    blob = max(
        (path for path in cache_folder().rglob("*") if path.is_file() and not path.suffix),
        key=lambda p: p.stat().st_size,
    )
    blob.write_bytes(blob.read_bytes()[:-200])
    with pytest.raises(FetchError, match="damaged"):
        load(source, offline=True)
    assert load(source).checksum == checksum


def test_processes_that_fill_one_cache_all_get_the_whole_table(server):
    processes = [start_fsbench("datasets", "fetch", "uci:9001") for _ in range(3)]
    assert all("60 rows" in process.communicate()[0] for process in processes)


def test_with_no_network_a_large_study_says_so_once(server, cli):
    server.stop()
    names = [name for name, listing in catalogue().items() if listing.collection == "jm2022"]
    outcome = cli("run", written({"datasets": names, "selectors": ["ig"]}, "c.yaml"))
    assert (len(names), outcome.exit_code, outcome.stderr.count("FSBENCH_DATA")) == (37, 1, 1)


def test_a_cache_of_format_1_opens(monkeypatch):
    monkeypatch.setenv("FSBENCH_CACHE", str(Path(__file__).parent / "cache"))
    assert all(load(source, offline=True).columns.shape == (3, 60) for source in SOURCES)
