"""What a site sends that may be secret, with its values from the environment, and hiding it in what comes back."""

import json
import re
from html import escape
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote, unquote_plus, urlsplit

from w3lib.url import safe_url_string

from feedspiders.errors import DefinitionError
from feedspiders.fetch.addresses import Origin, is_same_server, origin_of
from feedspiders.site import Site
from feedspiders.site.model import PLAIN_HEADERS
from feedspiders.site.secrets import (
    HIDDEN,
    SHORTEST_SECRET,
    VARIABLE,
    UnsetVariable,
    as_sent,
    hidden_arguments,
    is_named_secret,
    value_of,
    with_arguments,
)
from feedspiders.site.values import cookie_pairs, proxy_problem

FORM_TYPE, _JSON_TYPE = "application/x-www-form-urlencoded", "application/json"

# Where the address that an argument belongs to ends, or its next argument begins.
_END_OF_ARGUMENT = r"(?![\w%~+-]|\.\w)"
_JSON_MEMBER = re.compile(r'"([^"]+)"\s*:\s*"([^"]+)"')
_PLAIN_WORDS = re.compile(r"[^\W\d]+([-/. ][^\W\d]+)*|https?://[^/?#]+/?")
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
        # By origin: the hidden arguments of the site's addresses, and what is sent for each.
        self._sent_arguments: dict[Origin, dict[str, str]] = {}
        self._hidden_arguments: dict[str, str] = {}
        self._add_arguments(site)
        self._add_written(site)

    def __bool__(self) -> bool:
        return bool(self._in_messages or self._hidden_arguments)

    def reveal(self, url: str) -> str:
        """The address to send. Only the server that an argument was written for gets it."""
        for origin, arguments in self._sent_arguments.items():
            if is_same_server(origin_of(url), [origin]):
                url = with_arguments(url, arguments)
        return url

    def hide_arguments(self, text: str) -> str:
        """In any address that the text holds. `reveal` undoes it, so a page's link to its next page still works."""
        for sent, hidden in self._hidden_arguments.items():
            if sent in text:
                # An "&" may be written as "&amp;" or "\u0026".
                text = re.sub(rf"(?:(?<=[?&;])|(?<=u0026)){re.escape(sent)}{_END_OF_ARGUMENT}", hidden, text)
        return text

    def hide(self, message: str) -> str:
        """For whatever is logged or shown as a message: an error may repeat a secret that was sent."""
        return _without(self._in_messages, self.hide_arguments(message))

    def hide_in_page(self, text: str) -> str:
        """Spares plain words and a login's user name, which may well be part of a headline or a link."""
        return _without(self._in_pages, self.hide_arguments(text))

    def add(self, secret: str, in_pages: bool = True) -> None:
        """Hide this value from now on, in each way that it may be escaped."""
        spellings = {secret, quote(secret), quote(secret, safe=""), quote_plus(secret), json.dumps(secret)[1:-1]}
        # An address that is itself an argument, as in ?next=, is encoded once more.
        spellings |= {quote(once, safe="") for once in (quote_plus(secret), quote(secret, safe=""))}
        spellings |= {escape(secret), escape(secret, quote=False)}
        spellings.discard("")
        self._in_messages |= spellings
        if in_pages:
            self._in_pages |= spellings

    def add_variable(self, value: str) -> None:
        """Hide a value that may or may not be a secret."""
        if len(value) >= SHORTEST_SECRET:
            self.add(value, in_pages=not value.isalpha())

    def _add_arguments(self, site: Site) -> None:
        for written, hidden in hidden_arguments(site.secret_url).items():
            sent = safe_url_string(f"/?{self._form_pair(written, 'url')}").removeprefix("/?")
            self._hidden_arguments[sent] = hidden
            for url in (url for url in site.secret_url if written in url):
                self._sent_arguments.setdefault(origin_of(url), {})[hidden] = sent

    def _add_written(self, site: Site) -> None:
        """Hide the secrets that are written out in sites.json, just as those from variables are hidden."""
        urls = (*site.secret_url, site.login.url if site.login else "")
        body = (self.body or b"").decode()
        in_body = _JSON_MEMBER.findall(body) if self.body_type == _JSON_TYPE else parse_qsl(body)
        named = [pair for url in urls for pair in parse_qsl(urlsplit(url).query)] + in_body
        for value in (value for name, value in named if is_named_secret(name, value)):
            self.add_variable(value)
        # In "Bearer abc", the last word is the secret.
        headers = [(name, value.rpartition(" ")[2]) for name, value in self.headers.items()]
        proxy_password = unquote(urlsplit(self.proxy or "").password or "")
        for name, value in (*self.cookies.items(), *headers, ("password", proxy_password)):
            # Hiding an Origin header, or a cookie such as region=north-east, would break links and headlines.
            is_plain = name.lower() in PLAIN_HEADERS or any(value in url for url in site.url)
            if not is_plain and (is_named_secret(name, value) or not _PLAIN_WORDS.fullmatch(value)):
                self.add_variable(value)

    def _body(self, body: Any) -> tuple[bytes | None, str]:
        if not isinstance(body, str):
            return None if body is None else json.dumps(self._expand("body", body)).encode(), _JSON_TYPE
        text = self._expand("body", body)
        body_type = _JSON_TYPE if text.lstrip().startswith(("{", "[")) else FORM_TYPE
        if self.headers.get("Content-Type", body_type).startswith(FORM_TYPE):
            text = "&".join(self._form_pair(pair) for pair in body.split("&"))
        return text.encode(), body_type

    def _form_pair(self, pair: str, key: str = "body") -> str:
        for found in VARIABLE.finditer(pair):
            value = self._value_of(key, found)
            self.add_variable(value)
            if "%" in value:
                self.add_variable(unquote_plus(value))
        return as_sent(pair)

    def _login_value(self, text: str) -> str:
        """It is hidden in messages only. The login hides it in pages too, once the form shows it to be a password."""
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


def _without(secrets: set[str], text: str) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, HIDDEN)
        else:
            # A short password or user name is hidden only where it is a whole word.
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", HIDDEN, text)
    return text
