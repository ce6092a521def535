"""The shape of a configuration. Keys that are not listed here are kept, so that they can be reported."""

from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from feedspiders.importers.translation import BrokenFile
from feedspiders.site.values import Lower, Many

Word = Annotated[str, Lower]
Position = Annotated[int, Field(ge=-10_000, le=10_000)]


class Section(BaseModel):
    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {str(key): value for key, value in given.items() if value is not None}
        return {} if given is None else given

    def unknown(self) -> Iterator[str]:
        return iter(self.model_extra or ())


class Step(Section):
    name: Word
    string: str = ""
    pattern: str = ""
    replacement: str | dict[str, str] = ""
    start: Position = 0
    end: Position | None = None


class Selector(Section):
    selector: str = ""
    extractor: Word = "text"
    attribute: str = ""
    static: str = ""
    content_type: str = ""
    post_process: Many[Step] = ()


class Pagination(Section):
    strategy: Word = "rel_next"
    max_pages: int | None = None
    selector: str = ""
    next_url_path: str = ""


def _pages(given: Any) -> Any:
    return {"max_pages": given} if isinstance(given, str) else given


class Items(Section):
    selector: str = ""
    order: Word = ""
    enhance: bool = True
    pagination: Annotated[Pagination, BeforeValidator(_pages)] | None = None


class Selectors(Section):
    """Every other key is a Selector."""

    items: Items = Items()
    categories: Many[str] = ()
    guid: Many[str] = ()


class Channel(Section):
    url: str
    title: str = ""
    description: str = ""
    language: str = ""
    author: str = ""
    image: str = ""
    time_zone: str = ""
    ttl: int = 0
    is_json: bool = Field(False, alias="json")
    strategy: Word = ""
    headers: dict[str, str | None] = {}


class Click(Section):
    selector: str
    max_clicks: Annotated[int, Field(le=100)] = 1


class Scroll(Section):
    iterations: int = 1


class Preload(Section):
    click_selectors: Many[Click] = ()
    scroll_down: Scroll | None = None


class Browserless(Section):
    preload: Preload = Preload()


class Botasaurus(Section):
    wait_for_selector: str = ""
    scroll: bool = False
    scroll_to_bottom: bool = False
    proxy: str = ""
    user_agent: str = ""
    headers: dict[str, str | None] = {}
    cookies: dict[str, str] = {}


class Request(Section):
    """Its other keys are time limits and budgets."""

    browserless: Browserless = Browserless()
    botasaurus: Botasaurus = Botasaurus()


class Parameter(Section):
    default: str | None = None


class Feed(Section):
    channel: Channel
    selectors: Selectors | None = None
    strategy: Word = ""
    headers: dict[str, str | None] = {}
    parameters: dict[str, Parameter] = {}
    params: dict[str, str | None] = {}
    request: Request = Request()


S = TypeVar("S", bound=Section)


def parse(section: type[S], given: Any, where: str) -> S:
    """`where` is the path of keys that leads to `given`, with a final dot."""
    try:
        return section.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        plain = {"missing": "is missing"} | dict.fromkeys(("model_type", "dict_type"), "must hold keys and values")
        cause = plain.get(problem["type"], problem["msg"].replace("Input should", "must"))
        path = (where + ".".join(map(str, problem["loc"]))).rstrip(".")
        raise BrokenFile(
            f"in this html2rss configuration, {path} {cause}; check its spelling and indentation"
        ) from None
