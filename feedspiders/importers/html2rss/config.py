"""The shape of a configuration."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from feedspiders.importers.syntax import ConfigModel
from feedspiders.site.values import Lower, Many

Word = Annotated[str, Lower]
Position = Annotated[int, Field(ge=-10_000, le=10_000)]


class PostProcess(ConfigModel):
    name: Word
    string: str = ""
    pattern: str = ""
    replacement: str | dict[str, str] = ""
    start: Position = 0
    end: Position | None = None


class FieldConfig(ConfigModel):
    selector: str = ""
    extractor: Word = "text"
    attribute: str = ""
    static: str = ""
    content_type: str = ""
    post_process: Many[PostProcess] = ()


class Pagination(ConfigModel):
    strategy: Word = "rel_next"
    max_pages: int | None = None
    selector: str = ""
    next_url_path: str = ""


def _pages(given: Any) -> Any:
    return {"max_pages": given} if isinstance(given, str) else given


class Items(ConfigModel):
    selector: str = ""
    order: Word = ""
    enhance: bool = True
    pagination: Annotated[Pagination, BeforeValidator(_pages)] | None = None


class SelectorsConfig(ConfigModel):
    """Every other key is a FieldConfig."""

    items: Items = Items()
    categories: Many[str] = ()
    guid: Many[str] = ()


class ChannelConfig(ConfigModel):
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


class ClickConfig(ConfigModel):
    selector: str
    max_clicks: Annotated[int, Field(le=100)] = 1


class Scroll(ConfigModel):
    iterations: int = 1


class Preload(ConfigModel):
    click_selectors: Many[ClickConfig] = ()
    scroll_down: Scroll | None = None


class Browserless(ConfigModel):
    preload: Preload = Preload()


class Botasaurus(ConfigModel):
    wait_for_selector: str = ""
    scroll: bool = False
    scroll_to_bottom: bool = False
    proxy: str = ""
    user_agent: str = ""
    headers: dict[str, str | None] = {}
    cookies: dict[str, str] = {}


class RequestConfig(ConfigModel):
    """Its other keys are time limits and budgets."""

    browserless: Browserless = Browserless()
    botasaurus: Botasaurus = Botasaurus()


class Parameter(ConfigModel):
    default: str | None = None


class FeedConfig(ConfigModel):
    channel: ChannelConfig
    selectors: SelectorsConfig | None = None
    strategy: Word = ""
    headers: dict[str, str | None] = {}
    parameters: dict[str, Parameter] = {}
    params: dict[str, str | None] = {}
    request: RequestConfig = RequestConfig()
