"""JMESPath for the list in a JSON document: detected, found again, or matched with what a page shows."""

from feedspiders.detect.json.lists import detect_in_answer, detect_in_state
from feedspiders.detect.json.matching import find_again, find_shown

__all__ = ["detect_in_answer", "detect_in_state", "find_again", "find_shown"]
