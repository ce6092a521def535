"""Secrets in a definition: environment variables, and the arguments of an address that are never published or logged.

`${NAME}` in a value stands for a variable, and `$${` for a literal `${`. Everywhere outside a request, a secret
argument stands as `api_key=REDACTED`.
"""

import os
import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote_plus, unquote

VARIABLE = re.compile(r"\$\$\{|\$\{(\w+)\}")

HIDDEN = "REDACTED"
# A shorter value, such as "1" or "en", would be found all over a page.
SHORTEST_SECRET = 6

# What makes a name that of a secret: these anywhere in it, and these as whole words.
SECRET_PARTS = "token|secret|passw(?:or)?d|passphrase|signature|credential|sess(?:ion)?_?id"
SECRET_WORDS = "pass|pwd|sig|jwt|auth|authorization"

_SECRET_NAME = re.compile(
    rf"{SECRET_PARTS}|\b({SECRET_WORDS})\b"
    r"|(api|access|app|auth|client|consumer|feed|licen[cs]e|pass|private|rss|subscription|user) ?key|\bapp ?id\b"
)
# A bare `key` as often names a section or a sort order, as in ?key=news01 or ?key=2041. Its value has to decide.
_MAYBE_SECRET_NAME = re.compile(r"key$|\bsid\b|\bsession\b")
_RANDOM_VALUE = re.compile(r"(?=.*(\d[A-Za-z]|[a-z][A-Z].*[a-z][A-Z])).{8,}|(?=.*[A-Za-z])(?=.*\d)\w{14,}")
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_PERCENT_ENCODED = re.compile(r"(?=.*%)(?:[A-Za-z0-9_.~*!'()+-]|%[0-9A-Fa-f]{2})+")
_HIDDEN_ARGUMENT = re.compile(rf"([^=]*=)?{HIDDEN}\d*")


class UnsetVariable(ValueError):
    pass


def value_of(found: re.Match[str]) -> str:
    """What a match of VARIABLE stands for."""
    if not (variable := found[1]):
        return "${"
    if variable not in os.environ:
        raise UnsetVariable(f"the environment variable {variable} is not set; export it first")
    return os.environ[variable].strip()


def has_variable(value: object) -> bool:
    """Anywhere in a text, or in the texts that a list or an object holds."""
    return any(VARIABLE.findall(str(value)))


def expand(text: str) -> str:
    return VARIABLE.sub(value_of, text)


def literal(text: str) -> str:
    """The value that stands for this very text."""
    return text.replace("${", "$${")


def is_named_secret(name: str, value: str) -> bool:
    """Whether the name of an argument, a cookie or a header says that this value is a key or a token."""
    words = _BETWEEN_WORDS.sub(" ", unquote(name)).lower().strip()
    if _SECRET_NAME.search(words):
        return len(value) >= SHORTEST_SECRET or (bool(value) and "pass" in words)
    return bool(_MAYBE_SECRET_NAME.search(words) and _RANDOM_VALUE.fullmatch(value))


def hidden_arguments(urls: Iterable[str]) -> dict[str, str]:
    """Each secret `name=value` in the addresses, with what stands for it. A second value of a name gets a number."""
    hidden: dict[str, str] = {}
    for argument in (argument for url in urls for argument in _arguments(url)):
        name, equals, value = argument.partition("=")
        if argument in hidden or _HIDDEN_ARGUMENT.fullmatch(argument):
            continue
        if "${" in argument or ("{" not in value and is_named_secret(name, value)):
            plain = HIDDEN if "${" in name else f"{name}{equals}{HIDDEN}"
            earlier = sum(other.rstrip("0123456789") == plain for other in hidden.values())
            hidden[argument] = f"{plain}{earlier + 1}" if earlier else plain
    return hidden


def with_arguments(url: str, replacements: Mapping[str, str]) -> str:
    """The address with each `name=value` that is among the replacements exchanged."""
    path, mark, rest = url.partition("?")
    query, hash_mark, fragment = rest.partition("#")
    arguments = (replacements.get(argument, argument) for argument in query.split("&"))
    return f"{path}{mark}{'&'.join(arguments)}{hash_mark}{fragment}"


def hide_arguments(url: str) -> str:
    return with_arguments(url, hidden_arguments([url]))


def as_sent(argument: str) -> str:
    """An argument of a query or a form, with its variables filled in. Raises UnsetVariable.

    Only a variable after the "=" is encoded. One that stands alone holds whole arguments.
    """

    def encoded(found: re.Match[str]) -> str:
        value = value_of(found)
        return quote_plus(value) if found[1] and not _PERCENT_ENCODED.fullmatch(value) else value

    name, equals, value = argument.partition("=")
    return expand(name) + equals + VARIABLE.sub(encoded, value)


def without_hidden_arguments(url: str) -> str:
    """For a link that people follow. A server would refuse the word that stands for a key."""
    if HIDDEN not in url:
        return url
    kept = "&".join(argument for argument in _arguments(url) if not _HIDDEN_ARGUMENT.fullmatch(argument))
    address, hash_mark, fragment = url.partition("#")
    return address.partition("?")[0] + (kept and f"?{kept}") + hash_mark + fragment


def _arguments(url: str) -> list[str]:
    query = url.partition("#")[0].partition("?")[2]
    return query.split("&") if query else []
