"""The manual's reverse proxy, with HTTPS and a password, under a path."""

import os
import re
import shutil
import ssl
import subprocess

import httpx
import pytest
import trustme
from playwright.sync_api import expect

from tests.service.serving import Served, serving
from tests.support.workspace import PROJECT, Workspace, eventually, unused_port
from tests.web.chromium.steps import NEWS, TITLES, field, press, save_as, shown_titles

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
PASSWORD = "open sesame"
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate own.pem; ssl_certificate_key own.pem;
    {location}
  }}
}}
"""

pytestmark = pytest.mark.skipif(not NGINX, reason="there is no nginx; see scripts/ensure-nginx")


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    """A client of the service's address behind nginx."""
    workspace, authority, port = Workspace(tmp_path_factory.mktemp("home")), trustme.CA(), unused_port()
    workspace.env["FEEDSPIDERS_PASSWORD"] = PASSWORD
    workspace.write_sites()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(workspace.root / "own.pem")
    trust = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
    (location,) = re.findall(r"```nginx\n(.*?)```", (PROJECT / "docs/service.md").read_text(), re.DOTALL)
    with serving(workspace, "--base-path", "tools/rss/") as served:
        location = location.replace("http://127.0.0.1:8080", served.origin)
        (workspace.root / "nginx.conf").write_text(CONFIGURATION.format(port=port, location=location))
        with (
            subprocess.Popen([NGINX, "-p", workspace.root, "-c", "nginx.conf", "-e", "nginx.log"]) as nginx,
            httpx.Client(base_url=f"https://127.0.0.1:{port}/tools/rss/", verify=trust, trust_env=False) as client,
        ):
            try:
                eventually(lambda: Served.answers(client))
                yield client
            finally:
                nginx.terminate()


def test_the_pages_need_the_password(proxy):
    assert [proxy.get("/", auth=auth).status_code for auth in (None, ("me", PASSWORD))] == [401, 200]


def test_a_feed_is_picked_saved_and_read(browser, proxy, website):
    base, login = str(proxy.base_url), {"username": "me", "password": PASSWORD}
    with browser.new_context(http_credentials=login, ignore_https_errors=True) as context:
        page, requests = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(base)
        field(page, "URL").fill(website.serve("/", NEWS))
        press(page, "Find items")
        press(page, "Pick on the page")
        page.frame_locator("iframe").get_by_text(TITLES[1]).click()
        expect(field(page, "Item selector")).to_have_value("div.story")
        press(page, "Done")
        save_as(page, "town")
        expect(shown_titles(page)).to_have_text(TITLES)
        expect(field(page, "Feed address")).to_have_value(f"{base}feeds/town.xml")
    assert all(request.startswith(base) for request in requests)
    assert TITLES[0] in proxy.get("/feeds/town.xml").text
    assert f"{base}feeds/town.xml" in proxy.get("/feeds.opml", auth=("me", PASSWORD)).text
