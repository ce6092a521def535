"""The manual is held to the code."""

import pkgutil
import re
from dataclasses import fields

import pytest

from feedspiders.cli import app
from feedspiders.limits import Limits
from feedspiders.site import KEYS, parse_site
from feedspiders.site.definitions import Definitions
from feedspiders.site.json_text import decode
from tests.support.workspace import PROJECT

PAGES = {path.name: path for path in [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *PROJECT.glob("docs/*.md")]}
URL = {"url": "https://example.org/"}


def rows(page, after, before=None):
    """The cells of the table rows between two headings."""
    text = PAGES[page].read_text().partition(after)[2]
    text = text.partition(before)[0] if before else text
    return [re.split(r"(?<!\\)\|", line)[1:-1] for line in text.splitlines() if line.startswith("| `")]


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


def test_every_key_is_listed_once_with_its_true_default():
    table = rows("sites.md", "## Keys", "## Selectors")
    assert sorted(key for row in table for key in quoted(row[0])) == sorted(KEYS)
    plain = parse_site("site", URL)
    for keys, defaults, _ in table:
        names = quoted(keys)[1:] if defaults.strip().startswith("none") else quoted(keys)
        for key, default in zip(names, quoted(defaults), strict=False):
            written = parse_site("site", URL | {key: default if default.isalpha() else decode(default, "manual")})
            assert getattr(written, "kind" if key == "source" else key) == getattr(
                plain, "kind" if key == "source" else key
            )


def test_every_command_and_limit_is_listed():
    text = PAGES["commands.md"].read_text()
    assert all(
        f"`feedspiders {command.name or command.callback.__name__}" in text for command in app.registered_commands
    )
    listed = {quoted(row[0])[0]: int(row[1].replace(",", "")) for row in rows("commands.md", "## Limits")}
    assert listed == {f"FEEDSPIDERS_MAX_{limit.name.upper()}": limit.default for limit in fields(Limits)}


def test_every_public_name_exists():
    names = [name for row in rows("spiders.md", "## Public Python names") for name in quoted(row[0])]
    assert len(names) > 3 and all(pkgutil.resolve_name(name) for name in names)


def test_every_message_in_troubleshooting_is_one_that_the_code_gives():
    source = "".join(path.read_text() for path in PROJECT.glob("feedspiders/**/*.py"))
    messages = [
        message for row in rows("health.md", "## Troubleshooting", "## Lost files") for message in quoted(row[0])
    ]
    assert messages and [message for message in messages if message not in source] == []


@pytest.mark.parametrize("page", [name for name, path in PAGES.items() if "```json" in path.read_text()])
def test_every_example_definition_is_valid(page):
    examples = [decode(text, page) for text in re.findall(r"```jsonc?\n(.*?)```", PAGES[page].read_text(), re.DOTALL)]
    documents = [example if "sites" in example else {"sites": {"example": URL | example}} for example in examples]
    assert documents and all(Definitions(document, page).validate()[1] == [] for document in documents)


@pytest.mark.parametrize("page", sorted(PAGES))
def test_every_link_leads_somewhere(page):
    for target, _, anchor in re.findall(r"\]\((?!http)([^)#]*)(#([^)]*))?\)", PAGES[page].read_text()):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
