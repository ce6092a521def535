"""Stores as earlier releases wrote them."""

import json

import pytest

from feedspiders.store.histories import read_record
from tests.support.pages import stories, story


def edit_store(offline, edit):
    store = json.loads(offline.store().read_text())
    edit(store)
    offline.store().write_text(json.dumps(store))


def test_what_the_first_release_knew_of_a_sitemap_is_kept(offline):
    offline.crawl(stories("A"))
    edit_store(offline, lambda store: store.update(notes={"sitemaps": {"https://town.example/": {"undated": "1a"}}}))
    assert json.loads(bytes(offline.notes.source_memories["https://town.example/"])) == {"undated": "1a"}


@pytest.mark.parametrize("path", ["/view.php", "/", "/view/{title}"])
def test_links_that_were_stored_without_their_id_are_not_announced_again(offline, path):
    def page(*numbers):
        return stories(*(story(f"No. {n}", path.format(title=n) + f"?pk_id={n}") for n in numbers))

    offline.crawl(page(2, 1), strip_params=["pk_id"])
    offline.crawl(page(3, 2))
    before = offline.guids
    # The release stripped the argument by itself, so the definition is the same after the upgrade.
    offline.define(strip_params=None)
    site = offline.new_visit().reading.site
    edit_store(offline, lambda store: store["notes"].update(identity_digest=site.identity_digest, release="1.1.0"))
    offline.crawl(page(3, 2))
    offline.crawl(page(4, 3, 2, 1))
    assert offline.guids[1:] == before and offline.entry("No. 1").link.endswith("?pk_id=1")


def test_a_key_in_the_message_of_a_site_that_never_worked_is_hidden(offline):
    message = "https://town.example/?api_key=Zk93hQ7pLw answered 500"
    record = {
        "outcome": "failed",
        "message": message,
        "last_crawls": [{"at": 1, "outcome": "failed", "message": message}],
    }
    offline.store().parent.mkdir(exist_ok=True)
    offline.store().write_text(json.dumps({"version": 1, "record": record}))
    hidden = read_record(offline.home, "town")
    assert hidden.message == hidden.last_crawls[0].message == message.replace("Zk93hQ7pLw", "REDACTED")
