"""The product away from its checkout: as a wheel, and as an egg in scrapyd."""

import shutil
import sys
import zipfile

import httpx
import pytest

from tests.support.pages import STORY, stories
from tests.support.workspace import PROJECT, eventually, unused_port

PACKAGE_FILES = {
    path.relative_to(PROJECT).as_posix()
    for path in (PROJECT / "feedspiders").rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
}


@pytest.fixture
def source(tmp_path):
    """A copy to build in, since building leaves files behind."""
    folder = tmp_path / "source"
    shutil.copytree(PROJECT / "feedspiders", folder / "feedspiders", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, folder)
    return folder


def test_the_wheel_is_whole_and_crawls_in_a_new_home(workspace, website, source, tmp_path):
    assert workspace.run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source).returncode == 0
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert set(wheel.namelist()) >= PACKAGE_FILES
        wheel.extractall(tmp_path / "installed")
    workspace.env["PYTHONPATH"] = str(tmp_path / "installed")
    assert "installed" in workspace.run(sys.executable, "-c", "import feedspiders; print(feedspiders.__file__)").stdout
    (workspace.root / "scrapy.cfg").unlink()
    workspace.cli("init")
    workspace.write_sites(town={"url": website.serve("/", stories("A")), **STORY})
    assert [workspace.scrapy_crawl().returncode, workspace.cli("crawl").returncode] == [0, 0]
    assert workspace.titles() == ["A"]


def test_scrapyd_deploy_and_schedule_write_the_feed_into_the_home(workspace, website, source, tmp_path):
    workspace.write_sites(town={"url": website.serve("/", stories("A")), **STORY})
    node, port = tmp_path / "node", unused_port()
    node.mkdir()
    (node / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\n")
    (source / "scrapy.cfg").write_text((source / "scrapy.cfg").read_text().replace("6800", str(port)))
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, transport=httpx.HTTPTransport(retries=8))
    with workspace.start("scrapyd", cwd=node), client:
        client.get("/daemonstatus.json")
        assert workspace.run("scrapyd-deploy", cwd=source).returncode == 0
        with zipfile.ZipFile(next(node.rglob("*.egg"))) as egg:
            assert set(egg.namelist()) >= PACKAGE_FILES
        job = {"project": "feedspiders", "spider": "selector2rss", "site": "town"}
        assert client.post("/schedule.json", data=job).json()["status"] == "ok"
        eventually((workspace.home.output / "town.xml").exists)
    assert workspace.titles() == ["A"]
