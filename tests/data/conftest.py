import warnings

import pytest
from data.loopback import running

from caresnb.data.loading import load
from caresnb.data.public import is_on_disk
from caresnb.errors import CaresnbWarning


@pytest.fixture(scope="session")
def loopback():
    with running() as server:
        yield server


@pytest.fixture(autouse=True)
def server(loopback, monkeypatch):
    """The server that every download in these tests goes to."""
    return loopback.reset(monkeypatch)


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    """An empty folder in the place of `CARESNB_DATA`."""
    folder = tmp_path / "data"
    folder.mkdir()
    monkeypatch.setenv("CARESNB_DATA", str(folder))
    return folder


@pytest.fixture
def put(data_folder):
    """A function that writes text as `<benchmark-id>/<file>` in the data folder."""

    def write(name, text):
        (data_folder / name).parent.mkdir(parents=True, exist_ok=True)
        (data_folder / name).write_bytes(text.encode())
        return data_folder / name

    return write


@pytest.fixture(scope="session")
def real():
    """A function from an id to its real items, read once, with `attrs["warnings"]` as one text."""
    tables = {}

    def read(name):
        if name not in tables:
            if not is_on_disk(name):
                pytest.skip(f"needs all of {name} in the folder that CARESNB_DATA names")
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", CaresnbWarning)
                tables[name] = load(name)
            tables[name].attrs["warnings"] = "\n".join(str(each.message) for each in caught)
        return tables[name]

    return read
