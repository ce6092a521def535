"""The form for a site. It sets only the keys in FIELDS: others read the environment or run code."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from starlette.requests import Request

from feedspiders.errors import DefinitionError
from feedspiders.extract.text import xml_safe
from feedspiders.fetch.addresses import Origin, origin_of
from feedspiders.home.editing import SitesEditor
from feedspiders.home.naming import free_name, name_for_url
from feedspiders.site import NAME, NAME_RULE, Site, parse_site, with_canonical_keys
from feedspiders.site.secret_keys import secrets_for_server as secret_keys
from feedspiders.site.secret_keys import without_inherited_secrets as cancelling
from feedspiders.site.values import as_list

SELECTORS = ("item_selector", "title_selector", "link_selector", "desc_selector", "date_selector", "image_selector")
FIELDS = ("url", "title", "description", "interval", *SELECTORS, "dynamic")

_LONGEST_VALUE = 4000
_BARE_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)")
_BETWEEN_URLS = re.compile(r"[,;]?\s+(?=https?://)", re.IGNORECASE)
_SWITCH = {"true": True, "false": False}


async def posted_text(request: Request) -> dict[str, str]:
    async with request.form(max_files=0) as form:
        return {key: _one_line(value) for key, value in form.items()}


class SiteForm:
    """`posted` holds each field, and under "shown.FIELD" what it held when the form was opened.

    Only the fields that differ from that are saved, so an edit that was made meanwhile is kept.
    """

    def __init__(
        self, name: str | None, written: Mapping[str, Any], defaults: Mapping[str, Any], posted: Mapping[str, str]
    ) -> None:
        """`name` is None for a new site. `written` holds all the sites."""
        self.name, self._taken = name, written
        self.defaults, self._own = with_canonical_keys(defaults), with_canonical_keys(written.get(name) if name else {})
        self._current = {key: _as_text(self._own.get(key)) for key in FIELDS}
        self._current["dynamic"] = _dynamic_choice(self.defaults | self._own)
        self.shown = {key: posted.get(f"shown.{key}", self._current[key]) for key in FIELDS}
        self.values = {key: posted.get(key, self.shown[key]) for key in FIELDS} | {"name": posted.get("name", "")}
        # By field; "" holds what belongs to none.
        self.problems: dict[str, str] = {}

    @property
    def is_merged(self) -> bool:
        return bool(self._own.get("merge"))

    @property
    def other_keys(self) -> list[str]:
        return [key for key in self._own if key not in FIELDS]

    @property
    def suggested_name(self) -> str:
        try:
            return free_name(name_for_url(_urls(self.values["url"])[0]), self._taken)
        except (IndexError, ValueError):
            return ""

    @property
    def definition(self) -> dict[str, Any]:
        """The site as it would be saved, with the defaults filled in."""
        return self.defaults | self._as_saved()

    def check(self) -> Site | None:
        """The site, if its definition is sound. Fills `problems`."""
        if too_long := [key for key, text in self.values.items() if len(text) > _LONGEST_VALUE]:
            self.problems = dict.fromkeys(too_long, f"is longer than {_LONGEST_VALUE:,} characters")
            return None
        name = "" if self.name else self.values["name"]
        if name and (name in self._taken or not NAME.fullmatch(name)):
            self.problems["name"] = "is taken; choose another" if name in self._taken else NAME_RULE
        if self._leads_elsewhere() and (secrets := secret_keys(self._own)):
            keys = " and ".join(secrets)
            self.problems["url"] = f"would send this site's {keys} to another server; change it in sites.json"
            return None
        try:
            return parse_site(self.name or "new", self._as_saved(), self.defaults)
        except DefinitionError as error:
            self.problems |= {key: cause for key, cause in error.problems.items() if key in FIELDS}
            if others := [f"{key}: {cause}" for key, cause in error.problems.items() if key not in FIELDS]:
                self.problems[""] = f"{'; '.join(others)}. Correct that in sites.json."
            return None

    def save(self, editor: SitesEditor) -> str | None:
        """Gives the site's name, or fills `problems`."""
        self.check()
        for key in self._edited():
            if self._current[key] not in (self.shown[key], self.values[key]):
                self.problems[key] = f'was changed to "{self._current[key]}" meanwhile; save again to replace that'
                self.shown[key] = self._current[key]
        if self.problems:
            return None
        if self.name:
            editor.update(self.name, self._changes(), reset=self._emptied())
            return self.name
        name = self.values["name"] or self.suggested_name
        editor.add({name: self._changes()})
        return name

    def _edited(self) -> list[str]:
        return [key for key in FIELDS if self.values[key] != self.shown[key]]

    def _emptied(self) -> list[str]:
        """The keys that go back to their defaults. The switch cannot be empty, so its default's choice does that."""
        unset = {"dynamic": _dynamic_choice(self.defaults)}
        return [key for key in self._edited() if self.values[key] in ("", unset.get(key))]

    def _as_saved(self) -> dict[str, Any]:
        return {key: value for key, value in self._own.items() if key not in self._emptied()} | self._changes()

    def _changes(self) -> dict[str, Any]:
        changes = {key: self._value_of(key) for key in self._edited() if key not in self._emptied()}
        return changes | cancelling(self.defaults, self._own) if self._leads_elsewhere() else changes

    def _value_of(self, key: str) -> Any:
        text = self.values[key]
        if key == "url":
            urls = _urls(text)
            return urls if len(urls) > 1 else next(iter(urls), None)
        return _SWITCH.get(text, text) if key == "dynamic" else text

    def _leads_elsewhere(self) -> bool:
        known = _origins(as_list(self._own.get("url")))
        return "url" in self._edited() and not (known and _origins(_urls(self.values["url"])) <= known)


def _dynamic_choice(definition: Mapping[str, Any]) -> str:
    written = _as_text(definition.get("dynamic")).lower()
    return {"yes": "true", "1": "true", "no": "false", "0": "false", "": "auto"}.get(written, written)


def _one_line(value: object) -> str:
    return re.sub(r"[\r\n]+", " ", xml_safe(str(value))).strip()


def _as_text(value: Any) -> str:
    return _one_line(" ".join(map(str, as_list(value))))


def _urls(text: str) -> list[str]:
    """Addresses as people type them: with spaces or commas between them, and "https://" going without saying."""
    typed = []
    for part in filter(None, _BETWEEN_URLS.split(text)):
        words = re.split(r"[,;]?\s+", part)
        # A whole address may hold a space, as in "/annual report.html".
        typed += words if all(map(_BARE_HOST.match, words)) else [part]
    return [f"https://{url}" if _BARE_HOST.match(url) else url for url in typed]


def _origins(urls: list[Any]) -> set[Origin]:
    origins = set()
    for url in urls:
        # Such an address is refused when the definition is checked.
        with suppress(ValueError):
            origins.add(origin_of(str(url).strip()))
    return origins
