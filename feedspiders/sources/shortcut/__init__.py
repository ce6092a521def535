"""A plain request that gives the same items as the browser does, and so stands in for it."""

from feedspiders.sources.shortcut.following import find_by_shortcut, with_shortcut

__all__ = ["find_by_shortcut", "with_shortcut"]
