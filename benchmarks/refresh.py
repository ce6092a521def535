"""A small page with one new item, with the same body, and with a 304."""

import ssl

from benchmarks.comparison import Comparison, size_options
from benchmarks.farm import farm, trusted_tls
from benchmarks.measure import cost_of, home_with
from benchmarks.pages import SELECTORS, XPATHS, listing
from benchmarks.rss_bridge import query_for, rss_bridge


def main() -> None:
    options = size_options(__doc__, sites=1000, rounds=7)
    options.add_argument("--only", choices=("http", "https"), help="measure one scheme")
    given = options.parse_args()
    if given.only != "https":
        _compare(given.sites, given.rounds)
    if given.only != "http":
        with trusted_tls(given.sites + 1) as tls:
            _compare(given.sites, given.rounds, tls)


def _compare(sites: int, rounds: int, tls: ssl.SSLContext | None = None) -> None:
    with farm(tls) as web, rss_bridge() as peer:

        def sites_at(path: str, count: int) -> dict[str, dict[str, str]]:
            return {f"s{n}": {"url": web.url(n, path), **SELECTORS} for n in range(count)}

        with (
            home_with(sites_at("/list", sites + 1)) as plain,
            home_with(sites_at("/tagged", sites + 1)) as tagged,
            home_with(sites_at("/list", 1)) as single,
        ):
            queries = [query_for(site) | XPATHS for site in sites_at("/list", sites).values()]
            peer(queries[:20])
            comparison = Comparison(single, sites)
            for home in (plain, tagged):
                cost_of(home)
            for _ in range(rounds):
                web.publish_one_more()
                comparison.start_round(peer(queries))
                comparison.measure("One new item", plain, "items, 1 new")
                comparison.measure("Same body", plain, ": unchanged")
                comparison.measure("304", tagged, ": unchanged")
    comparison.report(f"{sites:,} sites of {len(listing(0)) / 1000:.0f} KB over {web.scheme}")


if __name__ == "__main__":
    main()
