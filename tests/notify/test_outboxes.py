"""From a crawl to a webhook or a mailbox."""

import json
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from feedspiders.notify import outboxes, receivers
from tests.support.offline import DAY
from tests.support.pages import stories
from tests.support.receivers import SECRET, MailServer, Webhook
from tests.support.workspace import QUICK, eventually


@pytest.fixture
def hook(website):
    return Webhook(website)


def with_news(runs, *receivers, titles=("Flood",)):
    """A site that has had its first crawl, and has new items since."""
    runs.write_sites(a=runs.site("a", "Fair", notify=receivers, title="Town"))
    runs.run()
    runs.site("a", *titles, "Fair")


def test_a_first_crawl_tells_nothing(runs, hook):
    with_news(runs, hook.url)
    assert hook.take() == []


def test_a_crawl_with_new_items_gives_one_message_once(runs, hook):
    with_news(runs, hook.url, titles=("Flood", "Fire"))
    assert runs.run()["a"].outcome == "ok"
    runs.run()
    (message,) = hook.take()
    assert message["title"] == "Town: 2 new items"
    parts = [part.split("\n")[:2] for part in message["message"].split("\n\n")]
    assert parts == [[entry.title, entry.link] for entry in runs.feed("a").entries[:2]]


def test_a_failed_message_makes_the_crawl_partial_until_it_is_sent(runs, hook):
    with_news(runs, hook.url)
    hook.answer(503)
    result = runs.run()["a"]
    assert (result.outcome, runs.status("a").state, runs.titles("a")[0]) == ("partial", "partial", "Flood")
    assert "json://…: answered HTTP 503" in result.message
    hook.take()
    hook.answer()
    assert (runs.run()["a"].outcome, hook.titles()) == ("unchanged", ["Town: 1 new item"])


def test_a_message_is_tried_again_though_its_site_is_not_due(runs, hook):
    with_news(runs, hook.url)
    hook.answer(503)
    runs.run()
    runs.run(due=True, after=60)
    hook.take()
    hook.answer()
    assert runs.run(due=True, after=60) == {}
    assert (hook.titles(), runs.status("a").state) == (["Town: 1 new item"], "ok")


def test_a_message_that_is_given_up_is_no_recovery_and_is_told_of(runs, hook):
    with_news(runs, hook.url)
    hook.answer(503)
    runs.run()
    assert runs.run(after=2.9 * DAY)["a"].outcome == "partial"
    assert (runs.run(after=30 * DAY)["a"].outcome, runs.alerts) == ("partial", ["a needs a look"])
    hook.take()
    hook.answer()
    assert runs.run()["a"].outcome == "unchanged"
    (message,) = hook.take()
    assert ("could not send 1 message" in message["title"], message["message"]) == (True, "Town: 1 new item")


@pytest.mark.parametrize("keys", [{"notify": "ntfy.example/topic"}, {"notify_health": "${NOT_SET_ANYWHERE}"}])
def test_a_receiver_that_cannot_work_is_told_of_from_the_first_crawl_until_it_is_mended(runs, hook, keys):
    (name,) = keys
    runs.write_sites(a=runs.site("a", "Fair", **keys))
    assert [name in str(runs.run()["a"].message) for _ in range(2)] == [True, True]
    runs.write_sites(a=runs.site("a", "Fair", **{name: hook.url}))
    runs.run()
    assert runs.alerts == ["a needs a look", "a has recovered"]


def test_the_first_items_of_a_page_that_was_empty_are_sent(runs, hook):
    runs.write_sites(a=runs.site("a", notify=hook.url, title="Town"))
    runs.run()
    runs.site("a", "Fair")
    runs.run()
    assert hook.titles() == ["Town: 1 new item"]


def test_the_first_items_of_a_corrected_selector_are_not_sent(runs, hook):
    for wrong in ({"item_selector": "nothing"}, {}):
        runs.write_sites(a=runs.site("a", "Fair", notify=hook.url, **wrong))
        runs.run()
    assert (runs.titles("a"), hook.take()) == (["Fair"], [])


def test_a_page_that_was_missing_sends_its_first_items(runs, hook):
    runs.write_sites(a=runs.site("a", notify=hook.url))
    runs.web.serve("/a", status=404)
    runs.run()
    runs.site("a", "Fair")
    runs.run()
    assert len(hook.take()) == 1


@pytest.mark.parametrize("keys", [{"exclude": ["Fair", "Flood"]}, {"limit": 1}])
def test_a_filter_that_is_removed_sends_only_what_is_new_on_the_site(runs, hook, keys):
    runs.write_sites(a=runs.site("a", "Flood", "Ball", "Fair", notify=hook.url, **keys))
    runs.run()
    runs.run()
    runs.write_sites(a=runs.site("a", "Fire", "Flood", "Ball", "Fair", notify=hook.url))
    runs.run()
    assert len(runs.titles("a")) == 4
    assert [item["title"] for message in hook.take() for item in message["items"]] == ["Fire"]


def test_a_merged_feed_that_loses_its_filter_sends_no_old_items(runs, hook):
    for titles, keys in ((["Ball", "Fair"], {"exclude": ["Ball"]}), (["Fire", "Ball", "Fair"], {})):
        runs.write_sites(a=runs.site("a", *titles), both={"merge": ["a"], "notify": hook.url, **keys})
        runs.run()
    assert [item["title"] for message in hook.take() for item in message["items"]] == ["Fire"]


def test_a_webhook_gets_the_items_as_data(runs, hook):
    with_news(runs, hook.url)
    runs.run()
    (message,), entry = hook.take(), runs.feed("a").entries[0]
    (item,) = message["items"]
    assert (message["site"], item["title"], item["link"], item["guid"]) == ("a", "Flood", entry.link, entry.id)


def test_a_failing_topic_does_not_repeat_the_message_to_a_working_one(runs, monkeypatch):
    topics, denied = [], {"denied"}

    def post(url, data, **options):
        topics.append(topic := json.loads(data)["topic"])
        return SimpleNamespace(status_code=403 if topic in denied else 200, content=b"{}")

    monkeypatch.setattr("requests.post", post)
    with_news(runs, "ntfy://127.0.0.1/good/denied")
    for number in range(6):
        runs.site("a", f"Flood {'x' * number}", "Fair")
        assert runs.run()["a"].outcome == "partial"
    denied.clear()
    assert (runs.run()["a"].outcome, topics.count("good")) == ("unchanged", 6)


def test_only_the_receiver_that_failed_is_tried_again(runs, hook, website):
    other = Webhook(website, "other")
    with_news(runs, hook.url, other.url)
    other.answer(500)
    runs.run()
    runs.run()
    assert (len(hook.take()), len(other.take())) == (1, 2)


def test_a_corrected_url_gets_what_the_wrong_one_missed(runs, hook):
    with_news(runs, "nonsense://x")
    assert runs.run()["a"].outcome == "partial"
    runs.write_sites(a=runs.site("a", "Flood", "Fair", notify=hook.url))
    assert (runs.run()["a"].outcome, hook.titles()) == ("ok", ["Town: 1 new item"])


def test_an_unset_variable_costs_no_feed(runs):
    with_news(runs, "${NOT_SET_ANYWHERE}")
    assert "NOT_SET_ANYWHERE is not set" in runs.run()["a"].message
    assert runs.titles("a") == ["Flood", "Fair"]


def test_a_message_outlasts_a_kill_before_its_sending(runs, hook, monkeypatch):
    with_news(runs, hook.url)
    with monkeypatch.context() as patch:
        patch.setattr(outboxes.Courier, "take", lambda *_: None)
        runs.begin()
    runs.run()
    assert hook.titles() == ["Town: 1 new item"]


def test_overlapping_crawls_send_once(runs, hook):
    with_news(runs, hook.url)
    hook.answer(wait=0.3)
    for run in [runs.begin(), runs.begin()]:
        run.finish()
    assert len(hook.take()) == 1


def test_a_receiver_that_hangs_delays_no_feed_and_no_other_receiver(runs, hook, monkeypatch):
    released, really_send = threading.Event(), receivers.send
    monkeypatch.setattr(
        outboxes, "send", lambda url, text: really_send(url, text) if url == hook.url else released.wait()
    )
    sites = {"a": runs.site("a", "Fair", notify="json://slow"), "b": runs.site("b", "Ball", notify=hook.url)}
    runs.write_sites(**sites, both={"merge": ["a", "b"]})
    runs.run()
    runs.site("a", "Flood", "Fair")
    runs.site("b", "Fire", "Ball")
    finishing = threading.Thread(target=runs.begin().finish)
    finishing.start()
    try:
        eventually(lambda: len(runs.titles("both")) == 4)
        assert len(eventually(hook.take)) == 1
    finally:
        released.set()
        finishing.join()


def test_a_receiver_that_keeps_hanging_is_left_alone_for_the_rest_of_the_crawl(runs, hook, monkeypatch):
    runs.write_sites(QUICK | {"notify": hook.url}, **{name: runs.site("a", "Fair") for name in "abcd"})
    runs.run()
    monkeypatch.setattr(outboxes, "_PATIENCE", 0)
    hook.answer(504)
    runs.site("a", "Flood", "Fair")
    assert [result.outcome for result in runs.run().values()] == ["partial"] * 4
    assert len(hook.take()) == 1


def test_a_merged_feed_tells_of_new_items_but_not_of_a_new_members_old_ones(runs, hook):
    runs.write_sites(a=runs.site("a", "Fair"), both={"merge": ["a"], "notify": hook.url})
    runs.run()
    sites = {"a": runs.site("a", "Flood", "Fair"), "b": runs.site("b", "Ball")}
    runs.write_sites(**sites, both={"merge": ["a", "b"], "notify": hook.url})
    runs.run()
    assert [item["title"] for message in hook.take() for item in message["items"]] == ["Flood"]


def test_a_merged_feed_does_not_tell_of_the_old_items_that_a_members_looser_filter_brings(runs, hook):
    merged = {"all": {"merge": ["a"], "notify": hook.url}}
    runs.write_sites(a=runs.site("a", "Fair", "Ball") | {"exclude": ["ball"]}, **merged)
    runs.run()
    runs.write_sites(a=runs.site("a", "Flood", "Fair", "Ball"), **merged)
    runs.run()
    assert {item["title"] for message in hook.take() for item in message["items"]} == {"Flood"}


@pytest.mark.parametrize(("kind", "shown"), [("text", "Tags <b> & Ærø"), ("html", "&lt;b&gt;")])
def test_a_mail_shows_a_pages_text_as_text(runs, kind, shown):
    with MailServer() as server:
        with_news(runs, f"{server.url}&format={kind}")
        runs.web.serve("/a", stories("Fair", "Flood").replace(">Flood<", ">Tags &lt;b&gt; &amp; Ærø<"))
        runs.run()
    (mail,) = server.mails
    assert mail["Subject"] == "Town: 1 new item"
    assert shown in mail.get_body().get_content()


@pytest.mark.parametrize("status", [200, 500])
def test_no_log_and_no_file_of_ours_holds_the_secret(runs, hook, log, status):
    with_news(runs, hook.url)
    hook.answer(status)
    runs.run()
    files = [path for path in runs.root.rglob("*") if path.is_file() and path != runs.home.sites_file]
    assert SECRET not in log.getvalue() + "".join(f"{path}{path.read_text()}" for path in files)


def test_a_crawl_that_sends_nothing_does_not_import_apprise(workspace, website, hook):
    url = website.serve("/", stories("Fair", "Flood"))
    workspace.write_sites(a={"url": url, "notify": hook.url, "notify_health": hook.url})
    workspace.scrapy_crawl()
    command = [sys.executable, "-X", "importtime", "-m", "scrapy", "crawl", "selector2rss"]
    done = subprocess.run(command, cwd=workspace.root, env=workspace.env, capture_output=True, text=True, check=True)
    assert "a: unchanged" in done.stderr and "apprise" not in done.stderr


def test_health_entries_go_to_the_sites_own_receivers(runs, hook):
    runs.write_sites(a=runs.site("a", "Fair", notify_health=hook.url), b=runs.site("a", "Fair"))
    runs.run()
    for titles in ((), (), ("Fair",)):
        runs.site("a", *titles)
        runs.run()
    assert hook.titles() == ["a gives no items", "a has recovered"]


def test_a_wrong_definition_is_told_too(runs, hook):
    runs.write_sites(a=runs.site("a", "Fair", notifyHealth=[hook.url], intervall=5))
    runs.run()
    assert hook.titles() == ["a has a wrong definition"]


def test_a_broken_sites_file_is_told_once_without_the_service(runs, hook, website):
    runs.write_sites(QUICK | {"notify_health": [hook.url]}, a=runs.site("a", "Fair"))
    runs.run()
    sound = runs.home.sites_file.read_text()
    for text in (sound[:-1], sound[:-1], sound):
        runs.home.sites_file.write_text(text)
        runs.run()
        assert website.calls
    assert hook.titles() == ["sites.json has a wrong definition", "sites.json has recovered"]


def test_a_failed_health_message_is_reported_and_sent_later(runs, hook):
    runs.write_sites(a=runs.site("a", notify_health=hook.url))
    hook.answer(503)
    assert runs.run()[""].outcome == "partial"
    hook.take()
    hook.answer()
    runs.run()
    runs.run()
    assert hook.titles() == ["a gives no items"]


def test_an_outage_is_one_message_for_each_receiver(runs, hook, website):
    own = Webhook(website, "own")
    sites = {f"s{n}": runs.site("a") for n in range(8)} | {"late": runs.site("a", notify_health=own.url)}
    runs.write_sites(QUICK | {"notify_health": hook.url}, **sites)
    runs.run(*list(sites)[:6])
    runs.run(after=60)
    assert (hook.titles(), own.titles()) == (["6 sites give no items"], ["9 sites give no items"])
