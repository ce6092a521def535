"""CPU per refreshed site, without start-up, beside RSS-Bridge in the same run."""

import ssl
import sys
from pathlib import Path
from statistics import median

from benchmarks.farm import farm, trusted_tls
from benchmarks.measure import cost_of, home_with
from benchmarks.pages import SELECTORS, listing
from benchmarks.rss_bridge import rss_bridge


def main(sites: int = 1000, rounds: int = 5) -> None:
    _compare(sites, rounds)
    with trusted_tls(sites + 1) as tls:
        _compare(sites, rounds, tls)


def _compare(sites: int, rounds: int, tls: ssl.SSLContext | None = None) -> None:
    with farm(tls) as web, rss_bridge() as peer:

        def sites_at(path: str, count: int) -> dict[str, dict[str, str]]:
            return {f"s{n}": {"url": web.url(n, path), **SELECTORS} for n in range(count)}

        with (
            home_with(sites_at("/list", sites + 1)) as plain,
            home_with(sites_at("/tagged", sites + 1)) as tagged,
            home_with(sites_at("/list", 1)) as single,
        ):

            def per_site(home: Path, expect: str) -> float:
                """A crawl of one site stands for the start-up, and is taken off."""
                whole = cost_of(home, expect=expect, times=sites + 1).seconds
                return (whole - cost_of(single).seconds) / sites

            urls = [web.url(n) for n in range(sites)]
            peer(urls[:20])
            for home in (plain, single):
                cost_of(home)
            results: dict[str, list[tuple[float, float]]] = {"One new item": [], "Same body": [], "304": []}
            for _ in range(rounds):
                web.publish_one_more()
                cost_of(tagged)
                theirs = peer(urls)
                ours = per_site(plain, "items, 1 new"), per_site(plain, ": unchanged"), per_site(tagged, ": unchanged")
                for pairs, seconds in zip(results.values(), ours, strict=True):
                    pairs.append((seconds, theirs))

    print(f"{sites:,} sites of {len(listing(0)) / 1000:.0f} KB over {web.scheme}, median of {rounds} rounds")
    print(f"RSS-Bridge: {median(theirs for _, theirs in results['304']) * 1000:.2f} ms")
    for case, pairs in results.items():
        ratios = sorted(seconds / theirs for seconds, theirs in pairs)
        ours_ms = median(seconds for seconds, _ in pairs) * 1000
        print(f"{case}: {ours_ms:.2f} ms, {median(ratios):.2f} times RSS-Bridge ({ratios[0]:.2f} to {ratios[-1]:.2f})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
