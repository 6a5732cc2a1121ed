"""Downloads of pinned files, through the real client, from a loopback server."""

import gzip
import hashlib
import io
import lzma
from dataclasses import replace

import pandas as pd
import pytest
import scipy.io

from fsbench.data.load import load_dataset
from fsbench.data.sources import originals
from fsbench.data.sources.catalogue import catalogue, local_copy
from fsbench.data.sources.originals import find_original, rounded_checksum
from fsbench.data.spec import DataSpec, Decoys
from fsbench.errors import FetchError
from tests.data.services import TABLE

CLEAN = TABLE[["n0", "strong", "label"]].rename(columns={"label": "Class"})


@pytest.fixture
def pin(server, monkeypatch):
    """Makes the server's file the original of the catalogue's `sonar`."""

    def pin(content, **recipe):
        server.files["/owner/repository/commit/t.csv"] = raw = content.encode()
        entry = {"url": "owner/repository/commit/t.csv", "sha256": hashlib.sha256(raw).hexdigest()}
        monkeypatch.setitem(originals._entries()["files"], "sonar", entry | {"checksum": ""} | recipe)

    return pin


def test_a_recipe_gives_the_listed_table_and_then_works_offline(server, pin, load):
    listed = load(CLEAN[:50].to_csv(index=False)).checksum
    recipe = {"drop": ["id", "n1", "weak"], "rename": {"la.el": "Class"}, "first_rows": 50}
    pin(TABLE.to_csv(index=False), checksum=listed, **recipe)
    with pytest.raises(FetchError, match="offline"):
        load_dataset(DataSpec("pinned:sonar"), offline=True)
    data = load_dataset(DataSpec("pinned:sonar"))
    assert (data.name, data.checksum) == ("sonar", listed) and "checksum" not in " ".join(data.warnings)
    assert (
        load_dataset(DataSpec("pinned:sonar"), offline=True).checksum == listed and len(server.requests) == 1
    )


@pytest.mark.parametrize("factor, same", [(1 + 1e-13, True), (1 + 1e-4, False)])
def test_only_a_difference_in_last_digits_keeps_the_listed_checksum(pin, load, monkeypatch, factor, same):
    listed = load(CLEAN.to_csv(index=False))
    content = CLEAN.assign(n0=CLEAN["n0"] * factor).to_csv(index=False)
    assert load(content).checksum != listed.checksum
    pin(content, checksum=listed.checksum, rounded_checksum=rounded_checksum(listed))
    monkeypatch.setitem(catalogue(), "sonar", replace(catalogue()["sonar"], openml_id=""))
    data = load_dataset(DataSpec("sonar"))
    assert (replace(data, name="renamed").checksum == listed.checksum) == same
    assert ("checksum is not" in " ".join(data.warnings)) != same


@pytest.mark.parametrize("fault, cause", [("altered", "checksum"), ("html", "checksum"), ("404", "404")])
def test_a_wrong_file_is_refused_and_not_cached(server, pin, fault, cause):
    pin(CLEAN.to_csv(index=False))
    server.fault = fault
    with pytest.raises(FetchError, match=cause):
        load_dataset(DataSpec("pinned:sonar"))
    with pytest.raises(FetchError, match="not in the cache"):
        load_dataset(DataSpec("pinned:sonar"), offline=True)


def test_every_listed_table_has_a_download_or_instructions():
    for name, listing in catalogue().items():
        assert listing.openml_id or find_original(name) or name in originals._entries()["instructions"]
    with pytest.raises(FetchError, match=r"install.packages\(\"hdi\"\).*FSBENCH_DATA"):
        load_dataset(DataSpec("riboflavin"))


@pytest.mark.parametrize("name", ["breast-tissue-uci-values", "cpu-act", "lung-small", "musk1", "titanic"])
def test_a_real_original_has_the_checksum_of_the_local_copy(server, real_data, monkeypatch, name):
    if not (found := list((real_data.parent / "originals").glob(f"{name}.*"))):
        pytest.skip("needs an `originals` folder beside FSBENCH_DATA")
    as_in_a_suite = DataSpec(f"pinned:{name}", max_rows=70, decoys=Decoys(noise=2, shuffled=2))
    local, sample = load_dataset(DataSpec(name)), load_dataset(as_in_a_suite)
    monkeypatch.delenv("FSBENCH_DATA")
    server.files[f"/{find_original(name).url}"] = found[0].read_bytes()
    downloaded = load_dataset(DataSpec(name))
    assert (downloaded.checksum, downloaded.warnings) == (local.checksum, local.warnings)
    assert load_dataset(as_in_a_suite).checksum == sample.checksum


def test_a_collection_is_fetched_as_the_suites_name_it(server, pin, cli):
    pin(CLEAN.to_csv(index=False))
    assert "pinned:sonar: 60 rows" in cli("datasets", "fetch", "pinned:classic").stdout
    assert load_dataset(DataSpec("pinned:sonar"), offline=True).n_rows == 60


def unpacked(path):
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def stand_in(name):
    """A file in the public file's format, made by undoing the recipe on the local copy."""
    original, raw = find_original(name), unpacked(local_copy(name))
    if hashlib.sha256(raw).hexdigest() == original.sha256:
        return raw
    buffer = io.BytesIO()
    if original.url.endswith(".mat"):
        data = load_dataset(DataSpec(name))
        scipy.io.savemat(buffer, {"X": data.columns.T, "Y": [int(data.classes[code]) for code in data.y]})
        return buffer.getvalue()
    frame = pd.read_csv(io.BytesIO(raw), dtype=str, keep_default_na=False)
    frame = frame.rename(columns={new: old for old, new in original.rename.items()})
    frame = frame.assign(**{column: range(len(frame)) for column in original.drop})
    if original.first_rows:
        frame = pd.concat([frame, frame[:50]])
    if original.url.endswith(".arff"):
        return as_arff(frame).encode()
    raw = frame.to_csv(index=False, sep="\t" if original.format == ".tsv" else ",").encode()
    return gzip.compress(raw, 1) if original.url.endswith(".gz") else raw


def as_arff(frame):
    """Levels are declared in the order in which they appear, which is not the order of a CSV file's."""
    lines = ["@relation r"]
    for name, column in frame.items():
        if pd.to_numeric(column, errors="coerce").isna().any():
            frame[name] = "'" + column + "'"
            lines.append(f"@attribute {name} {{{','.join(frame[name].unique())}}}")
        else:
            lines.append(f"@attribute {name} real")
    return "\n".join([*lines, "@data", *map(",".join, frame.to_numpy())])


def check_recipe(name, server, monkeypatch):
    raw, entry = stand_in(name), originals._entries()["files"][name]
    monkeypatch.setitem(entry, "sha256", hashlib.sha256(raw).hexdigest())
    monkeypatch.delenv("FSBENCH_DATA")
    is_weka_file = entry["url"].startswith("renatopp")
    server.files[f"/{entry['url']}"] = raw.replace(b"\n", b"\r\n") if is_weka_file else raw
    data = load_dataset(DataSpec(f"pinned:{name}"))
    assert data.checksum == entry.get("rounded_checksum", entry["checksum"]) and len(server.requests) == 1


@pytest.mark.parametrize(
    "name",
    ["ames", "cars", "colon", "credit-g", "elevators", "parkinsons-telemonitoring", "sonar", "tecator"],
)
def test_each_kind_of_recipe_gives_the_listed_table(server, real_data, monkeypatch, name):
    check_recipe(name, server, monkeypatch)


def test_the_pins_of_the_jm_papers_tables_are_those_of_the_local_copies(real_data):
    names = [
        name for name, entry in catalogue().items() if entry.collection == "jm2022" and find_original(name)
    ]
    found = [hashlib.sha256(unpacked(local_copy(name))).hexdigest() for name in names]
    assert found == [find_original(name).sha256 for name in names] and len(names) == 31
