"""Selectors for a page's list: detected, found again after a redesign, or picked by a click."""

from feedspiders.detect.candidate import Candidate, KnownItem
from feedspiders.detect.html.context import has_listing_address
from feedspiders.detect.lists import detect_lists
from feedspiders.detect.picker.clicks import pick_field, pick_lists
from feedspiders.detect.repair import find_again

__all__ = ["Candidate", "KnownItem", "detect_lists", "find_again", "has_listing_address", "pick_field", "pick_lists"]
