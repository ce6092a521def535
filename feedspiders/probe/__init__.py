"""Trying a definition without storing anything: previews and repairs. They run the same spider as a crawl."""
