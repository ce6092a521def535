"""The generic spider, and the base of per-site spiders."""

from feedspiders.spiders.selector2rss import SiteSpider

__all__ = ["SiteSpider"]
