"""The limits on input. Each is a Scrapy setting and an environment variable of the same name."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from feedspiders.errors import LimitError, UsageError
from feedspiders.problems import problem

MB = 1024 * 1024


def _setting_name(limit: str) -> str:
    return f"FEEDSPIDERS_MAX_{limit.upper()}"


@dataclass(frozen=True, slots=True)
class Limits:
    page_mb: int = 20
    sitemap_mb: int = 50
    sitemap_urls: int = 50_000
    nesting: int = 2_000
    redirects: int = 10
    items: int = 10_000
    pdf_pages: int = 2_000
    file_mb: int = 20
    browser_mb: int = 1024

    @classmethod
    def load(cls, settings: Mapping[str, Any] | None = None) -> "Limits":
        """The limits that `settings` gives, else the environment, else the defaults."""
        values = {}
        for field in fields(cls):
            name = _setting_name(field.name)
            value = settings.get(name) if settings is not None else None
            text = str(os.environ.get(name, field.default) if value is None else value).strip()
            if not text.isdecimal() or not int(text):
                raise UsageError(f"{name} must be a whole number above 0, not {text!r}")
            values[field.name] = int(text)
        return cls(**values)

    def exceeded(self, limit: str, what: str) -> LimitError:
        """The error for `what` being past the limit of that name."""
        unit = {"nesting": "levels of nesting", "sitemap_urls": "URLs", "pdf_pages": "pages"}.get(limit, limit)
        amount = f"{getattr(self, limit):,} {'MB' if limit.endswith('_mb') else unit}"
        cause, advice = "{what} is past the limit of {amount}", "raise {setting} if that is intended"
        return LimitError(problem("past-limit", cause, advice, what=what, amount=amount, setting=_setting_name(limit)))

    def check_items(self, count: int, url: str, what: str = "items") -> None:
        if count > self.items:
            raise self.exceeded("items", f"{url}, with {count:,} {what},")
