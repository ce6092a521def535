"""The old place of these names, until their users have moved."""

from feedspiders.fetch.browser.task import ItemCounter, find_browser

__all__ = ["ItemCounter", "find_browser"]
