"""What every route works with, and what came of a request to crawl a site."""

import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from boltons.cacheutils import LRU
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from feedspiders.actions.editing import follow_option
from feedspiders.actions.previewing import Previewer, question_about
from feedspiders.errors import did_you_mean
from feedspiders.health.status import SiteStatus
from feedspiders.history.record import GOOD_OUTCOMES, Crawl
from feedspiders.preview.protocol import Option, PickerPage, Question
from feedspiders.service.dispatcher import Dispatcher
from feedspiders.service.status_cache import StatusCache
from feedspiders.site import NAME
from feedspiders.site.definitions import Definitions
from feedspiders.store.paths import HEALTH, Home
from feedspiders.store.privacy import key_query
from feedspiders.web.access import Gatekeeper

# The most articles or sitemap pages that a preview reads.
_PREVIEW_SAMPLE = 5
_KEPT_OPTIONS, _KEPT_QUESTIONS, _KEPT_PAGES = 1000, 200, 6


@dataclass(frozen=True, slots=True)
class Service:
    statuses: StatusCache
    dispatcher: Dispatcher
    previewer: Previewer
    gatekeeper: Gatekeeper
    # What the pages have offered to follow, by token.
    options: dict[str, Option] = field(default_factory=lambda: LRU(_KEPT_OPTIONS))
    # By token too: the previews that a picker could be opened for, and the pages that open pickers show.
    picker_questions: dict[str, Question] = field(default_factory=lambda: LRU(_KEPT_QUESTIONS))
    picker_pages: dict[str, PickerPage] = field(default_factory=lambda: LRU(_KEPT_PAGES))

    @property
    def home(self) -> Home:
        return self.statuses.home

    @property
    def definitions(self) -> Definitions:
        return self.statuses.definitions

    @property
    def root(self) -> str:
        """The path that every route is under: "" or "/PREFIX"."""
        return self.gatekeeper.base_path

    @property
    def health_path(self) -> str:
        return f"{self.root}/feeds/{HEALTH}.xml{key_query(self.home, HEALTH)}"

    def status_of(self, name: str) -> SiteStatus:
        """As it is on disk at this moment."""
        self.statuses.refresh()
        sites = self.statuses.sites
        if name not in sites:
            raise HTTPException(404, f'There is no site "{name}"{did_you_mean(name, sites)}.')
        return sites[name]

    def is_updating(self, one: SiteStatus) -> bool:
        """Whether a crawl of the site runs, or is about to."""
        due = self.dispatcher.next_crawl(one)
        return self.dispatcher.is_busy_with(one.name) or (due is not None and due < time.time() + 1)

    def update(self, name: str) -> dict[str, float]:
        """Crawl the site soon. Gives the query that asks how that went. Raises UsageError for a wrong definition."""
        self.definitions.site(name)
        marks = request_marks(self.statuses.sites.get(name))
        self.dispatcher.request(name)
        return marks

    def preview_question(self, name: str, definition: dict[str, Any], afresh: bool) -> Question:
        return question_about(self.definitions, name, definition, sample=_PREVIEW_SAMPLE, afresh=afresh)

    def offer(self, options: Sequence[Option]) -> dict[str, Option]:
        """Keep the options, and give them by token. A page gets only tokens, so no post can choose what is fetched."""
        by_token = {secrets.token_urlsafe(12): option for option in options}
        self.options.update(by_token)
        return by_token

    def follow(self, name: str, token: str) -> bool:
        """False for an option that is no longer kept, or that is for another address than the site's."""
        option, site = self.options.get(token), self.status_of(name).site
        if not (option and site and option.url in site.url):
            return False
        follow_option(self.home, name, option)
        return True

    def path_of(self, name: str) -> str:
        """The site's page or, where its name cannot be part of a path, the page that mends that."""
        if NAME.fullmatch(name):
            return f"{self.root}/sites/{name}"
        return f"{self.root}/rename?{urlencode({'name': name})}"

    def go_to(self, name: str | None, **query: object) -> Response:
        """To a site's page, or to the dashboard. `done` in the query names the notice to show there."""
        path = self.path_of(name) if name else f"{self.root}/"
        return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303)


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def named_site(request: Request) -> tuple[Service, SiteStatus]:
    service = service_of(request)
    return service, service.status_of(request.path_params["name"])


def request_marks(one: SiteStatus | None) -> dict[str, float]:
    """The query by which `update_result` finds a requested crawl: the time now, and that of the last crawl."""
    return {"asked": time.time(), "after": (one and one.record.last_attempt) or 0}


@dataclass(frozen=True, slots=True)
class UpdateResult:
    """What came of a request to crawl a site. The page's address identifies the request; see `request_marks`."""

    is_pending: bool
    # Oldest first. A crawl that was already running at the request counts too, since it may have found the new items.
    crawls: list[Crawl]

    @property
    def new_items(self) -> int:
        return sum(crawl.new_items for crawl in self.crawls)

    @property
    def failure(self) -> Crawl | None:
        return next((crawl for crawl in self.crawls[-1:] if crawl.outcome not in GOOD_OUTCOMES), None)


def update_result(one: SiteStatus, query: Mapping[str, str], is_updating: bool) -> UpdateResult | None:
    """None if the query names no request."""
    with suppress(KeyError, ValueError):
        asked, after = float(query["asked"]), float(query["after"])
        since = [crawl for crawl in reversed(one.record.last_crawls) if crawl.at > after]
        own = next((number for number, crawl in enumerate(since, 1) if crawl.at >= asked), None)
        return UpdateResult(own is None and is_updating, since[:own])
    return None
