import pytest

from feedspiders.site.definitions import Definitions
from tests.importers.samples import backup, opml, outline

URL = "https://port.example/"
BRIDGE = f"https://bridge.example/?action=display&bridge=CssSelector&home_page={URL}&url_selector=li"
FILES = {
    "backup.zip": backup({"url": URL, "title": "Port", "notification_urls": ["json://hook.example/hush${HOME}"]}),
    "urls.yaml": f"name: Port\nurl: {URL}\n---\ncommand: hush",
    "bridges.opml": opml(outline("Port", BRIDGE)),
}


@pytest.mark.parametrize("name", FILES)
def test_the_page_takes_the_files_of_watchers_and_bridges(visit, offline, name):
    text = visit().post("/import", files={"file": (name, FILES[name])}).text
    site = Definitions.read(offline.home.sites_file).site("port")
    assert "Added 1 feed" in text and "hush" not in text and (site.url, site.enabled) == ((URL,), True)
