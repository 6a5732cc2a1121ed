import pytest

from fsbench.data.load import load_dataset
from fsbench.data.sources import http
from fsbench.data.spec import DataSpec, ReadOptions
from tests.data.services import Services


@pytest.fixture
def load(tmp_path):
    """Saves text or bytes as a file, and reads it with the given keys."""

    def read(content, name="t.csv", read=None, **roles):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_dataset(DataSpec(name, folder=tmp_path, read=ReadOptions(**read or {}), **roles))

    return read


@pytest.fixture
def server(monkeypatch, _no_outside_world):
    services = Services()
    for name in ("OPENML", "UCI", "GITHUB"):
        monkeypatch.setenv(f"FSBENCH_{name}_URL", services.url)
    monkeypatch.setattr(http, "_given_up", {})
    monkeypatch.setattr(http, "PAUSE", 0)
    monkeypatch.setattr(http, "TRIES", 1)
    yield services
    services.stop()
