"""The feed formats. Each is a function from a `Feed` to bytes, so the same history gives the same file."""

from collections.abc import Callable

from feedspiders.exporters.atom import render_atom
from feedspiders.exporters.feed import Feed
from feedspiders.exporters.json_feed import render_json_feed
from feedspiders.exporters.rdf import render_rdf
from feedspiders.exporters.rss import render_rss

RENDERERS: dict[str, Callable[[Feed], bytes]] = {
    "rss": render_rss,
    "atom": render_atom,
    "json": render_json_feed,
    "rdf": render_rdf,
}
