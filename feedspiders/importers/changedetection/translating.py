"""A watch, with what its tags and the settings hand down, as a site: its request, its timing and what it looks at."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from feedspiders.importers import dialects, watches
from feedspiders.importers.changedetection.config import (
    Application,
    BrowserStep,
    GlobalSettings,
    Hours,
    Options,
    Prices,
    Tag,
    WatchConfig,
)
from feedspiders.importers.translation import TranslatedSite, Untranslatable, as_duration

_TODAY = re.compile(r"""\{%-?\s*now\s+(["'])([\w/+-]+)\1\s*,\s*(["'])([^"'{}]+)\3\s*-?%\}""")
# Part of the User-Agent that changedetection.io sends unless the user has chosen another.
_STOCK_AGENT = "Chrome/87.0.4280.66"
# The browser here waits for the page by itself.
_NEEDLESS_STEPS = ("", "Choose one", "Goto site", "Wait for seconds", "Wait for text", "Wait for text in element")
# The lists that a watch's tags add to.
_ADDED_UP = (
    *("include_filters", "subtractive_selectors", "ignore_text", "extract_text", "extract_lines_containing"),
    *("trigger_text", "text_should_not_be_present"),
)

_SLASHED = re.compile(r"/(.+)/([a-z]*)", re.DOTALL)
_OF_JSON = re.compile(r"(?:json|jq|jqraw):(.*)", re.DOTALL)
_STOCK_CHANGES = {"in_stock_only": ["restock"], "all_changes": ["restock", "sellout"]}
_LIMITS = {"<": "below", ">": "above"}


@dataclass(frozen=True, slots=True)
class Installation:
    settings: GlobalSettings
    tags: Mapping[str, Tag]
    # What proxies.json holds.
    proxies: Any
    # The headers in a file of that name.
    headers_in: Callable[[str], Mapping[str, str]]
    has_new_layout: bool

    def site_for(self, uuid: str, watch: WatchConfig) -> TranslatedSite:
        application, tags = self.settings.application, self._tags_of(watch)
        site = watches.new_watch(watch.url, watch.title or watch.page_title, watch.link_to_open)
        site.set(tags=list(dict.fromkeys(filter(None, (tag.title.strip() for tag in tags)))))
        if watch.paused or application.all_paused:
            site.keys["enabled"] = False
        _add_address(site)
        self._add_request(site, uuid, watch, tags)
        self._add_timing(site, watch, tags)
        self._add_receivers(site, watch, tags)
        for key in _ADDED_UP:
            setattr(watch, key, [line for owner in (watch, *tags) for line in getattr(owner, key)])
        if watch.processor == "restock_diff":
            prices = next((tag.prices for tag in tags if tag.overrides_watch), watch.prices)
            _add_prices(site, prices, watch.include_filters if self.has_new_layout else ())
        elif watch.processor == "text_json_diff":
            _add_text_filters(site, watch, application)
        else:
            site.missing.append(f"processor: {watch.processor:.40} has no counterpart; the page's text can be watched")
        return site

    def _tags_of(self, watch: WatchConfig) -> list[Tag]:
        def fits(pattern: str) -> bool:
            url = watch.url.lower()
            return bool(pattern) and (fnmatchcase(url, pattern) if re.search(r"[*?\[]", pattern) else pattern in url)

        tags = [self.tags[uuid] for uuid in watch.tags if uuid in self.tags]
        tags += [
            tag
            for uuid, tag in self.tags.items()
            if uuid not in watch.tags and fits(tag.url_match_pattern.strip().lower())
        ]
        return tags if watch.tags else [*tags, *(Tag(title=name) for name in watch.tag.split(",") if name.strip())]

    def _add_request(self, site: TranslatedSite, uuid: str, watch: WatchConfig, tags: Sequence[Tag]) -> None:
        chosen = (owner.fetch_backend for owner in _owners(watch, tags, "fetch_backend"))
        backend = next((one for one in chosen if one not in ("", "system")), self.settings.application.fetch_backend)
        agent = self.settings.requests.default_ua.get(backend) or _STOCK_AGENT
        headers = {} if _STOCK_AGENT in agent else {"User-Agent": agent}
        files = ("headers.txt", f"{uuid}/headers.txt", *(f"headers-{_file_name(tag)}.txt" for tag in tags))
        for more in (watch.headers, self.settings.headers, *map(self.headers_in, files)):
            headers |= {name.strip().title(): value for name, value in more.items()}
        watches.add_request(site, watch.method or "GET", watch.body, headers)
        if any(map(watches.is_template, (site.keys.get("body", ""), *headers.values()))):
            site.missing.append("the request's body or headers hold a template, which is not run; write its result")
        if watch.ignore_status_codes:
            site.notes.append("a page that comes with an error status counts as a failure, and is not compared")
        with site.translating("proxy"):
            proxy = next(
                filter(None, (one.proxy for one in _owners(watch, tags, "proxy"))), self.settings.requests.proxy
            )
            site.set(proxy=proxy not in ("", "no-proxy") and self._proxy_url(proxy))
        if backend != "html_requests":
            site.set(dynamic=True)
            for step in watch.browser_steps:
                with site.translating("browser_steps"):
                    _add_step(site, step)
            if watch.webdriver_js_execute_code.strip():
                site.missing.append("webdriver_js_execute_code: a script from a file is never run")

    def _proxy_url(self, key: str) -> str:
        for number, proxy in enumerate(self.settings.requests.extra_proxies):
            if key == f"ui-{number}{proxy.proxy_name}":
                return proxy.proxy_url
        listed = self.proxies.get(key) if isinstance(self.proxies, dict) else None
        if not isinstance(listed, dict) or not isinstance(listed.get("url", 0), str | None):
            raise Untranslatable("the backup does not hold its address")
        return str(listed["url"] or "")

    def _add_timing(self, site: TranslatedSite, watch: WatchConfig, tags: Sequence[Tag]) -> None:
        requests = self.settings.requests
        own = (one for one in _owners(watch, tags, "time_between_check") if not one.time_between_check_use_default)
        seconds = next(filter(None, (one.time_between_check.in_seconds for one in own)), 0)
        seconds = seconds or requests.time_between_check.in_seconds
        hours = watch.time_schedule_limit if watch.time_schedule_limit.enabled else requests.time_schedule_limit
        if hours.enabled and (schedule := _cron(hours, seconds)):
            zone = hours.timezone or self.settings.application.scheduler_timezone_default
            site.set(schedule=schedule, timezone=site.keys.get("timezone", zone))
            return
        site.set(interval=as_duration(seconds))
        if hours.enabled:
            site.notes.append('it is checked at all hours, since its hours do not fit one cron line; see "schedule"')

    def _add_receivers(self, site: TranslatedSite, watch: WatchConfig, tags: Sequence[Tag]) -> None:
        owners, application = _owners(watch, tags, "notification"), self.settings.application
        if application.all_muted or any(owner.notification_muted for owner in owners):
            site.keys["notify"] = None
            return
        urls = next(filter(None, (owner.notification_urls for owner in owners)), application.notification_urls)
        watches.add_receivers(site, urls)
        if urls and (watch.notification_title or watch.notification_body):
            site.notes.append("its messages have the usual wording, since a template is not run")


def _owners(watch: WatchConfig, tags: Sequence[Tag], setting: str) -> list[Options]:
    """The watch, and then those of its tags that hand this setting down."""
    return [watch, *(tag for tag in tags if getattr(tag, f"{setting}_group_mode") != "off")]


def _file_name(tag: Tag) -> str:
    return re.sub(r"[\W_]", "", tag.title).lower()


def _add_address(site: TranslatedSite) -> None:
    url = site.keys["url"]
    if url.startswith("source:"):
        url = url.removeprefix("source:")
        site.missing.append("source: it compares the markup; to watch an attribute, end watch_selector in ::attr(NAME)")
    for today in _TODAY.finditer(url):
        site.set(timezone=today[2].lower() not in ("utc", "local") and today[2])
    site.keys["url"] = _TODAY.sub(r"{date:\4}", url)
    if watches.is_template(site.keys["url"]):
        site.missing.append("url: it holds a template, which is not run; only today's date can be filled in")


def _add_step(site: TranslatedSite, step: BrowserStep) -> None:
    """What a step types may be a password, so a message names only its operation."""
    operation = step.operation.removesuffix(" if exists")
    if operation == "Click element":
        site.keys.setdefault("click", []).append(_selector(step.selector.removeprefix("xpath=")))
    elif operation == "Click element containing text" and '"' not in step.optional_value:
        site.keys.setdefault("click", []).append(
            f'//body//*[not(self::script)][text()[contains(., "{step.optional_value}")]]'
        )
    elif operation == "Scroll down":
        site.set(scroll=site.keys.get("scroll", 0) + 1)
    elif operation == "Remove elements":
        site.extend("remove_selector", [_selector(step.selector)])
    elif operation not in _NEEDLESS_STEPS:
        hint = '; for a login form, set "login"' if operation == "Enter text in field" else ""
        raise Untranslatable(f'"{operation:.40}" has no counterpart{hint}')


def _cron(hours: Hours, seconds: float) -> str:
    """A cron line that checks at least every `seconds`, or "" unless all days have the same whole hours."""
    days = {str(number): day for number, day in enumerate(hours.week) if day.enabled}
    windows = {(day.start_time, day.duration.in_seconds / 3600) for day in days.values()}
    start, length = windows.pop() if len(windows) == 1 else ("", 0)
    if (
        not re.fullmatch(r"[0-9][0-9]?:00", start)
        or length % 1
        or not 0 < length <= 24 - int(start[:-3])
        or seconds > 86400
    ):
        return ""
    span = f"{int(start[:-3])}-{int(start[:-3]) + int(length) - 1}"
    times = f"0 {span}/{int(seconds // 3600)}" if seconds >= 3600 else f"*/{max(int(seconds // 60), 1)} {span}"
    return f"{times} * * {','.join(days)}"


def _selector(written: str) -> str:
    written = written.strip()
    if found := re.match(r"xpath1?:|(?=\(*/)", written):
        return dialects.checked_xpath(written[found.end() :])
    return written.replace(":-soup-contains(", ":contains(")


def _add_text_filters(site: TranslatedSite, watch: WatchConfig, application: Application) -> None:
    _add_selectors(site, watch.include_filters)
    watches.watch_all_unless_selected(site)
    for written in (*watch.subtractive_selectors, *application.global_subtractive_selectors):
        with site.translating("subtractive_selectors"):
            site.extend("remove_selector", [_selector(written)])
    _add_words(site, "ignore", "ignore_text", [*watch.ignore_text, *application.global_ignore_text])
    watches.keep_only_lines(site, (re.escape(text.strip()) for text in watch.extract_lines_containing))
    if watch.extract_text:
        with site.translating("extract_text"):
            watches.keep_only_lines(site, (_pattern(text) or re.escape(text.strip()) for text in watch.extract_text))
            raise Untranslatable('only whole lines can be kept, so "ignore" leaves the lines that hold a match')
    _add_words(site, "while_present", "trigger_text", watch.trigger_text)
    _add_words(site, "while_absent", "text_should_not_be_present", watch.text_should_not_be_present)
    _add_kinds_of_change(site, watch)
    _add_conditions(site, watch)
    if watch.check_unique_lines:
        site.notes.append("check_unique_lines: a line that comes back is a change here")
    if watch.llm_intent.strip():
        site.notes.append("llm_intent: every change is told, since no language model judges them")


def _add_selectors(site: TranslatedSite, include_filters: Sequence[str]) -> None:
    for written in include_filters:
        with site.translating("include_filters"):
            if of_json := _OF_JSON.match(written.strip()):
                watches.watch_part_of_json(site, of_json[1])
            else:
                site.extend("watch_selector", [_selector(written)])


def _pattern(text: str) -> str | None:
    """The pattern in a text such as /pattern/flags, or None. Without flags it ignores case, as all do here."""
    if not (found := _SLASHED.fullmatch(text.strip())):
        return None
    if "s" in found[2] or "\\n" in found[1]:
        raise Untranslatable("a pattern cannot reach across lines")
    pattern = f"(?x:{found[1]})" if "x" in found[2] else found[1]
    return dialects.heeding_case(pattern) if found[2] and "i" not in found[2] else pattern


def _add_words(site: TranslatedSite, key: str, part: str, texts: Sequence[str]) -> None:
    for text in texts:
        with site.translating(part):
            pattern, plain = _pattern(text), re.escape(text.strip())
            fitting = watches.fitting_json(pattern or plain)
            site.extend(key, [text.strip() if not pattern and fitting == plain else f"/{fitting}/"])


def _add_kinds_of_change(site: TranslatedSite, watch: WatchConfig) -> None:
    added, removed, replaced = watch.filter_text_added, watch.filter_text_removed, watch.filter_text_replaced
    if added != removed:
        site.set(changes=["added" if added else "removed"])
    if not added == removed == replaced and not (added != removed and replaced):
        site.notes.append("a replaced line counts as one removed and one added, so more changes may be told")


def _add_conditions(site: TranslatedSite, watch: WatchConfig) -> None:
    """A condition that limits the number in a selected text becomes `below` or `above` for a watched price."""
    conditions = [one for one in watch.conditions if one.field not in ("", "None") and one.operator not in ("", "None")]
    all_must_hold = watch.conditions_match_logic == "ALL" or len(conditions) == 1
    for condition in conditions:
        is_limit = condition.operator in _LIMITS and re.fullmatch(r"[0-9]+(\.[0-9]+)?", condition.value.strip())
        if all_must_hold and is_limit and condition.field == "extracted_number" and watch.include_filters:
            site.set(**{_LIMITS[condition.operator]: {"price": float(condition.value)}})
        else:
            site.missing.append(f"conditions: {condition.field:.40} {condition.operator:.20} has no counterpart")


def _add_prices(site: TranslatedSite, prices: Prices, include_filters: Sequence[str]) -> None:
    changes = list(_STOCK_CHANGES.get(prices.in_stock_processing, ()))
    if include_filters:
        _add_selectors(site, include_filters)
        if changes and prices.follow_price_changes:
            site.notes.append("the price is read by its selector, so a change of stock alone is not told")
        changes = []
    else:
        site.set(source="product")
    if prices.follow_price_changes:
        changes = ["drop", "rise", *changes]
        # changedetection.io tells only of prices outside its limits, so its minimum is our `below`.
        site.put("below", "price", prices.price_change_min)
        site.put("above", "price", prices.price_change_max)
        if percent := prices.price_change_threshold_percent:
            site.set(min_change=f"{percent:g}%")
    if not changes:
        site.missing.append("it follows neither a price nor a stock that can be read")
    site.set(changes=changes)
