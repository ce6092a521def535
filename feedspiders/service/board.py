"""Earlier names, until the pages use the new ones."""

from pathlib import Path

from feedspiders.home import Home
from feedspiders.home.status import SiteStatus as Standing
from feedspiders.service.status_cache import StatusCache as Board

__all__ = ["Board", "Standing", "last_good_file"]


def last_good_file(home: Home) -> Path:
    return home.last_good_sites
