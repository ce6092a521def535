"""The `channel` key: the optional channel elements of RSS 2.0, held to what feed validators accept."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from feedspiders.errors import did_you_mean
from feedspiders.site.values import FieldName, Language, Many, WebUrl, as_list

EMAIL = re.compile(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+( \(.+\))?")
_MEMBER_NAME = re.compile(r"#text|@?(?:[A-Za-z_][\w.-]*:)?[A-Za-z_][\w.-]*", re.ASCII)
_MAX_DEPTH = 10


def _email(text: str) -> str:
    if named := re.fullmatch(r"(.+?)\s*<(.+)>", text):
        text = f"{named[2]} ({named[1]})"
    if not EMAIL.fullmatch(text):
        raise ValueError(f'{text!r} is not an e-mail address such as "ada@example.org (Ada)"')
    return text


def _moment(text: Any) -> datetime:
    try:
        moment = datetime.fromisoformat(text) if re.match(r"\d{4}-", str(text)) else parsedate_to_datetime(str(text))
    except (ValueError, TypeError):
        raise ValueError(f'{text!r} is not a date such as "2026-03-03T10:00:00Z"') from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _content(value: Any, depth: int = 0) -> str | dict[str, Any]:
    """A prefixed element's text, or an object of its attributes (`@name`), its text (`#text`) and its children."""
    if not isinstance(value, dict):
        return _text(value)
    if depth > _MAX_DEPTH:
        raise ValueError(f"is nested more than {_MAX_DEPTH} levels deep")
    members: dict[str, Any] = {}
    for name, member in value.items():
        if not _MEMBER_NAME.fullmatch(name) or name.startswith("@xmlns"):
            raise ValueError(f'{name!r} is not "#text", an attribute such as "@href" or a name such as "dc:title"')
        is_child = name[0] not in "@#"
        members[name] = [_content(child, depth + 1) for child in as_list(member)] if is_child else _text(member)
    return members


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError(f"has {json.dumps(value, default=str)} where text belongs")
    return value if isinstance(value, str) else json.dumps(value)


def _names_in(elements: dict[str, Any]) -> Iterator[str]:
    for name, values in elements.items():
        yield name.removeprefix("@")
        for value in values:
            if isinstance(value, dict):
                yield from _names_in(value)


def _short_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


Email = Annotated[str, AfterValidator(_email)]
Moment = Annotated[datetime, BeforeValidator(_moment)]
Weekday = Annotated[
    Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    BeforeValidator(lambda day: str(day).strip().title()),
]


class Element(BaseModel):
    # Most sites have no `channel`, so its validators are built on first use.
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


class Category(Element):
    name: str
    domain: str | None = None


class Image(Element):
    url: WebUrl
    title: str | None = None
    link: WebUrl | None = None
    width: Annotated[int, Field(ge=1, le=144)] | None = None
    height: Annotated[int, Field(ge=1, le=400)] | None = None
    description: str | None = None


class Cloud(Element):
    domain: str
    port: Annotated[int, Field(ge=1, le=65535)]
    path: str
    registerProcedure: str = ""
    protocol: Literal["xml-rpc", "soap", "http-post"]


class TextInput(Element):
    title: str
    description: str
    name: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9:._-]*$")]
    link: WebUrl


class Channel(Element):
    title: str | None = None
    link: WebUrl | None = None
    description: str | None = None
    language: Language | None = None
    copyright: str | None = None
    managingEditor: Email | None = None
    webMaster: Email | None = None
    pubDate: Moment | None = None
    lastBuildDate: Moment | None = None
    category: Many[Annotated[Category, _short_for("name")]] = ()
    generator: str | None = None
    docs: WebUrl | None = None
    cloud: Cloud | None = None
    ttl: Annotated[int, Field(ge=1)] | None = None
    image: Annotated[Image, _short_for("url")] | None = None
    rating: str | None = None
    textInput: TextInput | None = None
    skipHours: Many[Annotated[int, Field(ge=0, le=23)]] = ()
    skipDays: Many[Weekday] = ()
    # The elements with a prefixed name, which sites.json lists beside the others.
    prefixed: dict[FieldName, Many[Annotated[Any, AfterValidator(lambda value: _content(value))]]] = {}

    @property
    def prefixed_names(self) -> list[str]:
        """Those of children and attributes too, each of whose prefixes must stand for a namespace."""
        return [name for name in _names_in(self.prefixed) if ":" in name and not name.startswith("xml:")]

    @model_validator(mode="before")
    @classmethod
    def _set_prefixed_apart(cls, elements: Any) -> Any:
        if not isinstance(elements, dict):
            return elements
        known = {name.lower(): name for name in cls.model_fields if name != "prefixed"}
        sorted_out: dict[str, Any] = {"prefixed": {}}
        for name, value in elements.items():
            if ":" in name:
                sorted_out["prefixed"][name] = value
            elif rss_name := known.get(name.lower().replace("_", "")):
                sorted_out[rss_name] = value
            else:
                raise ValueError(f'"{name}" is not an RSS 2.0 channel element{did_you_mean(name, known.values())}')
        return sorted_out
