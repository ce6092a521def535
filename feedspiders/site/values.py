"""The kinds of value that sites.json holds, each accepted as people type it."""

import codecs
import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any, Literal, TypeVar, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

import durationpy
import regex
from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from feedspiders.errors import did_you_mean
from feedspiders.site.secrets import (
    VARIABLE,
    hide_arguments,
)

T = TypeVar("T")

_MAX_DURATION = 100 * 365 * 86400
_SECONDS_IN = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_UNIT_WORD = re.compile(r"(s)ec(?:ond)?s?|(m)in(?:ute)?s?|(h)(?:ou)?rs?|(d)ays?|(w)eeks?|(y)ears?")
_DATE_IN_URL = re.compile(r"\{date:([^{}]*)\}")
_DAY_CODE = re.compile(r"%[-_0^]?[aAbBCdDeFgGhHjmuUVwWyY%]")
_XML_NAME = r"[A-Za-z_][A-Za-z0-9_.-]*"

# The changes of a watched page that `changes` can ask for.
_TextChangeKind = Literal["added", "removed"]
_PriceChangeKind = Literal["drop", "rise", "restock", "sellout"]
TEXT_CHANGES, PRICE_CHANGES = frozenset(get_args(_TextChangeKind)), frozenset(get_args(_PriceChangeKind))
# In watch_selector, this starts a JMESPath for a JSON document.
JSON_PATH = "json:"

# In a template, such as "{title} at {company}".
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{\s*([\w:.-]+)\s*\}")


def lacks_scheme(text: str) -> bool:
    """Whether the text would be an address with "https://" before it."""
    return bool(re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)", text))


def check_web_url(url: str) -> str:
    shown = hide_arguments(url)
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        usable = False
    if not usable or re.search(r"[\x00-\x1f]", url) or " " in parts.netloc:
        hint = f'; try "https://{shown}"' if lacks_scheme(url) else ""
        raise ValueError(f"{shown!r} is not an http:// or https:// address{hint}")
    if parts.username is not None:
        raise ValueError('a password in the address would be published; send it in "headers" as "Authorization"')
    if "${" in url:
        raise ValueError('a ${VARIABLE} may stand only in the query of "url", after its "?", which is not published')
    return url


def check_site_url(written: str) -> str:
    """It may hold a date, and variables in its query."""
    if "{" not in written:
        return check_web_url(written)
    if "${" in VARIABLE.sub("", written):
        raise ValueError('a variable is written like ${API_KEY}; close it with "}"')
    url = hide_arguments(written)
    for date_format in _DATE_IN_URL.findall(url):
        if "%" not in date_format or "%" in _DAY_CODE.sub("", date_format):
            raise ValueError(f'"{date_format}" is not a strftime format for a day, as in {{date:%Y/%m/%d}}')
    address = with_date(url, datetime(2000, 1, 1))
    if re.search(r"\{\s*date\b", address, re.IGNORECASE):
        raise ValueError("a date in the address is written like {date:%Y/%m/%d}")
    check_web_url(address)
    return written


def with_date(url: str, today: datetime) -> str:
    return _DATE_IN_URL.sub(lambda found: today.strftime(found[1]), url)


def proxy_problem(proxy: str) -> str | None:
    if proxy.lower().startswith("socks"):
        return "names a SOCKS proxy, which is not supported; use an http:// or https:// proxy"
    return None if re.match("https?://.", proxy) else "must start with http:// or https://"


def template_fields(template: str) -> list[str]:
    return [name for name in _PLACEHOLDER.findall(template) if name]


def fill_template(template: str, value_of: Callable[[str, str], str]) -> str:
    """`value_of` gets each field's name and the template's text before it. A doubled brace stands for itself."""
    return _PLACEHOLDER.sub(
        lambda found: value_of(found[1], template[: found.start()]) if found[1] else found[0][0], template
    )


def pattern_in(word: str) -> str | None:
    """The regular expression of a filter word that is written as /.../."""
    # Case never counts, so the flag that says so is allowed and changes nothing.
    written = re.fullmatch(r"/(.+)/i?", word, re.DOTALL)
    return written[1] if written else None


def cookie_pairs(header: str) -> list[tuple[str, str]]:
    """The names and values in a Cookie header."""
    return [pair.strip().partition("=")[::2] for pair in header.split(";") if pair.strip()]


def as_list(value: Any) -> Any:
    """One value stands for a list of one, and blank members are left out."""
    members = value if isinstance(value, list | tuple) else [value]
    return [member for member in members if member is not None and str(member).strip()]


# The validators of the types at the end. Each raises ValueError with the cause.


def _seconds(value: Any) -> float:
    text = "".join(str(value).lower().split())
    try:
        if re.fullmatch(r"[\d.]+(e[+-]?\d+)?", text):
            seconds = float(text)
        else:
            short = _UNIT_WORD.sub(lambda unit: unit[unit.lastindex or 0], text)
            seconds = durationpy.from_str(short).total_seconds()
    except ValueError:
        seconds = -1
    if not 0 <= seconds <= _MAX_DURATION:
        raise ValueError(f'{value!r} is not a duration; write one such as "30s", "90m", "1h" or "3d"')
    return seconds


def _positive(seconds: float) -> float:
    if not seconds:
        raise ValueError("must be longer than 0 seconds")
    return seconds


def _host(text: str) -> str:
    """The host alone, from a name or an address that may come with a scheme and a port."""
    if text.count(":") > 1 and not re.search(r"[\[/]", text):
        return text.lower()
    if host := urlsplit(text if "//" in text else f"//{text}").hostname:
        return host.rstrip(".")
    raise ValueError(f'{text!r} is not a host such as "intranet.example.org"')


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        zones = {zone.lower(): zone for zone in available_timezones()}
        if name.lower() in zones:
            return zones[name.lower()]
        hint = did_you_mean(name, zones.values())
        raise ValueError(f'{name!r} is not an IANA time zone such as "Europe/Oslo"{hint}') from None
    return name


def _codec(name: str) -> str:
    try:
        b"a".decode(codecs.lookup(name).name, "replace")
    except (LookupError, ValueError):
        raise ValueError(f'{name!r} is not an encoding such as "utf-8" or "windows-1252"') from None
    return name


def _language(tag: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*", tag):
        raise ValueError(f'{tag!r} is not a language code such as "en" or "pt-BR"')
    return tag.replace("_", "-")


# An edit checks each site before and as it is saved, and compiling is most of that work.
@lru_cache(maxsize=16_384)
def _pattern(pattern: str) -> str:
    if "\b" in pattern:
        raise ValueError('in JSON, "\\b" is a backspace; write "\\\\b" for the edge of a word')
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, KeyError, RecursionError, OverflowError) as error:
        raise ValueError(f"{pattern!r} is not a valid regular expression ({error})") from None
    return pattern


def _filter_word(word: str) -> str:
    if pattern := pattern_in(word):
        _pattern(pattern)
        return word
    return " ".join(word.split())


def _cron(expression: str) -> str:
    try:
        if len(expression.split()) != 5:
            raise CronSimError("it needs five fields")
        next(CronSim(expression, datetime(2000, 1, 1)))
    except (CronSimError, StopIteration) as error:
        cause = str(error).lower() or "that time never comes"
        raise ValueError(
            f'{expression!r} is not a cron expression ({cause}); "0 8 * * 1" is minute, hour, day, month and weekday'
        ) from None
    return expression


def _field_name(name: str) -> str:
    if not re.fullmatch(rf"{_XML_NAME}:{_XML_NAME}|[\w.-]+", name):
        raise ValueError(f'{name!r} is not a name such as "company" or "dc:subject"')
    return name


def _prefix(prefix: str) -> str:
    if not re.fullmatch(_XML_NAME, prefix) or prefix.lower().startswith("xml"):
        raise ValueError(f"{prefix!r} cannot be an XML prefix; use letters and digits")
    return prefix


def _namespace(uri: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*:[A-Za-z0-9._~:/?@!$&'()*+,;=-]+(#[A-Za-z0-9._~/-]*)?", uri):
        raise ValueError(f'{uri!r} is not a namespace URI such as "https://example.org/ns#"')
    return uri


def _least_change(value: Any) -> str:
    # "1,000" could be one or a thousand, so a comma needs one or two decimals.
    found = re.fullmatch(r"(\d{1,12}(?:\.\d{1,6}|,\d\d?)?)\s*(%?)", str(value))
    if not found or not float(number := found[1].replace(",", ".")):
        raise ValueError(f'must be a share such as "10%" or an amount such as 5, above 0, not {value!r}')
    return number + found[2]


Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Upper = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)
_DURATION_SCHEMA = WithJsonSchema({"type": ["number", "string"], "examples": ["30s", "90m", "1h", "3d"]})

Many = Annotated[tuple[T, ...], BeforeValidator(as_list)]
Duration = Annotated[float, BeforeValidator(_seconds), _DURATION_SCHEMA]
PositiveDuration = Annotated[float, BeforeValidator(_seconds), AfterValidator(_positive), _DURATION_SCHEMA]
WebUrl = Annotated[str, AfterValidator(check_web_url)]
DatedUrl = Annotated[str, AfterValidator(check_site_url)]
Host = Annotated[str, AfterValidator(_host)]
TimeZone = Annotated[str, AfterValidator(_zone)]
Encoding = Annotated[str, AfterValidator(_codec)]
Language = Annotated[str, AfterValidator(_language)]
Pattern = Annotated[str, AfterValidator(_pattern)]
FilterWord = Annotated[str, AfterValidator(_filter_word)]
Cron = Annotated[str, AfterValidator(_cron)]
FieldName = Annotated[str, AfterValidator(_field_name)]
Prefix = Annotated[str, AfterValidator(_prefix)]
Namespace = Annotated[str, AfterValidator(_namespace)]


ChangeKind = Annotated[Literal[_TextChangeKind, _PriceChangeKind], Lower]


LeastChange = Annotated[
    str, BeforeValidator(_least_change), WithJsonSchema({"type": ["number", "string"], "examples": ["10%", 5]})
]


class Login(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    # The page that holds the form.
    url: WebUrl
    # What to fill in, by the names of the form's fields.
    fields: Annotated[dict[str, str], Field(min_length=1)]


def written_duration(seconds: float) -> str:
    """As sites.json takes it, in the largest unit that divides it."""
    unit = next((unit for unit, size in _SECONDS_IN.items() if seconds and not seconds % size), "s")
    return f"{seconds / _SECONDS_IN[unit]:.15g}{unit}"
