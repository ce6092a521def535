"""What a crawl tells of each site."""

import logging
from dataclasses import dataclass

from feedspiders.history.record import GOOD_OUTCOMES
from feedspiders.markup.text import counted

_LOG_LEVELS = {"ok": logging.INFO, "unchanged": logging.INFO, "partial": logging.WARNING}


@dataclass(frozen=True, slots=True)
class Result:
    """`outcome` is one of a crawl's, or "invalid" for a wrong definition or an unknown site.

    A result without a name is about the home as a whole.
    """

    name: str
    outcome: str
    message: str = ""
    items: int = 0
    new_items: int = 0

    @property
    def exit_code(self) -> int:
        return 0 if self.outcome in GOOD_OUTCOMES else 2 if self.outcome == "invalid" else 1

    @property
    def log_level(self) -> int:
        return _LOG_LEVELS.get(self.outcome, logging.ERROR)

    def __str__(self) -> str:
        counts = f", {counted(self.items, 'item')}, {self.new_items} new" if self.outcome in GOOD_OUTCOMES else ""
        summary = f"{self.name}: {self.outcome}{counts}" if self.name and self.outcome != "invalid" else ""
        return ": ".join(filter(None, (summary, self.message)))
