from msgspec.structs import replace

from feedspiders.history.merged_feed import join_members
from feedspiders.history.model import About, History
from feedspiders.site import parse_site
from feedspiders.store.histories import read_history
from tests.support.pages import stories


def test_a_merged_podcast_makes_only_the_claims_of_all_its_members(offline):
    offline.crawl(stories("Ebb"))
    own = {"itunes:complete": ["Yes"], "itunes:explicit": ["true"], "podcast:funding": [{"@url": "https://a.example"}]}
    shared = {"itunes:type": ["serial"]}
    members = [
        (
            parse_site("town", offline.definition),
            replace(read_history(offline.home, "town"), about=About(elements=own | shared)),
        ),
        (parse_site("other", offline.definition), replace(History.new(), about=About(elements=shared))),
    ]
    done = join_members(parse_site("all", {"merge": ["town", "other"]}), History.new(), members, offline.now)
    assert done.about.elements == shared and done.listed[0].fields["itunes:explicit"] == "true"
