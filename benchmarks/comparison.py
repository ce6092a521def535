"""CPU per refreshed site, without start-up, beside RSS-Bridge in the same run."""

from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.measure import cost_of


def size_options(description: str | None, sites: int, rounds: int = 3) -> ArgumentParser:
    options = ArgumentParser(description=description)
    options.add_argument("--sites", type=int, default=sites, help="how many sites are crawled (%(default)s)")
    options.add_argument("--rounds", type=int, default=rounds, help="how often each case is measured (%(default)s)")
    return options


class Comparison:
    def __init__(self, single: Path, sites: int) -> None:
        """A crawl of the home `single`, which has one site, stands for the start-up. The others have `sites` more."""
        self._single, self._sites = single, sites
        # For each case and round, our seconds and RSS-Bridge's.
        self._results: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self._theirs = self._start_up = 0.0
        cost_of(single)

    def start_round(self, theirs: float) -> None:
        self._theirs, self._start_up = theirs, cost_of(self._single).seconds

    def measure(self, case: str, home: Path, expect: str = "") -> None:
        whole = cost_of(home, expect=expect, times=self._sites + 1).seconds
        self._results[case].append(((whole - self._start_up) / self._sites, self._theirs))

    def report(self, heading: str) -> None:
        rounds = next(iter(self._results.values()))
        print(f"{heading}, median of {len(rounds)} rounds")
        print(f"RSS-Bridge: {median(theirs for _, theirs in rounds) * 1000:.2f} ms")
        for case, pairs in self._results.items():
            ratios = sorted(ours / theirs for ours, theirs in pairs)
            spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
            ours_ms = median(ours for ours, _ in pairs) * 1000
            print(f"{case}: {ours_ms:.2f} ms, {median(ratios):.2f} times RSS-Bridge ({spread})", flush=True)
