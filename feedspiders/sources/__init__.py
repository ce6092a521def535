"""The kinds of list that a site may have, and choosing among them.

To add one, write a module with a `SOURCE` (see base.py), and list it in `feedspiders.site.SOURCES`.
"""
