"""Turn any website into an RSS feed."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from feedspiders.library import find_items

__all__ = ["__version__", "find_items"]
__version__ = "1.2.3"


def __getattr__(name: str) -> Any:
    # Every command imports this package, and most need neither Scrapy nor a parser.
    if name == "find_items":
        from feedspiders.library import find_items

        return find_items
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
