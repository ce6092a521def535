"""The first crawl of 500 and of 5,000 sites, each on its own host, with at most 1,024 open files."""

from benchmarks.farm import farm
from benchmarks.measure import cost_of, home_with
from benchmarks.pages import ITEMS, SELECTORS


def main() -> None:
    seconds = []
    with farm() as web:
        for count in (500, 5_000):
            with home_with({f"s{n}": {"url": web.url(n), **SELECTORS} for n in range(count)}) as home:
                cost = cost_of(home, expect=f"{ITEMS} new", times=count)
                feeds = len(list(home.glob("output/s*.xml")))
                disk = sum(path.stat().st_size for path in home.glob("*/s*.*")) / count / 1000
            print(
                f"{count:,} sites: {feeds:,} feeds, {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB,",
                f"{disk:.0f} KB of files each",
            )
            seconds.append(cost.seconds)
    print(f"5,000 to 500: {seconds[1] / seconds[0]:.1f} times")


if __name__ == "__main__":
    main()
