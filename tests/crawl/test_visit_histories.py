"""Random histories of a job board, crawled from its pages. Both sides must hold: nothing lost, and nothing twice."""

import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.offline import DAY, HOUR, Offline
from tests.support.pages import html, story

PAGE_LENGTH = 6
PLACES = ["quay", "ferry", "market", "lighthouse", "slipway", "boatyard", "customs house"]
PERKS = ["Flexible working hours for all", "A pension that grows with you", "Training and career development"]
PERK_CARDS = "".join(f'<div class="perk"><h3><a href="/life/{n}">{perk}</a></h3></div>' for n, perk in enumerate(PERKS))

histories = settings(max_examples=15, derandomize=True, deadline=None, phases=[Phase.generate])
STEPS = st.lists(
    st.tuples(
        # How many jobs come. The largest burst fills four pages, and a crawl reads up to five.
        st.sampled_from([0, 0, 1, 2, PAGE_LENGTH, 2 * PAGE_LENGTH + 1, 4 * PAGE_LENGTH - 1]),
        st.sampled_from(["nothing", "nothing", "nothing", "all are filled", "the site is down"]),
        st.sampled_from([HOUR, HOUR, 2 * DAY, 9 * DAY]),
    ),
    min_size=2,
    max_size=6,
)


def title_of(number):
    return f"Deckhand number {number} for the {PLACES[number % len(PLACES)]}"


class JobBoard:
    def __init__(self, offline):
        self.offline, self.open, self.posted = offline, [], 0
        self.announced = {}

    def post(self, count):
        self.open[:0] = range(self.posted + count, self.posted, -1)
        self.posted += count

    def crawl(self, after=HOUR):
        pages = [self.open[at : at + PAGE_LENGTH] for at in range(0, len(self.open), PAGE_LENGTH)] or [[]]
        for number, jobs in enumerate(pages, 1):
            cards = "".join(story(title_of(job), f"/jobs/{7000 + job}", "<p>Full time.</p>") for job in jobs)
            cards = cards or "<p>There are no open positions at the moment.</p>"
            pager = f'<nav><a rel="next" href="/?page={number + 1}">Next</a></nav>' * (number < len(pages))
            content = f"<h1>Careers</h1><section>{cards}{pager}</section><section>{PERK_CARDS}</section>"
            path = f"/?page={number}" if number > 1 else "/"
            self.offline.web.serve(path, html(f"<main>{content}</main><!-- {self.offline.now} -->"))
        record = self.offline.crawl(after=after)
        self.announced |= {entry.guid: entry.title for entry in self.offline.entries}
        assert max(Counter(self.announced.values()).values(), default=1) == 1, "an item came twice"
        return record

    @property
    def lost(self):
        return [job for job in self.open if title_of(job) not in self.announced.values()]

    def live_through(self, steps):
        for count, event, wait in steps:
            if event == "all are filled":
                self.open.clear()
                self.crawl()
            elif event == "the site is down":
                self.offline.web.serve("/", "Back soon", status=503)
                self.offline.crawl()
            self.post(count)
            yield self.crawl(wait)


@histories
@given(STEPS, st.booleans(), st.booleans())
def test_bursts_and_empty_spells_lose_no_job(steps, is_detected, allow_empty):
    with tempfile.TemporaryDirectory() as folder:
        board = JobBoard(Offline(Path(folder)))
        (board.offline.detect if is_detected else board.offline.define)(allow_empty=allow_empty)
        board.post(PAGE_LENGTH)
        board.crawl()
        for _ in board.live_through(steps):
            assert board.lost == []
        assert set(PERKS).isdisjoint(board.announced.values())


@histories
@given(STEPS)
def test_after_a_wrong_first_list_the_jobs_come_or_the_site_says_so(steps):
    with tempfile.TemporaryDirectory() as folder:
        board = JobBoard(Offline(Path(folder)))
        board.offline.detect()
        board.crawl()
        board.post(4)
        told_of, was_in_doubt = set(), False
        for record in board.live_through([(0, "nothing", HOUR), *steps]):
            # A site that switches to the right list starts on its first page, as a new site does.
            if record.doubt or was_in_doubt:
                told_of.update(board.lost if record.doubt else board.open[PAGE_LENGTH:])
            was_in_doubt = bool(record.doubt)
            assert told_of.issuperset(board.lost)
