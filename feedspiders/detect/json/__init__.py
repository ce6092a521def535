"""JMESPath for the list in a JSON document: detected, found again, or matched with what a page shows."""

from feedspiders.detect.json.lists import detect_in_answer, detect_in_state
from feedspiders.detect.json.matching import dates_of, find_again, find_shown

__all__ = ["dates_of", "detect_in_answer", "detect_in_state", "find_again", "find_shown"]
