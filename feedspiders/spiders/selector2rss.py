"""The generic spider."""

from feedspiders.spiders.base import FeedSpider


class Selector2Rss(FeedSpider):
    """Crawls any site of sites.json: by its selectors, its detected source or its own spider."""

    name = "selector2rss"
    crawls_all_sites = True
