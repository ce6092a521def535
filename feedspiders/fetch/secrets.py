"""A site's headers, cookies, proxy, body and login, with their values from the environment."""

import json
import re
from html import escape
from typing import Any
from urllib.parse import quote, quote_plus, unquote_plus

from feedspiders.errors import DefinitionError
from feedspiders.fetch.addresses import proxy_problem
from feedspiders.site import Site
from feedspiders.site.variables import VARIABLE, UnsetVariable, value_of

FORM_TYPE, _JSON_TYPE = "application/x-www-form-urlencoded", "application/json"

_PERCENT_ENCODED = re.compile(r"(?=.*%)(?:[A-Za-z0-9_.~*!'()+-]|%[0-9A-Fa-f]{2})+")
# A shorter value, such as "1" or "en", would be found all over a page.
_SHORTEST_HIDDEN = 6
_HIDDEN = "REDACTED"
# What a login's checkbox is set to. Hiding these would garble messages.
_SWITCHES = ("", "0", "1", "on", "off", "yes", "no", "true", "false")


class Secrets:
    """Raises DefinitionError if a variable is not set. `$${` stands for a literal `${`."""

    def __init__(self, site: Site) -> None:
        self._site = site.name
        self._in_pages: set[str] = set()
        self._in_messages: set[str] = set()
        self.headers = {name.title(): self._line(f"headers.{name}", text) for name, text in site.headers.items()}
        self.cookies = dict(cookie_pairs(self.headers.pop("Cookie", "")))
        self.cookies |= {name: self._line(f"cookies.{name}", text) for name, text in site.cookies.items()}
        self.proxy = self._line("proxy", site.proxy) if site.proxy else None
        if self.proxy and (problem := proxy_problem(self.proxy)):
            raise DefinitionError(site.name, {"proxy": problem})
        self.body, self.body_type = self._body(site.body)
        fields = site.login.fields if site.login else {}
        self.login_fields = {name: self._login_value(text) for name, text in fields.items()}

    def hide(self, message: str) -> str:
        """For whatever is logged or shown as a message: an error may repeat a secret that was sent."""
        return _without(self._in_messages, message)

    def hide_in_page(self, text: str) -> str:
        """Spares plain words and a login's user name, which may well be part of a headline or a link."""
        return _without(self._in_pages, text)

    def add(self, secret: str, in_pages: bool = True) -> None:
        """Hide this value from now on, in each way that it may be escaped."""
        spellings = {secret, quote(secret), quote(secret, safe=""), quote_plus(secret), json.dumps(secret)[1:-1]}
        spellings |= {escape(secret), escape(secret, quote=False)}
        spellings.discard("")
        self._in_messages |= spellings
        if in_pages:
            self._in_pages |= spellings

    def add_variable(self, value: str) -> None:
        """Hide a value that may or may not be a secret."""
        if len(value) >= _SHORTEST_HIDDEN:
            self.add(value, in_pages=not value.isalpha())

    def _body(self, body: Any) -> tuple[bytes | None, str]:
        if not isinstance(body, str):
            return None if body is None else json.dumps(self._expand("body", body)).encode(), _JSON_TYPE
        text = self._expand("body", body)
        body_type = _JSON_TYPE if text.lstrip().startswith(("{", "[")) else FORM_TYPE
        if self.headers.get("Content-Type", body_type).startswith(FORM_TYPE):
            text = "&".join(self._form_pair(pair) for pair in body.split("&"))
        return text.encode(), body_type

    def _form_pair(self, pair: str) -> str:
        """Only variables after the "=" are encoded. One that stands alone holds whole pairs, and is sent as it is."""
        name, equals, value = pair.partition("=")
        return str(self._expand("body", name)) + equals + VARIABLE.sub(self._form_value, value)

    def _form_value(self, found: re.Match[str]) -> str:
        value = self._value_of("body", found)
        if not found[1]:
            return value
        if not _PERCENT_ENCODED.fullmatch(value):
            return quote_plus(value)
        self.add_variable(unquote_plus(value))
        return value

    def _login_value(self, text: str) -> str:
        """Only the form tells which field is the password, so the login adds that one for pages later."""
        value = VARIABLE.sub(lambda found: self._value_of("login", found), text)
        if value.lower() not in _SWITCHES:
            self.add(value, in_pages=False)
        return value

    def _line(self, key: str, text: str) -> str:
        line = str(self._expand(key, text))
        if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", line):
            raise DefinitionError(self._site, {key: "holds a line break or another control character"})
        return line

    def _expand(self, key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._expand(key, member) for name, member in value.items()}
        if isinstance(value, list):
            return [self._expand(key, member) for member in value]
        if not isinstance(value, str):
            return value
        for found in VARIABLE.finditer(value):
            self.add_variable(self._value_of(key, found))
        return VARIABLE.sub(lambda found: self._value_of(key, found), value)

    def _value_of(self, key: str, found: re.Match[str]) -> str:
        try:
            return value_of(found)
        except UnsetVariable as error:
            raise DefinitionError(self._site, {key: str(error)}) from None


def cookie_pairs(header: str) -> list[tuple[str, str]]:
    """The names and values in a Cookie header."""
    return [pair.strip().partition("=")[::2] for pair in header.split(";") if pair.strip()]


def _without(secrets: set[str], text: str) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_HIDDEN:
            text = text.replace(secret, _HIDDEN)
        else:
            # A short password or user name is hidden only where it is a whole word.
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", _HIDDEN, text)
    return text
