import io
import logging

import pytest

from tests.support.runs import runs

__all__ = ["runs"]


@pytest.fixture
def log(caplog):
    """What a crawl's log would show with -L DEBUG. `caplog` also sees the loggers that are kept out of it."""
    caplog.set_level(logging.DEBUG)
    handler = logging.StreamHandler(io.StringIO())
    logging.getLogger().addHandler(handler)
    yield handler.stream
    logging.getLogger().removeHandler(handler)
