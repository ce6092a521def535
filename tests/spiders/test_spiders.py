from feedspiders.sources.spider import SiteCode
from feedspiders.spiders.changelog import Changelog
from tests.support.pages import html

CHANGELOG = """# Changelog\r
## [Unreleased]\r
- Soon\r
## [2.0.0] - 2026-05-02\r
### Changed\r
- Faster <b>tags</b>\r
1.5 times, to be exact\r
\r
Version 1.0 (3 March 2026)\r
--------------------------\r
First.\r
\r
[2.0.0]: https://town.example/compare/2.0.0\r
"""
SPIDER = """
from datetime import date

from feedspiders.items import FeedItem
from feedspiders.spiders import SiteSpider


class Prices(SiteSpider):
    name = "prices"

    def extract(self, page):
        for row in page.jmespath("rows"):
            name = row.jmespath("name").get()
            yield FeedItem(title=TITLE, link="/" + name, date=date(2026, 5, 2), categories="food")
"""


def test_the_changelog_spider_gives_an_item_for_each_release(offline):
    offline.detect(spider="changelog")
    offline.crawl(CHANGELOG, code=SiteCode(Changelog().extract, ""))
    new, old = offline.feed().entries
    assert (new.title, new.link, new.published_parsed[:3]) == (
        "2.0.0",
        "https://town.example/compare/2.0.0",
        (2026, 5, 2),
    )
    assert "Faster &lt;b&gt;tags" in new.summary and "exact" in new.summary and "First" not in new.summary
    assert (old.title, old.summary, old.published_parsed[:3]) == ("1.0", "<pre>First.</pre>", (2026, 3, 3))


def test_a_spider_in_the_home_crawls_its_own_sites_and_applies_when_edited(workspace, website):
    workspace.home.spiders.mkdir()
    url = website.serve("/", '{"rows": [{"name": "cod"}]}', ETag='"1"')
    workspace.write_sites(town={"url": url, "spider": "prices"}, other={"url": website.origin + "/other"})
    for title, expected in (("name", "cod"), ("name.upper()", "COD")):
        (workspace.home.spiders / "prices.py").write_text(SPIDER.replace("TITLE", title))
        assert workspace.run("scrapy", "crawl", "prices").returncode == 0
        (entry,) = workspace.feed().entries
        assert (entry.title, entry.published_parsed[:3], entry.tags[0].term) == (expected, (2026, 5, 2), "food")
    assert not website.calls_to("/other")


def test_a_broken_spider_is_named_with_its_line_and_stops_no_other(workspace, website):
    workspace.home.spiders.mkdir()
    (workspace.home.spiders / "prices.py").write_text(SPIDER)
    (workspace.home.spiders / "half.py").write_text("class Half(")
    url = website.serve("/", '{"rows": [{"name": "cod"}]}')
    log = {"url": website.serve("/log", CHANGELOG), "spider": "changelog"}
    workspace.write_sites(town={"url": url, "spider": "prices"}, half={"url": url, "spider": "half"}, log=log)
    output = workspace.scrapy_crawl().output
    assert "NameError" in output and "prices.py, line 14" in output and "half.py cannot be loaded" in output
    assert workspace.titles("log") == ["2.0.0", "1.0"]
    assert workspace.cli("check").returncode == 2


def test_genspider_writes_a_spider_that_works(workspace, website):
    url = website.serve("/", html('<article><h2>Fresh <b>cod</b></h2><a href="/cod"></a></article>'))
    workspace.run("scrapy", "genspider", "fish", url)
    assert (workspace.home.spiders / "fish.py").exists()
    workspace.write_sites(town={"url": url, "spider": "fish"})
    workspace.scrapy_crawl()
    assert workspace.titles() == ["Fresh cod"]


def test_an_edit_of_a_module_that_a_spider_imports_applies(workspace, website):
    workspace.write_spider("prices", "from ._words import TITLE\n" + SPIDER)
    workspace.write_sites(town={"url": website.serve("/", '{"rows": [{"name": "cod"}]}'), "spider": "prices"})
    for title in ("Cod", "Fresh cod"):
        workspace.write_spider("_words", f"TITLE = {title!r}")
        workspace.scrapy_crawl()
        assert workspace.titles() == [title]
