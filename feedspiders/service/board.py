"""Earlier names, until the pages use the new ones."""

from feedspiders.home.status import SiteStatus as Standing
from feedspiders.service.status_cache import StatusCache as Board

__all__ = ["Board", "Standing"]
