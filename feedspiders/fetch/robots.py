"""robots.txt: fetching and remembering it, what it allows, and the sitemaps that it names."""

import asyncio
import re
import time
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import urljoin

from protego import Protego

from feedspiders.errors import CrawlError, HttpError, LimitError
from feedspiders.fetch.addresses import origin_of
from feedspiders.fetch.document import Document
from feedspiders.fetch.pacing import Hosts
from feedspiders.fetch.responses import NotSent, http_error
from feedspiders.fetch.sender import Call, Sender
from feedspiders.history.notes import Robots
from feedspiders.problems import problem

_ROBOT_NAME = "feedspiders"
_REMEMBERED_FOR = 86400
# RFC 9309 lets a crawler ignore what comes after 500 KiB.
_MAX_SIZE = 512 * 1024
# A larger file is parsed in a thread, so that other sites do not wait for it.
_QUICK_SIZE = 16 * 1024
# With a longer Crawl-delay, a site of a few pages would never be finished.
_MAX_CRAWL_DELAY = 60
_AGENT_LINE = re.compile(r"(?im)^user[ -]?agent[ \t]*:?[ \t]*([^\s:].*)$")


class RobotsFiles:
    """The robots.txt files that one site meets."""

    def __init__(self, sender: Sender, hosts: Hosts, known: Mapping[str, Robots]) -> None:
        self._sender, self._hosts, self._known = sender, hosts, known
        # The files to remember, by origin.
        self.current = {
            origin: file for origin, file in known.items() if 0 <= time.time() - file.fetched < _REMEMBERED_FOR
        }

    async def obey(self, url: str) -> float:
        """The host's Crawl-delay in seconds. Raises CrawlError if the URL is forbidden."""
        if not (rules := await self._rules_for(url)):
            return 0
        if not rules.can_fetch(url, _ROBOT_NAME):
            advice = "set {key.robots:false} only if the site's owner agrees"
            raise CrawlError(problem("robots-forbid", "robots.txt forbids {url}", advice, url=url))
        return min(max(0, rules.crawl_delay(_ROBOT_NAME) or 0), _MAX_CRAWL_DELAY)

    async def sitemaps_of(self, url: str) -> list[str]:
        rules = await self._rules_for(url)
        return [urljoin(url, sitemap) for sitemap in rules.sitemaps] if rules else []

    async def _rules_for(self, url: str) -> Protego | None:
        origin = "{}://{}:{}".format(*origin_of(url))
        if origin not in self.current:
            async with self._hosts.robots_lock(origin):
                secrets = self._sender.secrets
                # With its own headers or proxy, a site may be shown another file than its neighbours.
                shared = self.current if secrets.headers or secrets.cookies or secrets.proxy else self._hosts.robots
                file = shared.get(origin) or await self._fetch(url, self._known.get(origin))
                self.current[origin] = shared[origin] = file
        text = self.current[origin].text
        if len(text) > _QUICK_SIZE:
            return await asyncio.to_thread(_parsed, text)
        return _parsed(text) if text else None

    async def _fetch(self, url: str, stale: Robots | None) -> Robots:
        sender = self._sender
        try:
            response = await sender.follow(Call(urljoin(url, "/robots.txt")))
        except LimitError:
            return Robots(time.time())  # Endless redirects mean that there is no such file.
        if response.status < 300:
            page = Document(response, sender.limits, hide=sender.secrets.hide_in_page).page
            return Robots(time.time(), _essentials(page.text))
        if response.status < 500 and response.status != 429:
            return Robots(time.time())
        is_refused = sender.is_refused(origin_of(response.url)[1])
        if stale and not is_refused:
            return stale
        advice = "without robots.txt, no page may be fetched"
        message = problem("no-robots", "{error}", advice, error=http_error(response))
        raise (NotSent if is_refused else HttpError)(message, response.status)


@lru_cache(maxsize=64)
def _parsed(text: str) -> Protego:
    return Protego.parse(_AGENT_LINE.sub(_unmistakable_agent, text))


def _unmistakable_agent(line: re.Match[str]) -> str:
    """Protego matches names by prefix, so it would apply the rules for a robot called "Feed" to us."""
    name = re.split(r"[/\s]", line[1].lower())[0]
    agent = name if name == "*" else _ROBOT_NAME if name.strip("*") == _ROBOT_NAME else "another-robot"
    return f"User-agent: {agent}"


def _essentials(text: str) -> str:
    """The lines that can hold a rule. The rest, such as an HTML page served in its place, is not worth storing."""
    lines = (line.partition("#")[0].strip() for line in text[:_MAX_SIZE].splitlines())
    return "\n".join(line for line in lines if line.lower().startswith(("user", "allow", "dis", "site", "crawl")))
