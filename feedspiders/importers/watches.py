"""The options that changedetection.io and urlwatch have in common, as the keys of a watched text."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from feedspiders.extract.json_paths import json_key
from feedspiders.importers.translation import TranslatedSite, Untranslatable, as_template
from feedspiders.notify.receivers import SendError, apprise_service, masked
from feedspiders.site.secrets import literal
from feedspiders.watch.document_text import ALL_TEXT

_JSON_STEP = re.compile(
    r"""\.(?P<name>[\w-]+)|\.?\[(?:\*?|(?P<index>-?[0-9]+))\]|(?:\.?\[|\.)(["'])(?P<quoted>[^"'\\]+)\3\]?"""
)
_QUOTED_KEY = re.compile(r'\\?"((?:\w|\\?-)+)\\?"(?![?*+{\]])(:(?=["\w]))?')


def new_watch(url: str, title: str, shown_url: str) -> TranslatedSite:
    """`shown_url` is where its items lead, if that is not the page itself."""
    site = TranslatedSite("", {"url": url.strip(), "source": "text"}, is_distinct=True)
    site.set(title=" ".join(title.split()))
    site.put("templates", "link", as_template(shown_url.strip()))
    return site


def add_request(site: TranslatedSite, method: str, body: Any, headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        site.put("headers", name.strip(), value.strip())
    method = method.upper()
    if method == "POST" and body:
        site.set(body=body)
    elif method != "GET":
        site.missing.append(f"method: a request is a GET, or a POST with a body, and this is {method[:10]}")


def watch_all_unless_selected(site: TranslatedSite) -> None:
    """Other watchers see menus, sidebars and footers too, and what the user waits for may stand there."""
    site.keys.setdefault("watch_selector", [ALL_TEXT])


def fitting_json(pattern: str) -> str:
    """Other watchers show a line of JSON as `"open": true,`. Here it is `shop.open: true`, and either must match."""

    def either(key: re.Match[str]) -> str:
        return rf'(?:"{key[1]}"|\b{key[1]}(?=:))' + (": ?" if key[2] else "")

    fitting, keys = _QUOTED_KEY.subn(either, pattern)
    return f"{fitting}?" if keys and fitting.endswith(",") else fitting


def keep_only_lines(site: TranslatedSite, patterns: Iterable[str]) -> None:
    """Watch the lines that match one of the patterns, by ignoring all others."""
    if either := "|".join(map(fitting_json, patterns)):
        site.extend("ignore", [f"/^(?!.*?(?:{either}))/"])


def add_receivers(site: TranslatedSite, urls: Iterable[str]) -> None:
    """An address that cannot work is left out, since it would fail every message."""
    for url in filter(None, map(str.strip, urls)):
        if url.startswith("#"):
            continue
        if not is_template(url) and _can_notify(url):
            site.extend("notify", [url])
        else:
            site.notes.append(f"a notification to {masked(literal(url))} is left out: it is no plain Apprise URL")


@lru_cache(maxsize=1024)
def _can_notify(url: str) -> bool:
    try:
        apprise_service(literal(url))
    except SendError:
        return False
    return True


def is_template(text: str) -> bool:
    """In Jinja2's language. JSON has pairs of closing braces too, but never of opening ones."""
    return bool(re.search(r"\{[{%]", text))


def watch_part_of_json(site: TranslatedSite, path: str) -> None:
    """`path` is JSONPath or jq. Those that only name keys and positions have a twin in JMESPath."""
    steps: list[str] = []
    rest = re.sub(r"\s*\|\s*(?=\.)", "", path.strip().removeprefix("$"))
    rest = rest if rest.startswith((".", "[")) else f".{rest}"
    while rest != "." and rest:
        if (step := _JSON_STEP.match(rest)) is None:
            raise Untranslatable("only a path of keys and positions has a counterpart; write it in JMESPath")
        name = step["name"] or step["quoted"]
        steps.append(f".{json_key(name)}" if name else f"[{step['index'] or ''}]")
        rest = rest[step.end() :]
    if steps:
        site.extend("watch_selector", ["json:" + "".join(steps).removeprefix(".")])
