import ast
from pathlib import Path

import msgspec
import pytest

import feedspiders
from feedspiders.errors import CrawlError
from feedspiders.problems import Reason, as_problem, joined, key, problem

SLOW = problem("slow", "{url} took {seconds:g} s", "raise {key.timeout}", url="https://a.test/?k=hunter2", seconds=3.0)


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("{key.url!r}", '"url"'),
        ('{key.source:"feed"}', '"source": "feed"'),
        ("{run.repair}", "run `feedspiders repair news`"),
        ("{command.choose:{number}}", "`feedspiders choose news 2`"),
        ("{site:site}", '"news"'),
        ("{keys: or }", "include or exclude"),
        ("{title!r}", "'{key.url}'"),
    ],
)
def test_the_command_line_gets_keys_and_commands(template, words):
    keys = [key("include"), key("exclude")]
    assert str(problem("code", template, site="news", number=2, keys=keys, title="{key.url}")) == words


def test_a_quoted_error_keeps_its_code_and_advice():
    later = problem("later", "a later page failed: {error}", "wait", error=CrawlError(SLOW))
    assert later.codes == ("later", "slow")
    assert str(later) == "a later page failed: https://a.test/?k=hunter2 took 3 s; raise timeout; wait"
    assert str(later.cause).endswith("3 s")


def test_joining_leaves_out_what_is_empty_or_said_already():
    assert str(joined("one", "", None, SLOW, CrawlError(SLOW))) == f"one; {SLOW}"
    assert not joined("", None)


def test_secrets_are_hidden_in_arguments_and_in_plain_text():
    hidden = joined(SLOW, "sent hunter2").with_texts(lambda text: text.replace("hunter2", "X").replace("took", "X"))
    assert str(hidden) == "https://a.test/?k=X took 3 s; raise timeout; sent X"


def test_advice_is_left_out_by_its_command():
    empty = problem("empty", "no items", "see {command.preview}", "or {run.reset}", site="a")
    assert str(empty.without_advice_to("preview")) == "no items; or run `feedspiders reset a`"


@pytest.mark.parametrize("reason", [SLOW, "text of an earlier release", as_problem(ValueError("x"))])
def test_a_reason_is_stored_whole(reason):
    assert msgspec.json.decode(msgspec.json.encode(reason), type=Reason) == reason


def test_no_template_is_an_f_string():
    """A brace in a page's text would break it, and a secret would not be hidden."""
    sources = {path: path.read_text() for path in Path(feedspiders.__file__).parent.rglob("*.py")}
    calls = [
        (f"{path}:{node.lineno}", node)
        for path, source in sources.items()
        if "problem(" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "problem"
    ]
    assert [place for place, call in calls if any(isinstance(one, ast.JoinedStr) for one in call.args[1:])] == []
