"""A page's request in the form that may be stored: without its secrets, and without the moment at which it was made.

Nothing tells a key from a public id for sure, so whatever looks like one goes. The request is then tried as it is left.
"""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit

from feedspiders.detect.json.columns import words_of
from feedspiders.site.secrets import SECRET_PARTS, SECRET_WORDS
from feedspiders.sources.shortcut.model import Request

# A request may lose a harmless argument, since it is tried afterwards. So more names count here than in a site's `url`.
_SECRET_WORDS = (
    f"{SECRET_PARTS}|{SECRET_WORDS}|key|apikey|bearer|session|sid|csrf|xsrf|nonce|hmac|credentials|ticket|cookie|otp"
)
_SECRET_NAME = re.compile(rf"(?:{_SECRET_WORDS})|\w*(?:{SECRET_PARTS}|apikey|nonce|csrf)\w*")
# A secret that is named inside a longer text: an address, a GraphQL query, JSON in a string.
_NAMED_IN_TEXT = re.compile(rf"""(?:{_SECRET_WORDS})\\?["']?(?:=|:\s*\\?["'])[^&"'\\]""", re.IGNORECASE)
_RUN = re.compile(r"[A-Za-z0-9]{8,}")
_CHANGE_OF_CASE_OR_KIND = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z][A-Za-z]?[A-Z\d])")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-", re.IGNORECASE)
_MOMENT = re.compile(r"[12]\d{9}(?:\d{3}|\.\d+)?|\d{4}-\d\d-\d\d[T ]\d\d:.*|0\.\d{8,}")
# GraphQL names a stored query by its hash.
_QUERY_HASH = re.compile(r'"sha256Hash":\s*"\w+"')


def storable(request: Request, site_url: str) -> Request | None:
    """None if a secret cannot be taken out. What stands in the site's own address is none."""
    url = urlsplit(request.url)
    public = set(re.split(r"[/?&=#.]", unquote(site_url)))
    if request.method not in ("GET", "POST") or "@" in url.netloc:
        return None
    if any(_is_unfit("", part, public) for part in unquote(url.path).split("/")):
        return None
    try:
        body = _body(request.body, public)
    except (ValueError, RecursionError):
        return None
    address = url._replace(query=_arguments(url.query, public), fragment="").geturl()
    return Request(address, request.method, body, request.headers)


def names_a_secret(text: str) -> bool:
    return bool(_NAMED_IN_TEXT.search(text))


def _arguments(query: str, public: set[str]) -> str:
    """Those that stay keep their spelling."""
    pairs = ((pair, *map(unquote_plus, pair.partition("=")[::2])) for pair in query.split("&") if pair)
    return "&".join(pair for pair, name, value in pairs if not _is_unfit(name, value or name, public))


def _body(body: str, public: set[str]) -> str:
    """Raises ValueError for a body that is neither JSON nor a form."""
    if not body.lstrip().startswith(("{", "[")):
        parse_qsl(body, keep_blank_values=True, strict_parsing=True)
        if "\n" in body:
            raise ValueError("a multipart body")
        return _arguments(body, public)
    value = json.loads(body)
    kept = _members(value, public)
    return body if kept == value else json.dumps(kept, separators=(",", ":"))


def _members(value: Any, public: set[str]) -> Any:
    if isinstance(value, dict):
        return {name: _members(one, public) for name, one in value.items() if not _is_unfit(name, one, public)}
    if isinstance(value, list):
        return [_members(one, public) for one in value if not _is_unfit("", one, public)]
    return value


def _is_unfit(name: str, value: Any, public: set[str]) -> bool:
    if name == "sha256Hash" or value is None or isinstance(value, bool) or str(value) in public:
        return False
    if any(map(_SECRET_NAME.fullmatch, words_of(name))):
        return True
    if isinstance(value, dict | list):
        return False
    text = _QUERY_HASH.sub("", str(value))
    return bool(_MOMENT.fullmatch(text) or _UUID.search(text)) or names_a_secret(text) or _looks_random(text)


def _looks_random(text: str) -> bool:
    def is_random(run: str) -> bool:
        changes = len(_CHANGE_OF_CASE_OR_KIND.findall(run))
        return (
            changes >= 3
            or (len(run) >= 16 and any(map(str.isdecimal, run)))
            or bool(_SECRET_NAME.match(run.lower()) and changes)
        )

    return any(map(is_random, _RUN.findall(text)))
