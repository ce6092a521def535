"""The states that a site can be in. `health/status.py` decides which."""

from enum import StrEnum, auto


class State(StrEnum):
    # A crawl's outcome is one of these five.
    OK = auto()
    UNCHANGED = auto()
    PARTIAL = auto()
    EMPTY = auto()
    FAILED = auto()
    # The feed is written, but may follow the wrong thing.
    UNSURE = auto()
    # Nothing new has come for too long, or no crawl has.
    STALE = auto()
    INVALID = auto()
    PAUSED = auto()
    NEW = auto()

    @property
    def is_broken(self) -> bool:
        """Whether the last crawl gave no feed."""
        return self in (State.EMPTY, State.FAILED, State.INVALID)

    @property
    def needs_a_look(self) -> bool:
        return self.is_broken or self in (State.PARTIAL, State.UNSURE, State.STALE)

    @property
    def exit_code(self) -> int:
        return 2 if self is State.INVALID else int(self.is_broken)
