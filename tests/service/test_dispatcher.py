"""The dispatcher's decisions, with nodes that only record their jobs and a clock that the test sets."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.crawl.heartbeat import Heartbeat
from feedspiders.files import version_of
from feedspiders.health.status import status_of
from feedspiders.history.model import STORE_VERSION, History
from feedspiders.history.record import Record
from feedspiders.service.dispatcher import NAMES_BYTES, Dispatcher, split_by_host
from feedspiders.service.scheduler import HealthMonitor
from feedspiders.service.scrapyd_nodes import NodeError
from feedspiders.service.status_cache import StatusCache
from feedspiders.site import Site
from feedspiders.store.histories import save_store
from feedspiders.store.paths import HEARTBEAT_SETTING
from tests.support.pages import STORY, stories


class RecordingNode:
    name, title, problem, next_check, is_up, is_dead = "node", "the node", "", 0, True, False

    def __init__(self):
        self.sent, self.running = [], set()

    def unfinished_jobs(self):
        self.is_up = not self.is_dead
        if self.is_dead:
            raise NodeError
        return set(self.running)

    def schedule(self, arguments, settings):
        self.sent.append(arguments)
        self.settings = settings
        self.running.add(str(len(self.sent)))
        return str(len(self.sent))

    def kill(self, job):
        self.running.remove(job)


class Rig:
    def __init__(self, workspace, monkeypatch):
        self.workspace, self.now, self.node = workspace, time.time(), RecordingNode()
        monkeypatch.setattr(time, "time", lambda: self.now)
        monkeypatch.setattr(time, "monotonic", lambda: self.now)

    def start(self, *more_nodes, **sites):
        self.workspace.write_sites(**sites)
        self.statuses = StatusCache(self.workspace.home)
        self.dispatcher = Dispatcher(self.statuses, [self.node, *more_nodes])
        return self.tick()

    def tick(self, after=1):
        """The names in each job that the first node is sent."""
        self.now += after
        before = len(self.node.sent)
        self.statuses.refresh(thorough=True)
        self.dispatcher.tick()
        return [job["site"] for job in self.node.sent[before:]]

    def crawled(self, name):
        record = Record("ok", last_attempt=self.now, definition=self.statuses.sites[name].site.digest)
        save_store(self.workspace.home.store_file(name), History(STORE_VERSION, record))


@pytest.fixture
def rig(workspace, monkeypatch):
    return Rig(workspace, monkeypatch)


def at(host, **keys):
    return {"url": f"https://{host}.example/", **keys}


def test_due_sites_go_in_one_job_and_only_once(rig):
    assert rig.start(a=at("a"), b=at("b"), paused=at("c", enabled=False), wrong={"url": 5}) == ["a,b"]
    assert rig.node.sent[0]["due"] == "1"
    assert rig.tick() == []


def test_a_due_site_waits_briefly_for_others_to_share_its_job(rig):
    rig.start(a=at("a"), b=at("b"))
    rig.crawled("a")
    rig.tick(30)
    rig.crawled("b")
    assert rig.tick(3400) == []
    assert rig.tick(51) == ["a,b"]


def test_a_stalled_site_does_not_hold_up_the_others_of_its_job(rig):
    rig.start(quick=at("a", interval=5), stalled=at("a", interval=5))
    rig.crawled("quick")
    assert rig.tick(6) == ["quick"]


def test_a_job_outlasts_a_half_save_between_its_sending_and_its_start(rig, workspace, website):
    rig.start(town={"url": website.serve("/", stories("Fair")), **STORY})
    workspace.home.sites_file.write_text('{"sites": {"town": ')
    options = [f"--set={name}={value}" for name, value in rig.node.settings.items()]
    assert workspace.scrapy_crawl("-a", "site=town", *options).returncode == 0
    assert (workspace.titles(), workspace.titles("_health")) == (["Fair"], [])


def test_a_job_that_stalls_for_long_is_stopped(rig):
    rig.start(a=at("a"))
    rig.tick(3600)
    assert not rig.node.running


def test_a_stopped_job_is_the_sites_state_for_status_and_the_health_feed(rig):
    rig.start(a=at("a"))
    rig.tick(3600)
    rig.tick()
    HealthMonitor(rig.statuses, rig.dispatcher).look()
    status = status_of(rig.workspace.home, rig.statuses.definitions, "a")
    assert (status.state, "was stopped" in status.message) == ("failed", True)
    assert [entry.description for entry in rig.workspace.feed("_health").entries] == [status.message]


def test_a_long_visit_goes_on_while_its_requests_keep_ending(rig):
    rig.start(a=at("a"))
    heartbeat = Heartbeat(rig.node.settings[HEARTBEAT_SETTING])
    for _ in range(4):
        # File times are coarse.
        time.sleep(0.02)
        heartbeat.beat()
        rig.tick(1200)
    assert rig.node.running


def test_a_real_crawl_touches_its_heartbeat(workspace, website):
    workspace.write_sites(town={"url": website.serve("/", stories("Fair")), **STORY})
    (heartbeat := workspace.root / "heartbeat").touch()
    before = version_of(heartbeat)
    workspace.scrapy_crawl("-s", f"{HEARTBEAT_SETTING}={heartbeat}")
    assert version_of(heartbeat) != before


def test_a_site_that_its_job_rightly_skipped_has_not_failed(rig):
    rig.start(a=at("a"))
    rig.crawled("a")
    rig.node.running.clear()
    assert rig.tick() + rig.tick(3600) == ["a"]
    rig.workspace.write_sites(a=at("a", interval="1d"))
    rig.node.running.clear()
    assert (rig.tick(), rig.statuses.sites["a"].state) == ([], "ok")


def test_a_site_is_due_at_once_after_the_clock_stepped_back(rig, monkeypatch):
    rig.start(a=at("a"))
    rig.crawled("a")
    rig.node.running.clear()
    assert rig.tick() + rig.tick() == []
    monkeypatch.setattr(time, "time", lambda: rig.now - 86400)
    assert rig.tick() == ["a"]


def test_a_scheduled_site_is_sent_at_its_time_without_waiting_for_others(rig):
    rig.start(a=at("a", schedule="0 8 * * *"))
    rig.crawled("a")
    rig.tick(0)
    assert rig.tick(rig.statuses.sites["a"].next_due - rig.now - 1) == []
    assert rig.tick(2) == ["a"]


def test_a_host_with_a_delay_gets_one_job_at_a_time_unless_that_stalls(rig):
    rig.start(first=at("a", delay=1, interval=2), second=at("a", delay=1))
    rig.crawled("first")
    assert rig.tick(3) == []
    assert rig.tick(11) == ["first"]


def test_a_site_that_records_nothing_is_tried_ever_more_rarely_until_it_is_edited(rig):
    rig.start(a=at("a", interval=1))
    jobs = []
    for _ in range(600):
        rig.node.running.clear()
        jobs += rig.tick()
    assert len(jobs) == 4
    assert "stored nothing" in rig.statuses.sites["a"].message
    rig.workspace.write_sites(a=at("a"))
    assert rig.tick() == ["a"]


def test_the_sites_of_a_dead_node_move_at_once(rig):
    other = RecordingNode()
    assert rig.start(other, a=at("a"), b=at("b")) == ["a"]
    other.is_dead = True
    assert rig.tick() == ["b"]


def test_a_site_that_records_nothing_is_tried_again_when_the_log_says(rig):
    rig.start(a=at("a"))
    rig.node.running.clear()
    assert rig.tick() == []
    assert rig.tick(10) == ["a"]


def test_a_requested_crawl_that_records_nothing_is_tried_again_though_not_due(rig):
    rig.start(a=at("a"))
    rig.crawled("a")
    rig.dispatcher.request("a")
    assert rig.tick() == ["a"]
    rig.node.running.clear()
    assert rig.tick() == []
    assert rig.tick(10) == ["a"]
    rig.crawled("a")
    assert rig.tick() == []
    assert rig.statuses.sites["a"].state == "ok"


def test_a_requested_crawl_moves_when_its_node_dies(rig):
    other = RecordingNode()
    rig.start(other, a=at("a", enabled=False))
    rig.dispatcher.request("a")
    assert rig.tick() == ["a"]
    rig.node.is_dead = True
    rig.tick()
    assert other.sent == [{"site": "a", "force": "1", "ordinary": "1"}]


def test_a_merged_feed_is_not_sent_while_its_members_are(rig):
    assert rig.start(a=at("a"), both={"merge": ["a"]}) == ["a"]
    assert rig.tick() == []
    rig.crawled("a")
    assert rig.tick() == ["both"]


def test_a_requested_site_is_forced_after_its_running_crawl(rig):
    rig.start(a=at("a"))
    rig.dispatcher.request("a")
    assert rig.tick() == []
    rig.crawled("a")
    rig.tick()
    assert rig.node.sent[1:] == [{"site": "a", "force": "1", "ordinary": "1"}]


def test_thousands_of_long_names_are_split_to_fit_an_argument(rig):
    jobs = rig.start(**{f"{n:0120}": at(n) for n in range(2000)}) + rig.tick() + rig.tick()
    assert max(map(len, jobs)) <= NAMES_BYTES
    assert len({name for job in jobs for name in job.split(",")}) == 2000


@given(st.lists(st.integers(0, 5), max_size=30), st.integers(1, 4))
def test_each_host_goes_whole_to_one_node(hosts, nodes):
    sites = [Site(name=f"{host}-{n}", url=f"https://h{host}.example/") for n, host in enumerate(hosts)]
    batches = split_by_host(sites, dict.fromkeys(range(nodes), 0)).values()
    assert sorted(name for names in batches for name in names) == sorted(site.name for site in sites)
    assert sum(len({name[0] for name in names}) for names in batches) == len(set(hosts))
    assert len(batches) == min(nodes, len(set(hosts)))
