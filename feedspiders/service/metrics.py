"""The service's state as Prometheus metrics."""

from collections import Counter
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from feedspiders.history.state import State
from feedspiders.markup.text import xml_safe
from feedspiders.service.scheduler import Scheduler


def _gauge(name: str, meaning: str, label: str, values: dict[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"feedspiders_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([xml_safe(key)], value)
    return gauge


class _ServiceCollector(Collector):
    def __init__(self, scheduler: Scheduler) -> None:
        self._statuses, self._dispatcher = scheduler.statuses, scheduler.dispatcher

    def collect(self) -> Iterator[Metric]:
        sites, dispatcher = self._statuses.sites, self._dispatcher
        state_of = {name: one.state for name, one in sites.items()}
        states = Counter(state_of.values())
        yield _gauge("sites", "Sites by state.", "state", {state: states[state] for state in State})
        yield _gauge(
            "site_up",
            "Whether the site's last crawl gave a feed.",
            "site",
            {name: one.is_up for name, one in sites.items() if one.outcome},
        )
        by_site = GaugeMetricFamily("feedspiders_site_state", "1 for each site's state.", labels=["site", "state"])
        for name, state in state_of.items():
            by_site.add_metric([xml_safe(name), state], 1)
        yield by_site
        yield _gauge(
            "site_items", "Items in the feed.", "site", {name: one.record.items for name, one in sites.items()}
        )
        yield _gauge(
            "site_last_success_timestamp_seconds",
            "When the site was last crawled well.",
            "site",
            {name: one.record.last_success for name, one in sites.items() if one.record.last_success},
        )
        yield _gauge("node_up", "Whether scrapyd answers.", "node", {one.name: one.is_up for one in dispatcher.nodes})
        yield GaugeMetricFamily(
            "feedspiders_sites_file_up", "Whether sites.json can be read.", not self._statuses.error
        )
        yield GaugeMetricFamily("feedspiders_jobs_unfinished", "Jobs that wait or run.", len(dispatcher.jobs))
        yield CounterMetricFamily("feedspiders_jobs_sent", "Jobs sent to scrapyd.", dispatcher.jobs_sent)


def metrics_of(scheduler: Scheduler) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_ServiceCollector(scheduler))
    ProcessCollector(registry=registry)
    return registry
