"""Selectors for what a user clicked."""
