"""The usual case: a page of real size whose bytes differ at each request, with no new item."""

import json
import re
import sys
from collections.abc import Collection
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from statistics import mean

from benchmarks.comparison import Comparison, size_options
from benchmarks.farm import Sample, farm
from benchmarks.measure import cost_of, home_with
from benchmarks.pages import SELECTORS, real_size_listing
from benchmarks.rss_bridge import NoItems, query_for, rss_bridge
from feedspiders.extract.page import Page
from feedspiders.sources.detection import main_list
from feedspiders.store.histories import read_history
from feedspiders.store.paths import Home

# RSS-Bridge is given the same, so that both programs do the same work.
_COMPARED = ("item", "title", "link")


def main() -> None:
    options = size_options(__doc__, sites=400)
    options.add_argument("--pages", type=Path, help="a folder of saved pages with a labels.json, for generated ones")
    given = options.parse_args()
    pages = _saved_pages(given.pages) if given.pages else [(Sample(real_size_listing().encode()), SELECTORS)]
    with farm(samples=[sample for sample, _ in pages]) as web, rss_bridge() as peer:
        readable = []
        for number, (sample, selectors) in enumerate(pages):
            # A page is left out for both programs if either finds no list on it.
            url = web.url(0, f"/sample/{number}")
            found = main_list(Page(url, sample.body.decode(sample.encoding, "replace")))
            with suppress(NoItems):
                peer([query_for({"url": url, **selectors})])
                if found and not found.is_minor:
                    readable.append(number)
        written = {
            f"s{n}": {"url": web.url(n, f"/sample/{number}"), **pages[number][1]}
            for n, number in zip(range(given.sites + 1), cycle(readable))
        }
        with (
            home_with(written) as with_selectors,
            home_with({name: {"url": site["url"]} for name, site in written.items()}) as detected,
            home_with({"s0": written["s0"]}) as single,
        ):
            queries = [query_for(site) for site in written.values()]
            peer(queries[:20])
            comparison = Comparison(single, given.sites)
            cases = {"Written selectors": with_selectors, "Detected": detected}
            guids = {home: _first_crawl(home, written) for home in cases.values()}
            for change in ("a comment differs", "a line of text differs"):
                web.show_change(change != "a comment differs")
                for _ in range(given.rounds):
                    comparison.start_round(peer(queries))
                    for case, home in cases.items():
                        comparison.measure(f"{case}, {change}", home)
            changed = [
                f"{case}, {written[name]['url']}"
                for case, home in cases.items()
                for name, after in _guids_in(home, written).items()
                if after != guids[home][name]
            ]
    size = mean(len(pages[number][0].body) for number in readable) / 1000
    comparison.report(f"No new item on {given.sites:,} sites with {len(readable)} different pages of {size:.0f} KB")
    if changed:
        sys.exit("a later crawl changed the items of " + "; ".join(changed))


def _saved_pages(folder: Path) -> list[tuple[Sample, dict[str, str]]]:
    """labels.json lists {"id", "selectors": {"item", "title", "link"}, "encoding"} for each page ID.html."""
    return [
        (
            Sample(_on_own_host((folder / f"{label['id']}.html").read_bytes()), label.get("encoding", "utf-8")),
            {f"{name}_selector": text for name, text in label["selectors"].items() if name in _COMPARED},
        )
        for label in json.loads((folder / "labels.json").read_text())
    ]


def _on_own_host(page: bytes) -> bytes:
    """Every other host's address becomes a path, so that no feed or frame of a real site is fetched."""
    return re.sub(rb"(?i)(https?:)?(\\?/){2}(?=[\w-]+\.)", b"/", page)


def _first_crawl(home: Path, names: Collection[str]) -> dict[str, list[str]]:
    cost_of(home)
    guids = _guids_in(home, names)
    if empty := [name for name in names if not guids[name]]:
        sys.exit(f"{empty[0]} has no items:\n{(home / 'log').read_text()[-2000:]}")
    return guids


def _guids_in(home: Path, names: Collection[str]) -> dict[str, list[str]]:
    return {name: [entry.guid for entry in read_history(Home(home), name).entries] for name in names}


if __name__ == "__main__":
    main()
