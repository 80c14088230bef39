import functools

import pytest
from tiny_models import save_tiny_model
from tiny_reference import one_thread

from caresnb.models.local import weights


@pytest.fixture(autouse=True)
def one_thread_and_no_weights(monkeypatch):
    """No test inherits a network from another."""
    monkeypatch.setattr(weights, "_loaded", {})
    with one_thread():
        yield


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A function from an architecture to its folder, which is shared and must not be changed."""
    return functools.cache(lambda name: save_tiny_model(tmp_path_factory.mktemp(name), name))
