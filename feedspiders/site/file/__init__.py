"""sites.json as a file: reading it as people save it, and changing it without losing their comments."""
