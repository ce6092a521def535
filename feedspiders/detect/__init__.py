"""Selectors for a page's list: detected, found again after a redesign, or picked by a click."""

from feedspiders.detect.candidate import Candidate
from feedspiders.detect.lists import detect_lists
from feedspiders.detect.pick import pick_field, pick_lists
from feedspiders.detect.repair import find_again
from feedspiders.detect.sightings import KnownItem

__all__ = ["Candidate", "KnownItem", "detect_lists", "find_again", "pick_field", "pick_lists"]
