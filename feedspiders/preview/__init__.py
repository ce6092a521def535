"""The worker process that previews, picks and repairs. It visits a site as a crawl does, and stores nothing."""
