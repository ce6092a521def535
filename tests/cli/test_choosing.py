import os
import pty
import subprocess

from tests.sources.test_rivals import cards, main, tiles, title
from tests.support.workspace import PROGRAMS


def test_choose_lists_the_choices_and_preview_shows_the_chosen_one(workspace, website):
    workspace.write_sites(town={"url": website.serve("/", main(cards(1, 20) + tiles(1, 7)))})
    listed = workspace.cli("choose", "town").stdout
    assert (
        listed.index("1. A list of 20 items (followed now)") < listed.index(title(20)) < listed.index("2. A list of 7")
    )
    assert workspace.cli("choose", "town", "9").returncode == 2
    assert workspace.cli("choose", "town", "2").returncode == 0
    shown = workspace.cli("preview", "town", "--why").stdout
    assert shown.index("Notice to mariners 7") < shown.index("followed since") < shown.index(title(20))


def test_add_asks_at_a_terminal_when_it_is_unsure(workspace, website):
    workspace.write_sites()
    website.serve("/", main(cards(1, 20) + tiles(1, 7)))
    url = website.serve("/notices", status=301, Location="/")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2\n")
    command = [PROGRAMS / "feedspiders", "add", url, "--name", "town"]
    subprocess.run(
        command, env=workspace.env, cwd=workspace.root, stdin=terminal, stdout=terminal, timeout=180, check=True
    )
    assert b"Which one is meant" in os.read(keyboard, 100_000)
    os.close(keyboard)
    os.close(terminal)
    assert (workspace.titles()[0], workspace.status()["state"]) == ("Notice to mariners 7", "ok")
