"""Telling an ended session on a site that gives no sign of it, and just leaves out the members' items.

After a login, the member's list is compared with a stranger's. The texts that only the member got must then stay.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable

from feedspiders.errors import CrawlError
from feedspiders.fetch.answers import NotSent
from feedspiders.fetch.cookies import Cookies
from feedspiders.fetch.login.session import Comparison
from feedspiders.fetch.login.signs import Answer

_HOUR = 3600
# Where a stranger gets a list too, the session is renewed this often: while the page shows texts that only a member
# gets, and while it shows none, so that nothing tells. Both are far shorter than items stay on a page.
_RENEW_WITH_TEXTS, _RENEW_WITHOUT_TEXTS = 24 * _HOUR, 6 * _HOUR
# A site that refuses strangers may start to show them a list, so a comparison is made again after this long.
_COMPARISON_HOLDS = 30 * 24 * _HOUR
# The session is doubted when no more than this share of the members' texts is left. Old items leave one by one.
_DOUBTED_SHARE = 0.5
_MAX_TEXTS = 200


class PublicLists:
    """The comparisons of one site's lists. Each is filed under its answer's `list_key`."""

    def __init__(
        self, comparisons: dict[str, Comparison], cookies: Cookies, shows_end: Callable[[Answer], bool]
    ) -> None:
        self._comparisons, self._cookies, self._shows_end = comparisons, cookies, shows_end
        for key in [key for key, one in comparisons.items() if not 0 <= time.time() - one.made < _COMPARISON_HOLDS]:
            del comparisons[key]

    def refuses_strangers(self, key: str) -> bool:
        return key in self._comparisons and self._comparisons[key].is_refused

    def can_tell(self, key: str) -> bool:
        """Whether the list is known to look different to a stranger."""
        return self.refuses_strangers(key) or (key in self._comparisons and bool(self._comparisons[key].members_texts))

    async def vouch_for(self, answer: Answer) -> bool:
        """Whether a list that shows no end of the session is known to be a member's."""
        comparison = self._comparisons.get(answer.list_key)
        if comparison is None or comparison.is_refused:
            return comparison is not None
        left = comparison.members_texts & await _texts_in(answer)
        if len(left) <= _DOUBTED_SHARE * len(comparison.members_texts):
            return False
        comparison.members_texts = left
        return True

    async def doubt(self, answer: Answer, ask: Callable[[], Awaitable[Answer]]) -> bool:
        """Whether the session is to be renewed, though the list shows no end of it."""
        if answer.list_key not in self._comparisons:
            # A session of unknown age proves nothing: even an ended one may make the page differ from a stranger's.
            await self.compare(answer, ask)
            return answer.list_key in self._comparisons and not self.refuses_strangers(answer.list_key)
        comparison = self._comparisons[answer.list_key]
        if comparison.is_refused or answer.response.status != 200:
            return False
        age = time.time() - comparison.made
        if not comparison.members_texts:
            return age > _RENEW_WITHOUT_TEXTS
        return age > _RENEW_WITH_TEXTS or not await self.vouch_for(answer)

    async def compare(self, answer: Answer, ask: Callable[[], Awaitable[Answer]]) -> None:
        """Note how a member's list differs from a stranger's, unless the site is in no state to tell."""
        if answer.response.status != 200 or self.refuses_strangers(answer.list_key):
            return
        try:
            with self._cookies.set_aside():
                stranger = await ask()
            if (status := stranger.response.status) >= 500 or status == 429:
                return
            comparison = Comparison(time.time(), is_refused=status != 200 or self._shows_end(stranger))
            # The member asks again, since what differs at each request is no sign of anything. And what the browser
            # saw a page fetch must be the member's.
            again = await ask() if not comparison.is_refused or "playwright" in answer.response.flags else answer
            if not comparison.is_refused:
                steady = await _texts_in(answer) & await _texts_in(again)
                comparison.members_texts = frozenset(sorted(steady - await _texts_in(stranger))[:_MAX_TEXTS])
        except NotSent:
            return
        except CrawlError:
            # A stranger may be led out of reach, or never get the element of wait_for. It may also be a passing fault.
            comparison = Comparison(time.time() - _COMPARISON_HOLDS + _RENEW_WITH_TEXTS, is_refused=True)
        self._comparisons[answer.list_key] = comparison


async def _texts_in(answer: Answer) -> frozenset[int]:
    return await asyncio.to_thread(answer.texts)
