"""Turn any website into an RSS feed."""

__version__ = "1.1.0"
