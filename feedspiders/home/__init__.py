"""Everything on disk: sites.json, the stores and the feeds."""

from feedspiders.home.paths import Home

__all__ = ["Home"]
