"""The kinds of list that a site may have, and finding the one behind a URL. Start at `finding.find_list`.

A source proposes a list and reads it; see `base.Source`. It never asks another source: `choosing.py` ranks them.
"""
