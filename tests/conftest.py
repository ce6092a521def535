import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.offline import Offline
from tests.support.runs import runs
from tests.support.website import Website
from tests.support.workspace import Workspace

__all__ = ["runs"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Tests reach loopback only, and directly.
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]


@pytest.fixture
def website():
    with Website() as site:
        yield site


@pytest.fixture
def neighbour():
    """A website on another loopback address."""
    with Website("127.0.0.2") as site:
        yield site


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def offline(tmp_path):
    return Offline(tmp_path)
