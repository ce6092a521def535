from datetime import UTC, datetime

import pytest
from lxml import etree

from feedspiders.errors import UsageError
from tests.importers.samples import URL, channel, channels
from tests.support.pages import html

RSS, DC = "{http://purl.org/rss/1.0/}", "{http://purl.org/dc/elements/1.1/}"
PAGE = html("""<ul class="News"><li><a href="/1?sid=4&amp;p=1">Old <b>one</b></a><i>roads</i><u>2026-03-04</u></li>
  <li><a href="/2">New</a><i>city</i><u>2026-03-05</u></li></ul>
  <ul class="news"><li><a href="/3">Other</a></li></ul>""")


@pytest.mark.parametrize(
    "items",
    [
        "//UL[@CLASS='News']/LI",
        "HTML/BODY/UL[1]/LI",
        "//h:ul[@class='News']/h:li",
        "//*[name()='UL' and starts-with(@CLASS, \"N\")]/child::LI",
    ],
)
def test_names_in_a_path_ignore_case_and_strings_do_not(mover, items):
    entries = mover.entries(channels(channel(items=items, attributes='reverse="1" rm_args="sid x"')), PAGE)
    assert [(entry.title, entry.link) for entry in entries] == [("New", URL + "2"), ("Old one", URL + "1?p=1")]


def test_elements_keep_their_namespaces_whatever_the_prefixes(mover):
    own = 'xmlns:dc="urn:town:own"'
    config = channel(
        items="//UL[1]/LI[1]",
        fields=f'<dublin:subject path="I"/><dublin:subject path="//TITLE"/><dc:kind {own} path="I/text()"/>',
        metadata=f"<dc:shelf {own}>top</dc:shelf><dc:shelf {own}>left</dc:shelf><dublin:rights>Ours</dublin:rights>",
    )
    mover.entries(channels(config), PAGE)
    root = etree.fromstring(mover.offline.feed_bytes(format_name="rdf"))
    assert [node.text for node in root.iterfind(f"{RSS}channel/{{urn:town:own}}shelf")] == ["top", "left"]
    assert root.findtext(f"{RSS}channel/{DC}rights") == "Ours"
    assert [node.text for node in root.iterfind(f"{RSS}item/{DC}subject")] == ["roads", "Town news"]
    assert root.findtext(f"{RSS}item/{{urn:town:own}}kind") == "roads"


def test_an_imported_dc_date_dates_the_item(mover):
    (entry,) = mover.entries(channels(channel(items="//UL[1]/LI[1]", fields='<dublin:date path="U"/>')), PAGE)
    assert entry.date == datetime(2026, 3, 4, tzinfo=UTC).timestamp()


def test_metadata_with_attributes_pauses_an_imported_site(mover):
    assert "<dublin:source>" in mover.missing(channels(channel(metadata='<dublin:source kind="web"/>')))


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (channels(channel("../town")), "needs an id"),
        (channels(channel(url="")), 'line 4, channel "town": it needs a <link>'),
        (channels(channel(items="")), "needs a path"),
        (channels(channel(), channel()), "same id"),
        (channels(), "no <channel>"),
        ("<channels/>", "xmlns"),
    ],
)
def test_a_configuration_that_breaks_the_format_is_refused(mover, config, cause):
    with pytest.raises(UsageError, match=cause):
        mover.take(config)


@pytest.fixture
def cron(workspace):
    """Runs a configuration, with the state in a scratch folder."""
    workspace.env["XDG_STATE_HOME"] = str(workspace.root / "xdg")

    def run(*members, name="config.xml"):
        (workspace.root / name).write_text(channels(*members))
        return workspace.cli("xpath2rss", name)

    return run


def test_a_run_needs_no_home_keeps_its_history_and_its_last_good_feed(cron, workspace, website):
    fields, metadata = '<dublin:date path="U"/>', '<dublin:source kind="web"/>'
    config = channel("_town", website.serve("/", PAGE), fields=fields, metadata=metadata)
    feed = workspace.root / "www/_town.rdf"
    done = cron(config)
    assert (done.returncode, done.output) == (0, "")
    assert {path.name for path in workspace.root.iterdir()} == {"scrapy.cfg", "config.xml", "xdg", "www"}
    assert list(feed.parent.iterdir()) == [feed]
    first = etree.parse(feed)
    assert first.find(f"{RSS}channel/{DC}source").get("kind") == "web"
    dates = [node.text for node in first.iterfind(f"{RSS}item/{DC}date")]
    assert dates[:2] == ["2026-03-04", "2026-03-05"]

    website.serve("/", PAGE.replace("</ul>", '<li><a href="/4">Latest</a></li></ul>', 1))
    assert cron(config, name="moved.xml").returncode == 0
    assert [node.text for node in etree.parse(feed).iterfind(f"{RSS}item/{DC}date")][1:] == dates

    good = feed.read_bytes()
    website.serve("/", status=404)
    done = cron(config)
    assert done.returncode == 1 and "_town: failed" in done.stderr
    assert feed.read_bytes() == good


def test_a_wrong_channel_exits_2_and_stops_no_other(cron, workspace, website):
    workspace.write_sites(mine={"url": website.origin + "/mine"})
    before = workspace.home.sites_file.read_bytes()
    url = website.serve("/", PAGE)
    done = cron(channel("wrong", url, items="//LI["), channel("../out", url), channel("sound", url))
    assert done.returncode == 2 and '"wrong"' in done.stderr and '"../out"' in done.stderr
    assert [path.name for path in (workspace.root / "www").iterdir()] == ["sound.rdf"]
    assert workspace.home.sites_file.read_bytes() == before and "/mine" not in website.paths


def test_a_feed_that_cannot_be_written_exits_1(cron, workspace, website):
    (workspace.root / "www").write_text("a file in the folder's place")
    done = cron(channel(url=website.serve("/", PAGE)))
    assert done.returncode == 1 and "town: failed" in done.stderr and "www/town.rdf" in done.stderr
