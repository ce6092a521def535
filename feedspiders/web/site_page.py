"""One site's page, and its buttons."""

from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from feedspiders.actions.editing import apply_repair, set_enabled, set_word
from feedspiders.actions.previewing import options_question, repair_question
from feedspiders.actions.summaries import stored_items
from feedspiders.errors import CrawlError, StoreError, about_key
from feedspiders.home.upkeep import clean_sites, reset_site
from feedspiders.notify.receivers import receiver_problems
from feedspiders.preview.protocol import Watched
from feedspiders.preview.watched import watched_by
from feedspiders.site import LIST_SELECTOR_KEYS, NAME, Site
from feedspiders.store.histories import read_history
from feedspiders.store.paths import Home
from feedspiders.web.feeds import feed_address
from feedspiders.web.form import posted_text
from feedspiders.web.service import named_site, update_result
from feedspiders.web.templating import page

_SHOWN_ITEMS = 50
_LONGEST_WORD = 4_000

_SHOWN_BEFORE_REPAIR = 10


def show(request: Request) -> Response:
    service, one = named_site(request)
    if not NAME.fullmatch(one.name):
        return service.go_to(one.name)
    # This is asked before the status is read again, so that a crawl that is over has its results on the page.
    is_updating = service.is_updating(one)
    one = service.status_of(one.name)
    formats = one.site.all_formats if one.site else ("rss",)
    warnings = [about_key(key, cause) for key, cause in receiver_problems(one.site).items()] if one.site else []
    return page(
        request,
        "site.html",
        one=one,
        is_updating=is_updating,
        update=update_result(one, request.query_params, is_updating),
        warnings=warnings,
        watched=_watched(service.home, one.site) if one.site else None,
        items=stored_items(service.home, one.name, one.site, _SHOWN_ITEMS),
        addresses={format_name: feed_address(request, one, format_name) for format_name in formats},
    )


def _watched(home: Home, site: Site) -> Watched | None:
    # The site's state tells of a damaged store, or of a pattern that takes too long.
    with suppress(StoreError, CrawlError):
        if (notes := read_history(home, site.name).notes).list_digest == site.list_digest:
            return watched_by(site, notes)
    return None


def leave(request: Request) -> Response:
    """A bookmark of a repair or a choice leads to the site's page, since only a POST may start a fetch."""
    service, one = named_site(request)
    return service.go_to(one.name)


async def ignore(request: Request) -> Response:
    """Ignore lines like one that changed, or watch one that was taken for a counter. Either can be undone."""
    posted = await posted_text(request)
    service, one = await run_in_threadpool(named_site, request)
    key = "never_ignore" if "never_ignore" in posted else "ignore"
    if not 0 < len(word := posted.get(key, "")) <= _LONGEST_WORD:
        raise HTTPException(400, f"Give the words of a line, in at most {_LONGEST_WORD:,} characters.")
    await run_in_threadpool(set_word, service.home, [one.name], key, word, "undo" not in posted)
    return service.go_to(one.name, done="undo" if "undo" in posted else key, word=word)


def update(request: Request) -> Response:
    service, one = named_site(request)
    return service.go_to(one.name, done="update", **service.update(one.name))


def pause(request: Request) -> Response:
    service, one = named_site(request)
    set_enabled(service.home, [one.name], False)
    return service.go_to(one.name, done="pause")


def resume(request: Request) -> Response:
    service, one = named_site(request)
    set_enabled(service.home, [one.name], True)
    return service.go_to(one.name, done="resume")


def clean(request: Request) -> Response:
    service, one = named_site(request)
    dropped, errors = clean_sites(service.home, service.definitions, [one.name])
    if errors:
        raise errors[0]
    return service.go_to(one.name, done="clean", dropped=dropped)


def confirm_reset(request: Request) -> Response:
    return page(request, "reset.html", one=named_site(request)[1])


def reset(request: Request) -> Response:
    service, one = named_site(request)
    reset_site(service.home, one.name)
    service.statuses.refresh()
    return update(request)


async def offer_choices(request: Request) -> Response:
    service, one = await run_in_threadpool(named_site, request)
    answer = await service.previewer.ask(options_question(service.definitions, one.name))
    return page(request, "choose.html", one=one, answer=answer, options=service.offer(answer.options))


async def save_choice(request: Request) -> Response:
    token = (await posted_text(request)).get("option", "")
    service, one = await run_in_threadpool(named_site, request)
    if not await run_in_threadpool(service.follow, one.name, token):
        raise HTTPException(409, "That choice is no longer kept. Press Choose on the site's page again.")
    return service.go_to(one.name, done="choose", **service.update(one.name))


async def propose_repair(request: Request) -> Response:
    service, one = await run_in_threadpool(named_site, request)
    site = service.definitions.site(one.name)
    answer = await service.previewer.ask(repair_question(service.definitions, one.name))
    before = await run_in_threadpool(stored_items, service.home, one.name, site, _SHOWN_BEFORE_REPAIR)
    return page(request, "repair.html", one=one, answer=answer, before=before)


async def save_repair(request: Request) -> Response:
    posted = await posted_text(request)
    service, one = await run_in_threadpool(named_site, request)
    keys = (key for key in posted if key in LIST_SELECTOR_KEYS or key.startswith("fields."))
    await run_in_threadpool(apply_repair, service.home, one.name, {key: posted[key] for key in keys if posted[key]})
    await run_in_threadpool(service.statuses.refresh)
    # A paused site would otherwise never show that the repair worked.
    return service.go_to(one.name, done="repair", **service.update(one.name))
