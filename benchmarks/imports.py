"""How the time and memory of `feedspiders import` grow with an OPML file."""

import sys

from benchmarks.measure import Cost, cost_of, home_with

_IMPORT = (sys.executable, "-m", "feedspiders.cli", "import", "list.opml")
_SMALL, _LARGE = 500, 5_000
_RUNS = 3


def _outline(number: int) -> str:
    """One entry in five scrapes a page with selectors of its own, and many share a title."""
    start = f'<outline text="News {number % 50}" xmlUrl="https://site{number}.example/"'
    if number % 5:
        return f'{start} type="rss"/>'
    paths = f'frss:xPathItem="//div[@id=\'list{number}\']/p" frss:xPathItemTitle="b" frss:xPathItemUri="a/@href"'
    return f'{start} type="HTML+XPath" {paths}/>'


def _round(entries: int) -> tuple[Cost, Cost]:
    """A first and a second import into a new home, start-up included."""
    outlines = "\n".join(map(_outline, range(entries)))
    with home_with({}) as home:
        (home / "list.opml").write_text(f'<opml xmlns:frss="https://freshrss.org/opml"><body>{outlines}</body></opml>')
        first = cost_of(home, _IMPORT, f"Added {entries:,} sites to {home.resolve() / 'sites.json'}\n")
        return first, cost_of(home, _IMPORT, f"; {entries:,} already there")


def main() -> None:
    best = {}
    for entries in (_SMALL, _LARGE):
        first, again = map(min, zip(*(_round(entries) for _ in range(_RUNS)), strict=True))
        best[entries] = first
        print(
            f"{entries:>5,} entries: {first.seconds:.2f} s of CPU, {first.peak_mb:.0f} MB;"
            f" imported again: {again.seconds:.2f} s, {again.peak_mb:.0f} MB"
        )
    ratio = best[_LARGE].seconds / best[_SMALL].seconds
    print(f"{_LARGE:,} entries take {ratio:.1f} times as long as {_SMALL} (target: at most 12, under 200 MB)")


if __name__ == "__main__":
    main()
