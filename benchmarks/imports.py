"""How the time and memory of `feedspiders import` grow with an OPML file, and with a changedetection.io backup."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.measure import Cost, cost_of, home_with

_IMPORT = (sys.executable, "-m", "feedspiders.cli", "import", "file")
_SMALL, _LARGE = 500, 5_000
_RUNS = 3
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def _outline(number: int) -> str:
    """One entry in five scrapes a page with selectors of its own, and many share a title."""
    start = f'<outline text="News {number % 50}" xmlUrl="https://site{number}.example/"'
    if number % 5:
        return f'{start} type="rss"/>'
    paths = f'frss:xPathItem="//div[@id=\'list{number}\']/p" frss:xPathItemTitle="b" frss:xPathItemUri="a/@href"'
    return f'{start} type="HTML+XPath" {paths}/>'


def _write_opml(path: Path, entries: int) -> None:
    outlines = "\n".join(map(_outline, range(entries)))
    path.write_text(f'<opml xmlns:frss="https://freshrss.org/opml"><body>{outlines}</body></opml>')


def _watch(number: int) -> dict[str, object]:
    """With its own selector, pattern and receiver, and idle keys up to the 3.3 KB of a real one."""
    day = {"enabled": True, "start_time": "00:00", "duration": {"hours": "24", "minutes": "00"}}
    return {f"an_option_not_in_use_{key}": None for key in range(55)} | {
        "url": f"https://site{number}.example/",
        "title": f"News {number % 50}",
        "tags": [f"tag{number % 20}"],
        "include_filters": [f"#list{number}"],
        "ignore_text": ["visitors", f"/^Checked at {number}/"],
        "notification_urls": [f"ntfys://ntfy.example/topic{number}"],
        "time_schedule_limit": {"enabled": False, **dict.fromkeys(_DAYS, day)},
    }


def _write_backup(path: Path, entries: int) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("changedetection.json", "{}")
        for number in range(20):
            archive.writestr(f"tag{number}/tag.json", json.dumps({"title": f"Tag {number}", "ignore_text": ["today"]}))
        for number in range(entries):
            archive.writestr(f"watch{number}/watch.json", json.dumps(_watch(number), indent=2))


def _round(write: Callable[[Path, int], None], entries: int) -> tuple[Cost, Cost]:
    """A first and a second import into a new home, start-up included."""
    with home_with({}) as home:
        write(home / "file", entries)
        first = cost_of(home, _IMPORT, f"Added {entries:,} sites to {home.resolve() / 'sites.json'}\n")
        return first, cost_of(home, _IMPORT, f"; {entries:,} already there")


def main() -> None:
    for kind, write in (("OPML entries", _write_opml), ("watches", _write_backup)):
        best = {}
        for entries in (_SMALL, _LARGE):
            first, again = map(min, zip(*(_round(write, entries) for _ in range(_RUNS)), strict=True))
            best[entries] = first
            print(
                f"{entries:>5,} {kind}: {first.seconds:.2f} s of CPU, {first.peak_mb:.0f} MB;"
                f" imported again: {again.seconds:.2f} s, {again.peak_mb:.0f} MB"
            )
        ratio = best[_LARGE].seconds / best[_SMALL].seconds
        print(f"{_LARGE:,} take {ratio:.1f} times as long as {_SMALL} (target: at most 12, under 10 s and 200 MB)")


if __name__ == "__main__":
    main()
