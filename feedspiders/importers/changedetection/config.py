"""The shape of changedetection.io's settings, tags and watches. Other keys have no bearing on what is watched."""

from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, FiniteFloat

from feedspiders.importers.syntax import ConfigModel
from feedspiders.site.values import Many

# Its forms store a blank field as "".
BlankOrNumber = Annotated[FiniteFloat | None, BeforeValidator(lambda value: None if value == "" else value)]
Headers = Annotated[dict[str, str], BeforeValidator(lambda value: value or {})]

_SECONDS = {"weeks": 7 * 86400, "days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


class BackupModel(ConfigModel):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class Span(BackupModel):
    weeks: BlankOrNumber = None
    days: BlankOrNumber = None
    hours: BlankOrNumber = None
    minutes: BlankOrNumber = None
    seconds: BlankOrNumber = None

    @property
    def in_seconds(self) -> float:
        return sum((getattr(self, unit) or 0) * seconds for unit, seconds in _SECONDS.items())


class Day(BackupModel):
    enabled: bool = True
    start_time: str = "00:00"
    duration: Span = Span(hours=24)


class Hours(BackupModel):
    """When a watch may be checked."""

    enabled: bool = False
    timezone: str = ""
    monday: Day = Field(default_factory=Day)
    tuesday: Day = Field(default_factory=Day)
    wednesday: Day = Field(default_factory=Day)
    thursday: Day = Field(default_factory=Day)
    friday: Day = Field(default_factory=Day)
    saturday: Day = Field(default_factory=Day)
    sunday: Day = Field(default_factory=Day)

    @property
    def week(self) -> list[Day]:
        """From Sunday, as cron counts."""
        return [self.sunday, self.monday, self.tuesday, self.wednesday, self.thursday, self.friday, self.saturday]


class Prices(BackupModel):
    in_stock_processing: str = "in_stock_only"
    follow_price_changes: bool = True
    price_change_min: BlankOrNumber = None
    price_change_max: BlankOrNumber = None
    price_change_threshold_percent: BlankOrNumber = None


class BrowserStep(BackupModel):
    operation: str = ""
    selector: str = ""
    optional_value: str = ""


class WatchCondition(BackupModel):
    field: str = ""
    operator: str = ""
    value: str = ""


class Options(BackupModel):
    """What a watch has, and a tag hands down."""

    title: str = ""
    include_filters: Many[str] = Field(default=(), validation_alias=AliasChoices("include_filters", "css_filter"))
    subtractive_selectors: Many[str] = ()
    ignore_text: Many[str] = ()
    extract_text: Many[str] = ()
    extract_lines_containing: Many[str] = ()
    trigger_text: Many[str] = ()
    text_should_not_be_present: Many[str] = ()
    notification_urls: Many[str] = ()
    notification_muted: bool = False
    fetch_backend: str = "system"
    proxy: str = ""
    time_between_check: Span = Field(default_factory=Span)
    time_between_check_use_default: bool = False
    prices: Prices = Field(
        default=Prices(), validation_alias=AliasChoices("processor_config_restock_diff", "restock_settings")
    )


class Tag(Options):
    url_match_pattern: str = ""
    overrides_watch: bool = False
    # Before there were modes, a tag handed down its notifications and none of the other three.
    notification_group_mode: str = "on"
    fetch_backend_group_mode: str = "off"
    proxy_group_mode: str = "off"
    time_between_check_group_mode: str = "off"


class WatchConfig(Options):
    url: str
    page_title: str = ""
    link_to_open: str = ""
    paused: bool = False
    processor: str = "text_json_diff"
    tags: Many[str] = ()
    # Very old files have the names here, with commas between them.
    tag: str = ""
    method: str = "GET"
    body: str = ""
    headers: Headers = {}
    ignore_status_codes: bool = False
    time_schedule_limit: Hours = Field(default_factory=Hours)
    browser_steps: Many[BrowserStep] = ()
    webdriver_js_execute_code: str = ""
    filter_text_added: bool = True
    filter_text_removed: bool = True
    filter_text_replaced: bool = True
    check_unique_lines: bool = False
    conditions: Many[WatchCondition] = ()
    conditions_match_logic: str = "ALL"
    notification_title: str = ""
    notification_body: str = ""
    llm_intent: str = ""


class Proxy(BackupModel):
    proxy_name: str = ""
    proxy_url: str = ""


class Requests(BackupModel):
    time_between_check: Span = Span(hours=3)
    time_schedule_limit: Hours = Field(default_factory=Hours)
    proxy: str = ""
    extra_proxies: Many[Proxy] = ()
    default_ua: dict[str, str | None] = {}


class Application(BackupModel):
    all_paused: bool = False
    all_muted: bool = False
    fetch_backend: str = "html_requests"
    global_ignore_text: Many[str] = ()
    global_subtractive_selectors: Many[str] = ()
    notification_urls: Many[str] = ()
    scheduler_timezone_default: str = ""
    tags: dict[str, Any] = {}


class GlobalSettings(BackupModel):
    headers: Headers = {}
    requests: Requests = Field(default_factory=Requests)
    application: Application = Field(default_factory=Application)


class SettingsFile(BackupModel):
    """changedetection.json, or url-watches.json, which holds the watches too."""

    settings: GlobalSettings = Field(default_factory=GlobalSettings)
    watching: dict[str, Any] = {}
