"""What a crawl tells of each site."""

import logging
from dataclasses import dataclass

from feedspiders.history.state import State
from feedspiders.markup.text import counted


@dataclass(frozen=True, slots=True)
class Result:
    """A result without a name is about the home as a whole."""

    name: str
    # The crawl's outcome, or INVALID for a wrong definition or an unknown site.
    outcome: State
    message: str = ""
    items: int = 0
    new_items: int = 0
    is_unsure: bool = False

    @property
    def state(self) -> State:
        return State.UNSURE if self.is_unsure else self.outcome

    @property
    def exit_code(self) -> int:
        return self.state.exit_code

    @property
    def log_level(self) -> int:
        return logging.ERROR if self.state.is_broken else logging.WARNING if self.state.needs_a_look else logging.INFO

    def __str__(self) -> str:
        counts = "" if self.state.is_broken else f", {counted(self.items, 'item')}, {self.new_items} new"
        summary = f"{self.name}: {self.state}{counts}" if self.name and self.state is not State.INVALID else ""
        return ": ".join(filter(None, (summary, self.message)))
