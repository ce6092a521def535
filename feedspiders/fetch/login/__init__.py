"""Logging in through a site's form, and keeping the session."""
