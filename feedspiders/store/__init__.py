"""A home's histories and feeds on disk."""
