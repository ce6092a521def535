"""The generic spider, and the base of per-site spiders."""

from feedspiders.spiders.base import SiteSpider

__all__ = ["SiteSpider"]
