"""One very long page, and one very long sitemap."""

from benchmarks.farm import farm
from benchmarks.measure import Cost, cost_of, home_with
from benchmarks.pages import DATED_SELECTORS


def main() -> None:
    with farm() as web:
        costs: dict[int, Cost] = {}
        for items in (1, 1_000, 10_000):
            with home_with({"long": {"url": web.url(0, f"/list?items={items}"), **DATED_SELECTORS}}) as home:
                first = costs[items] = cost_of(home, expect=f"{items} new")
                web.publish_one_more()
                again = cost_of(home, expect=", 1 new")
            print(
                f"{items:,} items: {first.seconds:.2f} s, {first.peak_mb:.0f} MB; with one new: {again.seconds:.2f} s"
            )
        net = (costs[10_000].seconds - costs[1].seconds) / (costs[1_000].seconds - costs[1].seconds)
        print(f"10,000 to 1,000: {costs[10_000].seconds / costs[1_000].seconds:.1f} times, {net:.1f} without start-up")
        with home_with({"map": {"url": web.url(0, "/sitemap.xml?urls=50000")}}) as home:
            cost = cost_of(home, expect="50 new")
        print(f"A sitemap of 50,000 URLs: {cost.seconds:.2f} s, {cost.peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
