"""Errors whose message is meant for the user: what went wrong, where, and what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches


class FeedspidersError(Exception):
    """A failure that is reported by its message alone, with no traceback."""

    exit_code = 1


class UsageError(FeedspidersError):
    """A wrong command, an unknown site or an unreadable input file."""

    exit_code = 2


class DefinitionError(UsageError):
    """A site's definition is wrong. `problems` maps each wrong key to its cause."""

    def __init__(self, site: str, problems: dict[str, str]) -> None:
        self.site = site
        self.problems = problems
        causes = "; ".join(f"{key}: {cause}" if key else cause for key, cause in problems.items())
        super().__init__(f'site "{site}" in sites.json: {causes}')


class CrawlError(FeedspidersError):
    """A page did not come, or cannot be read."""


class LimitError(CrawlError):
    """The input is past one of the stated limits."""


class HttpError(CrawlError):
    """The server answered with an error status."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_gone(self) -> bool:
        return self.status in (404, 410)


class StoreError(FeedspidersError):
    """A file of the home cannot be read or written."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing."""
    nearest = get_close_matches(word, list(known), n=1)
    return f' (did you mean "{nearest[0]}"?)' if nearest else ""
