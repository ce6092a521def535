"""The real service under faults. `make test` runs it briefly, and `make soak` for ten minutes."""

import os
import random
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle

import httpx
import psutil

from feedspiders.store.histories import read_record
from tests.soak.clock import Clock
from tests.soak.reader import Reader
from tests.soak.world import LISTED, World, title_of
from tests.support.workspace import eventually, is_alive, unused_port

SECONDS = float(os.environ.get("SOAK_SECONDS", 30))
SEED = int(os.environ.get("SOAK_SEED", 1))
STEP = 0.5
STEPS_BETWEEN_FAULTS = 8
STEPS_BETWEEN_UPSETS = 5
# Nothing may expire when the clock jumps, so that any item that goes was lost.
DEFAULTS = {"delay": 0, "interval": "2s", "timeout": "6s", "retention": "365d"}
# What the command line of each kind of victim holds.
VICTIMS = {"crawl": " crawl selector2rss", "chromium": "--remote-debugging-pipe", "scrapyd": "scrapyd_main"}
GROWTH_MB = 15


class Saboteur:
    def __init__(self, workspace, world, service):
        self._workspace, self._world, self._service = workspace, world, service
        self._wanted = []
        self.done = Counter()
        self.family = set()

    def plan(self, fault):
        self._wanted.append(fault)

    def stand_down(self):
        self._wanted.clear()

    def act(self):
        """A kill waits until there is such a process."""
        self.family = {member for member in self.family if member.is_running()}
        self.family.update(children := self._service.children(recursive=True))
        for fault in dict.fromkeys(self._wanted):
            if self._edit() if fault == "edit" else self._kill(children, VICTIMS[fault]):
                self._wanted.remove(fault)
                self.done[fault] += 1

    def _edit(self):
        sites_file = self._workspace.home.sites_file
        sites_file.write_text(sites_file.read_text()[:100])
        time.sleep(STEP)
        write_sites(self._workspace, self._world, title=f"Edition {self.done['edit']}")
        return True

    def _kill(self, children, sign):
        for child in children:
            with suppress(psutil.Error):
                if sign in " ".join(child.cmdline()):
                    child.kill()
                    return True
        return False


def write_sites(workspace, world, **keys):
    workspace.write_sites(DEFAULTS | keys, **{name: site.definition for name, site in world.sites.items()})


def test_the_service_keeps_its_promises_under_faults(workspace):
    chance, port = random.Random(SEED), unused_port()
    address = f"http://127.0.0.1:{port}"
    with World() as world:
        write_sites(workspace, world)
        sites = world.sites
        paged = sites["paged"]

        def burst():
            # Bursts that pile up while nothing crawls would be more than `max_pages` hold.
            if reader.has_seen("paged", title_of(paged.newest - LISTED + 1)):
                paged.burst()

        jump = Clock(workspace).jump
        upsets = cycle((jump, burst, sites["jobs"].repost, sites["moving"].move, sites["detected"].put_up_wall))
        with workspace.start("feedspiders", "serve", "--port", port) as service:
            httpx.Client(transport=httpx.HTTPTransport(retries=8)).get(f"{address}/healthz")
            reader, saboteur, memory = Reader(address, workspace.home, world), Saboteur(workspace, world, service), []
            reader.start()

            def is_up_to_date():
                saboteur.act()
                behind = {name for name, site in sites.items() if not reader.has_seen(name, title_of(site.newest))}
                # A site that follows the wrong list must at least say so.
                return behind <= ({"careers"} if read_record(workspace.home, "careers").doubt else set())

            eventually(lambda: read_record(workspace.home, "careers").last_success, 120)
            sites["careers"].open_up()
            eventually(is_up_to_date, 120)
            faults = []
            for step in range(int(SECONDS / STEP)):
                world.change(chance)
                if step % STEPS_BETWEEN_FAULTS == 0:
                    faults = faults or chance.sample([*VICTIMS, "edit"], 4)
                    saboteur.plan(faults.pop())
                if step % STEPS_BETWEEN_UPSETS == 0:
                    next(upsets)()
                saboteur.act()
                memory.append(service.memory_info().rss / 2**20)
                time.sleep(STEP)
            saboteur.stand_down()
            world.calm_down()
            eventually(is_up_to_date, 180)
            reader.stopping.set()
            reader.join()
            service.terminate()
            service.wait(30)
            eventually(lambda: not any(map(is_alive, saboteur.family)), 30)

    thirds = [max(memory[len(memory) * n // 3 : len(memory) * (n + 1) // 3]) for n in range(3)]
    print(f"\nfaults {dict(saboteur.done)}, {reader.polls} polls, {sum(map(len, reader.seen.values()))} items")
    print(f"the service's peak MB in each third: {[round(peak) for peak in thirds]}")
    assert reader.faults == []
    assert paged.newest > 2 * LISTED
    assert [n for n in range(1, paged.newest + 1) if not reader.has_seen("paged", title_of(n))] == []
    assert saboteur.done["scrapyd"] and saboteur.done["crawl"] and saboteur.done["edit"]
    assert thirds[2] - thirds[1] < GROWTH_MB
    assert all(path.suffix in (".xml", ".part") for path in workspace.home.output.iterdir())
    assert not list(workspace.home.state.glob("*.damaged-*"))
