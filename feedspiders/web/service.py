"""What every route works with."""

import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from boltons.cacheutils import LRU
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from feedspiders.actions.previewing import Previewer, question_about
from feedspiders.errors import did_you_mean
from feedspiders.health.status import SiteStatus
from feedspiders.preview.messages import Option, Question
from feedspiders.service.dispatcher import Dispatcher
from feedspiders.service.status_cache import StatusCache
from feedspiders.site import NAME
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.keys import key_of_feed
from feedspiders.store.paths import HEALTH, Home
from feedspiders.web.access import Gatekeeper
from feedspiders.web.update_result import request_marks

# The most articles or sitemap pages that a preview reads.
_PREVIEW_SAMPLE = 5
_KEPT_OPTIONS = 1000


@dataclass(frozen=True, slots=True)
class Service:
    statuses: StatusCache
    dispatcher: Dispatcher
    previewer: Previewer
    gatekeeper: Gatekeeper
    # What the pages have offered to follow, by token.
    options: dict[str, Option] = field(default_factory=lambda: LRU(_KEPT_OPTIONS))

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
        key = key_of_feed(self.home, HEALTH)
        return f"{self.root}/feeds/{HEALTH}.xml" + (f"?key={key}" if key else "")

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
