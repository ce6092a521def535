"""Single messages, and checking receivers."""

import pytest

from feedspiders.errors import UsageError
from feedspiders.history.messages import Message
from feedspiders.notify import Delivery, masked, receiver_problems, send_test, sending, unset_variables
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
    monkeypatch.setattr(sending, "SEND_SECONDS", 0.05)
    with pytest.raises(sending.SendError, match="did not answer"):
        sending.send(hook.url, Message("", 0, "Title", ("Text",)))


def test_a_short_message_holds_whole_items_and_counts_the_others():
    message = Message("", 0, "", ("One\nlink", "Two\nlink", "Three and more\nlink"), left_out=2)
    assert sending.body_of(message, 30) == "One\nlink\n\nTwo\nlink\n\nand 3 more"


def test_a_pages_text_wakes_nobody_in_a_chat(website):
    website.serve("/hooks/abcdefgh")
    link = "https://town.example/@mayor"
    sending.send(f"mmost://127.0.0.1:{website.port}/abcdefgh", Message("", 0, "News", (f"@channel\n{link}",)))
    (call,) = website.calls
    assert b"@channel" not in call.body and b"/@mayor" in call.body
