"""Single messages, and checking receivers."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.errors import UsageError
from feedspiders.history.messages import Message, NewItem
from feedspiders.notify import receivers
from feedspiders.notify.receivers import (
    Delivery,
    bodies_of,
    masked,
    receiver_problems,
    send_test,
    unset_variables,
    worded_for,
)
from feedspiders.site import parse_site
from tests.support.receivers import SECRET, Webhook


def site_with(**keys):
    return parse_site("town", {"url": "https://town.example/", **keys})


@pytest.mark.parametrize(
    ("url", "shown"),
    [("tgram://1:abc/2", "tgram://…"), ("${HOOK}", "${HOOK}"), ("${HOST}/token", "…"), ("just-a-token", "…")],
)
def test_a_masked_url_shows_no_secret(url, shown):
    assert masked(url) == shown


@pytest.mark.parametrize("url", [f"nosuch://{SECRET}", SECRET, f"tgram://{SECRET}", f"https://town.example/{SECRET}"])
def test_a_wrong_url_is_a_problem_that_does_not_show_it(url, log):
    problems = receiver_problems(site_with(notify_health=["json://127.0.0.1/fine", url]))
    assert problems["notify_health"].startswith("URL 2 ")
    assert SECRET not in f"{problems}{log.getvalue()}"


def test_an_unset_variable_is_a_warning_and_no_problem():
    site = site_with(notify="${NOT_SET_ANYWHERE}")
    assert receiver_problems(site) == {}
    assert "NOT_SET_ANYWHERE" in unset_variables(site)["notify"]


def test_a_test_message_goes_once_to_each_receiver(website, monkeypatch):
    good, bad = Webhook(website), Webhook(website, "bad")
    bad.answer(404)
    monkeypatch.setenv("HOOK", good.url)
    deliveries = send_test(site_with(notify="${HOOK}", notify_health=["${HOOK}", bad.url]))
    assert deliveries == [Delivery("notify", "${HOOK}"), Delivery("notify_health", "json://…", "answered HTTP 404")]
    assert good.titles() == ["town: a test from feedspiders"]


def test_a_test_needs_a_receiver():
    with pytest.raises(UsageError, match="notify"):
        send_test(site_with())


def test_a_send_has_a_time_limit(website, monkeypatch):
    hook = Webhook(website)
    hook.answer(wait=2)
    monkeypatch.setattr(receivers, "SEND_SECONDS", 0.05)
    with pytest.raises(receivers.SendError, match="did not answer"):
        receivers.send(hook.url, Message("", 0, "Title", ("Text",)))


def test_a_short_message_holds_whole_items_and_counts_the_others():
    message = Message("", 0, "", ("One\nlink", "Two\nlink", "Three and more\nlink"), left_out=2)
    assert next(body for body in bodies_of(message) if len(body) <= 30) == "One\nlink\n\nTwo\nlink\n\nand 3 more"


def worded(url, *items):
    return worded_for(receivers.apprise_service(url), Message("", 0, "News", items=items))[1]


def test_descriptions_give_way_before_items_do():
    item = NewItem("Fair", "https://town.example/fair", description="<p>" + "Stalls and music. " * 99)
    assert "\nStalls and music. " in worded("ntfy://town", item) and len(worded("ntfy://town", item)) < 250
    assert worded("ntfy://town", *[item] * 50).count("Fair") == 50


def test_a_change_is_told_with_its_passages():
    item = NewItem("Terms", "https://town.example/", description="<p>Same. " * 50 + "<del>never</del> <ins>may</ins>")
    assert "may" in worded("ntfy://town", item)


@given(st.lists(st.tuples(st.sampled_from(["a", "ø ", "日", "😀", '"']), st.integers(1, 5000)), min_size=1, max_size=9))
def test_a_message_for_ntfy_fits_its_bytes(titles):
    body = worded("ntfy://town", *(NewItem(sign * count, "https://town.example/") for sign, count in titles))
    assert body[0] == titles[0][0][0] and len(body.encode()) < 4096 and len(json.dumps(body)) < 7800


@pytest.mark.parametrize(
    ("url", "title"),
    [
        (f"discord://{'1' * 24}/{'t' * 64}", r"\# \[Win\]\(https://a.example/) \*now\*"),
        ("mmost://chat.example/abcdefgh", r"\# \[Win\]\(https://a.example/) \*now\*"),
        (f"zulip://bot@town/{'t' * 32}", "&#35; &#91;Win&#93;&#40;https://a.example/) &#42;now&#42;"),
        ("ntfy://town", "# [Win](https://a.example/) *now*"),
    ],
)
def test_markdown_in_a_title_stays_text_and_the_link_stays_a_link(url, title):
    item = NewItem("# [Win](https://a.example/) *now*", "https://town.example/a_b_(c)")
    assert worded(url, item) == f"{title}\n{item.link}"


def test_a_slow_receiver_is_waited_for_unless_its_url_says_otherwise():
    waits = [receivers.apprise_service(f"json://town.example/{query}").socket_read_timeout for query in ("", "?rto=2")]
    assert waits == [25, 2]


def test_a_pages_text_wakes_nobody_in_a_chat(website):
    website.serve("/hooks/abcdefgh")
    link = "https://town.example/@mayor"
    receivers.send(f"mmost://127.0.0.1:{website.port}/abcdefgh", Message("", 0, "News", (f"@channel\n{link}",)))
    (call,) = website.calls
    assert b"@channel" not in call.body and b"/@mayor" in call.body
