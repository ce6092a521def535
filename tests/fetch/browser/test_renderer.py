import asyncio
import os
from types import SimpleNamespace

import pytest
from playwright.async_api import Error

from feedspiders.fetch.browser.renderer import Chromium


@pytest.mark.parametrize(
    ("user", "can_start", "options", "tries"),
    [
        (1000, True, {}, [True]),
        (1000, False, {}, [True, False]),
        (0, False, {}, [False]),
        (1000, True, {"chromium_sandbox": False}, [False]),
    ],
    ids=["where it starts", "where it does not", "root", "switched off"],
)
def test_the_sandbox_is_tried_first(monkeypatch, user, can_start, options, tries):
    """Whether the real sandbox starts depends on the machine, so a stand-in is launched."""
    launches = []

    async def launch(chromium_sandbox=False):
        launches.append(chromium_sandbox)
        if chromium_sandbox and not can_start:
            raise Error("No usable sandbox")
        return SimpleNamespace()

    async def start():
        await chromium.launch_browser()
        await chromium.close()

    monkeypatch.setattr(os, "geteuid", lambda: user)
    chromium = Chromium(SimpleNamespace(launch_options=options, cdp_url=None, connect_url=None))
    chromium.browser_type = SimpleNamespace(name="chromium", launch=launch)
    asyncio.run(start())
    assert launches == tries
