"""Signals to connect to with `crawler.signals.connect`, like Scrapy's own."""

# Sent after a good crawl's store and feeds are written, with `site` (its name) and `new_items` (a list of FeedItems).
site_published = object()
