import gc

import pytest
from hypothesis import settings

import rrl

gc.set_threshold(50_000)  # as the command does
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture
def write_world(tmp_path):
    """Return a function that saves Prolog text as a world file, and gives its path."""

    def write(text, name="world.pl"):
        path = tmp_path / name
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def blocks():
    return rrl.load_world("blocks")
