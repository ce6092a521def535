"""html2rss's YAML configurations."""

from feedspiders.importers.html2rss.feeds import is_html2rss, read_html2rss

__all__ = ["is_html2rss", "read_html2rss"]
