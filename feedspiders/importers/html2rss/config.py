"""The shape of a configuration."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from feedspiders.importers.syntax import Section
from feedspiders.site.values import Lower, Many

Word = Annotated[str, Lower]
Position = Annotated[int, Field(ge=-10_000, le=10_000)]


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
