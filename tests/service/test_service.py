"""`feedspiders serve` with real scrapyd processes."""

import signal
import socket
from contextlib import ExitStack

import httpx
import psutil
import pytest

from feedspiders.service.scrapyd_nodes import NodeError, ScrapydNode
from tests.service.serving import serving
from tests.support.pages import STORY, stories
from tests.support.workspace import eventually, is_alive, unused_port


def are_gone(processes):
    return not any(map(is_alive, processes))


def test_hand_edits_apply_and_a_half_saved_file_stops_no_crawl(workspace, website):
    with serving(workspace) as served:
        town = {"url": website.serve("/", stories("Fair")), **STORY, "interval": "2s"}
        workspace.write_sites(town=town)
        eventually(lambda: served.titles("town") == ["Fair"])
        workspace.home.sites_file.write_text('{"sites": {"town": ')
        assert "line 1" in served.get("/").text
        eventually(lambda: "sites.json has a wrong definition" in served.titles("_health"))
        website.serve("/", stories("Flood", "Fair"))
        eventually(lambda: served.titles("town") == ["Flood", "Fair"])
        workspace.write_sites(town=town)
        assert "line 1" not in served.get("/").text
        eventually(lambda: served.titles("_health")[0] == "sites.json has recovered")


def test_its_scrapyd_is_guarded_is_restarted_and_never_outlives_it(workspace, website):
    workspace.write_sites(town={"url": website.serve("/", stories("Fair"), wait=60), **STORY})
    with serving(workspace) as served:
        eventually(lambda: website.calls_to("/"))
        first = scrapyd, _job = served.process.children(recursive=True)
        (address,) = [one.laddr for one in scrapyd.net_connections() if one.status == psutil.CONN_LISTEN]
        assert address.ip == "127.0.0.1"
        assert httpx.get(f"http://127.0.0.1:{address.port}/listprojects.json").status_code == 401

        scrapyd.kill()
        eventually(lambda: are_gone(first) and len(website.calls_to("/")) == 2)
        assert "stored nothing" not in served.log
        second = served.process.children(recursive=True)
        assert len(second) == 2
        served.process.kill()
        eventually(lambda: are_gone(second))


def test_a_second_service_is_refused_and_ctrl_c_ends_the_first_in_mid_preview(workspace, website):
    with serving(workspace) as served:
        second = workspace.cli("serve", "--port", unused_port())
        assert (second.returncode, "another `feedspiders serve`" in second.output) == (2, True)
        with pytest.raises(httpx.ReadTimeout):
            served.post("/preview", data={"url": website.serve("/", wait=60)}, timeout=1)
        eventually(lambda: website.calls)
        children = served.process.children()
        assert len(children) == 2
        served.process.send_signal(signal.SIGINT)
        assert served.process.wait(30) == 0
        assert are_gone(children)


def test_two_nodes_share_the_sites_and_one_takes_over_when_the_other_dies(workspace, website, neighbour):
    sites = {"town": website, "port": neighbour}
    workspace.write_sites(
        **{name: {"url": web.serve("/", stories("Old"), wait=60), **STORY} for name, web in sites.items()}
    )
    with ExitStack() as running:
        nodes, options = [], []
        for name in ("one", "two"):
            folder, port = workspace.root / name, unused_port()
            folder.mkdir()
            settings = "[settings]\ndefault = feedspiders.settings\n"
            (folder / "scrapy.cfg").write_text(f"{settings}[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\n")
            nodes.append(running.enter_context(workspace.start("scrapyd", cwd=folder)))
            options += ["--scrapyd", f"http://127.0.0.1:{port}"]
        eventually(lambda: all(node.net_connections() for node in nodes))
        served = running.enter_context(serving(workspace, *options))
        eventually(lambda: website.calls_to("/") and neighbour.calls_to("/"))
        assert not served.process.children()
        (job,), (other_job,) = (node.children() for node in nodes)
        assert "site=town" in job.cmdline() and "site=port" in other_job.cmdline()

        website.serve("/", stories("Fair"))
        nodes[0].kill()
        job.kill()
        eventually(lambda: served.titles("town") == ["Fair"])
        assert len(neighbour.calls_to("/")) == 1
        assert f'feedspiders_node_up{{node="{options[1]}"}} 0.0' in served.get("/metrics").text
        assert "gets no crawls" in served.get("/").text


@pytest.mark.parametrize(
    ("options", "complaint"),
    [(["--host", "0.0.0.0"], "FEEDSPIDERS_PASSWORD"), (["--scrapyd", "localhost:6800"], "http://127.0.0.1:6800")],
)
def test_wrong_options_are_refused(workspace, options, complaint):
    done = workspace.cli("serve", "--port", unused_port(), *options)
    assert (done.returncode, complaint in done.output) == (2, True)


def test_a_port_in_use_is_named(workspace):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        done = workspace.cli("serve", "--port", holder.getsockname()[1])
    assert (done.returncode, "in use" in done.output) == (2, True)


@pytest.mark.parametrize(
    ("body", "status", "problem"),
    [
        ("<html>", 200, "not scrapyd"),
        ("", 401, "wants a password"),
        ('{"status": "ok", "projects": []}', 200, "scrapyd-deploy"),
        ('{"status": "error", "message": "Trace\\nOSError: full"}', 200, r"\(OSError: full\)"),
    ],
)
def test_an_unusable_node_says_why_and_hides_its_password(website, body, status, problem):
    website.serve("/listprojects.json", body, status=status)
    node = ScrapydNode(website.origin.replace("//", "//me:hush@"))
    with pytest.raises(NodeError, match=problem):
        node.unfinished_jobs()
    assert (node.is_up, node.name) == (False, website.origin)
