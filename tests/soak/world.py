"""Websites that publish, also in bursts, stall, fail, stand empty, redesign, put up walls, repost and move."""

import json
import time
from collections import Counter
from contextlib import ExitStack

from tests.support.pages import STORY, html, scripted_stories, stories, story
from tests.support.website import Website

LISTED = 8
KINDS = ("plain", "tagged", "token", "linkless", "detected", "scripted", "jobs", "moving", "paged", "careers")
# More than a page holds, and less than the pages that a crawl reads on.
BURST = 2 * LISTED + 3
MOODS = ("well", "well", "well", "stalling", "failing", "maintenance", "walled", "empty")
WALLS = {
    "empty": html("<main><h1>Stories</h1><p>There is nothing here at the moment.</p></main>"),
    "maintenance": html("<h1>Back soon</h1>"),
    "walled": html(
        '<h1>Sign in to continue</h1><form method="post"><input name="user"><input type="password" name="password">'
        '</form><ul><li><a href="/help">Forgot it?</a></li><li><a href="/join">Create an account</a></li></ul>'
    ),
}
# All that the careers page lists at first, so that the wrong list is followed.
PERKS = ["Flexible working hours for all", "A pension that grows with you", "Training and career development"]
PERK_CARDS = "".join(f'<div class="perk"><h3><a href="/life/{n}">{perk}</a></h3></div>' for n, perk in enumerate(PERKS))


def title_of(number):
    return f"Story-number-{number}-of-the-town"


class ChangingSite:
    def __init__(self, kind, web):
        self.kind, self.web = kind, web
        self.mood, self.design, self.newest, self.edition = "well", 0, LISTED, 0
        # When each item was listed, and when it left.
        self.came = dict.fromkeys(range(1, LISTED + 1), 0)
        self.left = {}
        # How often each item was posted again, and all links were changed.
        self.reposts, self.moves = Counter(), 0
        self.has_opened = kind != "careers"
        self.refresh()

    @property
    def definition(self):
        selectors = {} if self.kind in ("detected", "careers") else STORY
        return {"url": self.web.origin + "/", "dynamic": self.kind == "scripted", **selectors}

    def listed_throughout(self, start, end):
        if self.kind == "careers":
            return set()  # Until it has switched lists, a good crawl has none of the jobs.
        return {title_of(n) for n, came in self.came.copy().items() if came < start and self.left.get(n, end + 1) > end}

    def publish(self):
        self.newest += 1
        self.left[self.newest - LISTED] = time.time()
        self.refresh()
        self.came[self.newest] = time.time()

    def burst(self):
        self.newest += BURST - 1
        self.left |= dict.fromkeys(range(self.newest - BURST - LISTED, self.newest - LISTED + 1), 0)
        self.publish()

    def open_up(self):
        self.has_opened = True
        self.refresh()

    def repost(self):
        self.reposts.update(title_of(self.newest - age) for age in (1, 3, 5))
        self.refresh()

    def move(self):
        self.moves += 1
        self.refresh()

    def put_up_wall(self):
        self.mood = "walled"
        self.refresh()

    def refresh(self):
        self.edition += 1
        titles = [title_of(number) for number in range(self.newest, self.newest - LISTED, -1)]
        for number in range(self.newest // LISTED + 1, 1, -1) if self.kind == "paged" else ():
            self.web.serve(f"/?page={number}", self._page_of_many(number))
        self.web.serve("/stories.json", json.dumps(titles))
        page = WALLS.get(self.mood) or self._page(titles)
        validator = {"ETag": f'"{self.edition}"'} if self.kind == "tagged" else {}
        status, wait = 503 if self.mood == "failing" else 200, 30 * (self.mood == "stalling")
        self.web.serve("/", page, status=status, wait=wait, **validator)

    def _page_of_many(self, number):
        top = self.newest - LISTED * (number - 1)
        pager = f'<a rel="next" href="/?page={number + 1}">Next</a>' * (top > LISTED)
        return stories(
            *(story(title_of(n), f"/story/{title_of(n)}") for n in range(top, max(top - LISTED, 0), -1)), below=pager
        )

    def _page(self, titles):
        if self.kind == "paged":
            return self._page_of_many(1)
        if self.kind == "careers":
            jobs = "".join(story(title, self._link(title)) for title in titles) * self.has_opened
            return html(f"<main><h1>Careers</h1><section>{jobs}</section><section>{PERK_CARDS}</section></main>")
        if self.kind == "scripted":
            return scripted_stories()
        page = stories(*(story(title, self._link(title)) for title in titles))
        if self.kind == "detected" and self.design:
            page = page.replace('"story"', f'"look-{"abcdefg"[self.design % 7]}"').replace(
                "h2", f"h{2 + self.design % 3}"
            )
        return page

    def _link(self, title):
        number = int(title.split("-")[2])
        return {
            "token": f"/read?id={title}&session=s{self.edition}x",
            "linkless": "",
            # A later ad of the same firm differs from a reposted one only in its title.
            "jobs": f"/firm-{number % LISTED}/careers?job={number * 100 + self.reposts[title]}",
            "moving": f"/{'abcdefg'[self.moves % 7]}-section/{title}",
        }.get(self.kind, f"/story/{title}")


class World(ExitStack):
    def __init__(self):
        super().__init__()
        self.sites = {
            kind: ChangingSite(kind, self.enter_context(Website(f"127.0.0.{number}")))
            for number, kind in enumerate(KINDS, 11)
        }

    def change(self, chance):
        site = chance.choice(list(self.sites.values()))
        if chance.random() < 0.3:
            site.mood = chance.choice(MOODS)
            site.design += chance.random() < 0.5
            site.refresh()
        # A list that turned over completely during a redesign could not be known again by anyone.
        elif site.mood == "well":
            site.publish()

    def calm_down(self):
        for site in self.sites.values():
            site.mood = "well"
            site.publish()
