"""A site's headers, cookies, proxy and body, with their values from the environment."""

import json
import os
import re
from html import escape
from typing import Any
from urllib.parse import quote, quote_plus

from feedspiders.errors import DefinitionError
from feedspiders.site import Site

_VARIABLE = re.compile(r"\$\$\{|\$\{(\w+)\}")
# A shorter value, such as "1" or "en", would be found all over a page.
_SHORTEST_HIDDEN = 6
_HIDDEN = "REDACTED"


class Access:
    """Raises DefinitionError if a variable is not set. `$${` stands for a literal `${`."""

    def __init__(self, site: Site) -> None:
        self._site = site.name
        self._spellings: set[str] = set()
        self.headers = {name.title(): self._line(f"headers.{name}", text) for name, text in site.headers.items()}
        self.cookies = {name: self._line(f"cookies.{name}", text) for name, text in site.cookies.items()}
        self.proxy = self._line("proxy", site.proxy) if site.proxy else None
        if self.proxy and not self.proxy.startswith(("http://", "https://")):
            raise DefinitionError(site.name, {"proxy": "must start with http:// or https://"})
        self.body: bytes | None = None
        self.body_type = "application/json"
        if isinstance(site.body, str):
            self.body = self._expand("body", site.body).encode()
            if not site.body.lstrip().startswith(("{", "[")):
                self.body_type = "application/x-www-form-urlencoded"
        elif site.body is not None:
            self.body = json.dumps(self._expand("body", site.body)).encode()

    def hide(self, text: str) -> str:
        """For whatever is logged or stored: a page or an error may repeat a secret that it was sent."""
        for spelling in sorted(self._spellings, key=len, reverse=True):
            text = text.replace(spelling, _HIDDEN)
        return text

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
        return _VARIABLE.sub(lambda found: self._read(key, found[1]) if found[1] else "${", value)

    def _read(self, key: str, variable: str) -> str:
        if variable not in os.environ:
            raise DefinitionError(self._site, {key: f"the environment variable {variable} is not set; export it first"})
        secret = os.environ[variable].strip()
        if len(secret) >= _SHORTEST_HIDDEN:
            self._spellings |= {
                secret,
                quote(secret, safe=""),
                quote_plus(secret),
                escape(secret),
                json.dumps(secret)[1:-1],
            }
        return secret
