"""Filling the pages' templates. Every value is escaped, so none can bring markup into a page."""

import time
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from feedspiders import __version__
from feedspiders.exporters.feed import rfc3339
from feedspiders.extract.filters import holds_word
from feedspiders.health.status import SiteStatus
from feedspiders.history.after_visit import CHART_DAYS, day_of
from feedspiders.markup.links import absolute
from feedspiders.markup.text import counted, html_to_text, parse_fragment, shorten, xml_safe
from feedspiders.preview.protocol import LIST_PICKS, WATCH_PICKS
from feedspiders.problems import Reason, as_problem
from feedspiders.site import NAME
from feedspiders.watch.lines import lines_of
from feedspiders.web.advice import in_form_words, in_page_words, in_plain_words
from feedspiders.web.changes import direction_of, edit_html, passages_in, pattern_like, title_html
from feedspiders.web.fields import CHANGE_WORDS, FIELDS, FORMAT_NAMES, NAME_FIELD, WATCH_GROUP
from feedspiders.web.service import service_of

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}
_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))
_CHART_HEIGHT, _BAR_STEP = 24, 4
_EXCERPT = 220
# In seconds.
_JUST_NOW = 5


def span(seconds: float) -> str:
    """In the largest unit that fits twice, or exactly."""
    unit, size = next((pair for pair in _UNITS if seconds >= 2 * pair[1] or seconds == pair[1]), _UNITS[-1])
    return f"{round(seconds / size)} {unit}"


def duration(seconds: float) -> str:
    """A setting, in the largest unit that gives it exactly."""
    unit, size = next((pair for pair in _UNITS if seconds >= pair[1] and seconds % pair[1] == 0), _UNITS[-1])
    return f"{seconds / size:.10g} {unit}"


def ago(moment: float) -> str:
    passed = time.time() - moment
    return "just now" if passed < _JUST_NOW else f"{span(passed)} ago"


def ahead(moment: float) -> str:
    left = moment - time.time()
    return "now" if left < 1 else f"in {span(left)}"


def by_day(arrivals: Mapping[str, int]) -> list[int]:
    """New items on each of the chart's days, oldest first."""
    now = time.time()
    return [arrivals.get(day_of(now - age * 86400), 0) for age in reversed(range(CHART_DAYS))]


def bars(counts: list[int]) -> str:
    """An SVG path with a stroke for each day that had items."""
    most = max(counts)
    heights = ((day, max(3, round(count / most * _CHART_HEIGHT))) for day, count in enumerate(counts) if count > 0)
    return "".join(f"M{day * _BAR_STEP + 2} {_CHART_HEIGHT}v-{height}" for day, height in heights)


def _is_paused_untried(one: SiteStatus) -> bool:
    """Whether it was edited while paused, so that its last crawl says nothing of how it stands."""
    return bool(one.site and not one.site.enabled and one.record.definition != one.site.digest)


def paragraphs(html: str) -> list[str]:
    """An article as plain text."""
    return lines_of(parse_fragment(html))


def amount(price: float | str) -> str:
    """As people write it: "349 EUR" for "349.00 EUR"."""
    return (price if isinstance(price, str) else f"{price:.2f}").replace(".00 ", " ").removesuffix(".00")


@pass_context
def advice(context: Context, message: Reason, site_name: str = "") -> Markup:
    """A message in the words of this page. `site_name` says whose controls it names."""
    if not site_name:
        return in_page_words(message)
    return in_page_words(message, context["service"].path_of(site_name), context["path"])


def _encodable(value: object) -> object:
    """JSON can spell half a character, which UTF-8 cannot."""
    return type(value)(xml_safe(value)) if isinstance(value, str) else value


_templates = Environment(
    loader=PackageLoader("feedspiders.web"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_encodable,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"version": __version__, "FIELDS": FIELDS, "FORMAT_NAMES": FORMAT_NAMES, "NAME_FIELD": NAME_FIELD}
_templates.globals |= {"WATCH_GROUP": WATCH_GROUP, "LIST_PICKS": LIST_PICKS, "WATCH_PICKS": WATCH_PICKS}
_templates.tests |= {"site_name": NAME.fullmatch, "held_by": lambda word, text: holds_word(text, word)}
_templates.tests["paused_untried"] = _is_paused_untried
_templates.filters |= {
    "advice": advice,
    "ago": ago,
    "amount": amount,
    "cause": lambda reason: as_problem(reason).cause,
    "change_title": title_html,
    "change_words": CHANGE_WORDS.get,
    "direction": direction_of,
    "edit": edit_html,
    "paragraphs": paragraphs,
    "passages": passages_in,
    "pattern_like": pattern_like,
    "ahead": ahead,
    "bars": bars,
    "by_day": by_day,
    "counted": counted,
    "duration": duration,
    "excerpt": lambda html: shorten(html_to_text(html), _EXCERPT),
    "form_advice": in_form_words,
    "href": lambda link: absolute(link or "", "") or "",
    "plain_advice": in_plain_words,
    "rfc3339": rfc3339,
}


def fragment(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)


def page(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    service = service_of(request)
    values |= {"service": service, "root": service.root, "request": request, "path": request.url.path}
    return HTMLResponse(fragment(template, **values), status, _HEADERS)
