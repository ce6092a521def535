"""One site's visit, from its first request to the entries that it lists."""
