"""Errors whose message is meant for the user: what went wrong, where, and what to do next."""

import os
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from traceback import extract_tb

from feedspiders.problems import Problem, Reason, as_problem, joined, key, problem


class FeedspidersError(Exception):
    """A failure that is reported by its problem alone, with no traceback. Its one argument is a `Reason`."""

    exit_code = 1

    @property
    def problem(self) -> Problem:
        return as_problem(self)


class UsageError(FeedspidersError):
    """A wrong command, an unknown site or an unreadable input file."""

    exit_code = 2


class DefinitionError(UsageError):
    """A site's definition is wrong. `reasons` maps each wrong key to its cause, and `lines` to where it stands."""

    def __init__(self, site: str, reasons: Mapping[str, Reason], lines: Mapping[str, int] | None = None) -> None:
        self.site, self.reasons = site, dict(reasons)
        causes = [about_key(name, cause) for name, cause in reasons.items()]
        if lines:
            located = zip((lines[name] for name in reasons), causes, strict=True)
            causes = [problem("wrong-key", "line {line}: {cause}", line=line, cause=cause) for line, cause in located]
        words = 'site "{site}" in sites.json, {causes}' if lines else 'site "{site}" in sites.json: {causes}'
        super().__init__(problem("wrong-definition", words, site=site, causes=joined(*causes)))

    @property
    def problems(self) -> dict[str, str]:
        """The reasons in the words of sites.json."""
        return {name: str(reason) for name, reason in self.reasons.items()}


class CrawlError(FeedspidersError):
    """A page did not come, or cannot be read."""


class LimitError(CrawlError):
    """The input is past one of the stated limits."""


class NoListError(CrawlError):
    """The page came, but what it shows must not be taken for the list. The site is then `empty`."""


class WallError(NoListError):
    """A login form, a consent page, a browser check or a maintenance notice stands in the page's place."""


class RedesignError(NoListError):
    """The list is still on the page, but the selectors now match something else."""


class HttpError(CrawlError):
    """The server answered with an error status."""

    def __init__(self, reason: Reason, status: int) -> None:
        super().__init__(reason)
        self.status = status

    @property
    def is_gone(self) -> bool:
        return self.status in (404, 410)


class StoreError(FeedspidersError):
    """A file of the home cannot be read or written."""


def about_key(name: str, cause: Reason) -> Problem:
    """An empty name stands for the definition as a whole."""
    return problem("wrong-key", "{key}: {cause}" if name else "{cause}", key=key(name), cause=cause)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing."""
    nearest = get_close_matches(word, list(known), n=1)
    return f' (did you mean "{nearest[0]}"?)' if nearest else ""


def describe_exception(error: BaseException) -> str:
    """One line in place of a traceback: the error, and the last line of the user's own code that it passed."""
    own = [frame for frame in extract_tb(error.__traceback__) if not is_library(frame.filename)]
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own and not isinstance(error, SyntaxError) else ""
    return f"{type(error).__name__}: {error}{place}"


def is_library(path: str) -> bool:
    """Whether a module's file is ours, Python's or an installed package's, and so not the user's own."""
    return path.startswith((os.path.dirname(__file__), os.path.dirname(os.__file__), "<")) or "site-packages" in path
