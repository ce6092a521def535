import asyncio
import json
from contextlib import aclosing

from feedspiders.actions.previewing import Previewer, ask_once
from feedspiders.preview.protocol import Question
from tests.support.pages import STORY, html, stories
from tests.support.workspace import QUICK


def answers_to(home, *questions, seconds=None, at_once=False):
    async def ask():
        async with aclosing(Previewer(home, seconds)) as previewer:
            if at_once:
                return await asyncio.gather(*map(previewer.ask, questions))
            return [await previewer.ask(question) for question in questions]

    return asyncio.run(ask())


def test_previews_are_bounded_in_time_and_number(workspace, website):
    question = Question("town", {"url": website.serve("/", wait=30)}, QUICK)
    *slow, last = answers_to(workspace.home, *[question] * 9, seconds=0.1, at_once=True)
    assert all("within 0.1 s" in str(answer.message) for answer in slow)
    assert "too many" in str(last.message)


def test_a_page_is_fetched_again_only_when_asked_or_when_a_key_about_fetching_changes(workspace, website):
    site = {"url": website.serve("/", stories("Fair", "Flood")), **STORY}
    questions = [Question("town", site | keys, QUICK) for keys in ({}, {"exclude": "Fair"}, {"language": "de"})]
    answers = answers_to(workspace.home, *questions, Question("town", site, QUICK, afresh=True))
    assert [len(answer.items) for answer in answers] == [2, 1, 2, 2]
    assert len(website.calls_to("/")) == 3


def test_a_corrected_key_in_the_address_is_tried_at_once(workspace, website):
    wrong = website.serve("/?api_key=mistyped", status=401)
    right = website.serve("/?api_key=correct1", stories("Fair", "Flood"))
    answers = answers_to(workspace.home, *(Question("town", {"url": url, **STORY}, QUICK) for url in (wrong, right)))
    assert [len(answer.items) for answer in answers] == [0, 2]


def test_a_merged_feed_shows_what_its_members_have(offline):
    offline.crawl(stories("Fair", "Flood"))
    offline.write_sites(town=offline.definition)
    answer = ask_once(offline.home, Question("all", {"merge": ["town"], "exclude": "Fair"}))
    assert [item["title"] for item in answer.items] == ["Flood"]


def test_wrong_settings_are_the_answer(workspace):
    (workspace.root / "scrapy.cfg").write_text("[settings]\ndefault = nowhere\n")
    answer = ask_once(workspace.home, Question("town", {}, saved_page=html("").encode()))
    assert answer.outcome == "invalid" and "nowhere" in str(answer.message)


def test_json_gives_its_paths_and_its_other_lists(workspace, website):
    def rows(kind, count):
        return [{"title": f"A long {kind} title number {n}", "url": f"/{kind}/{n}"} for n in range(count)]

    body = json.dumps({"data": {"posts": rows("post", 9), "events": rows("event", 4)}})
    answer = ask_once(workspace.home, Question("town", {"url": website.serve("/", body)}, QUICK))
    assert (answer.site["source"], answer.site["item_selector"]) == ("json", "data.posts")
    assert [(one.selectors["source"], one.selectors["item_selector"]) for one in answer.others] == [
        ("json", "data.events")
    ]


def test_two_like_lists_are_a_close_call(workspace):
    def box(kind):
        rows = (
            f'<li><a href="/{kind}/{n}">A long {kind} title number {n}</a><p>All about it.</p></li>' for n in range(6)
        )
        return f'<ul class="{kind}">{"".join(rows)}</ul>'

    page = html(f"<main>{box('talks')}<div>{box('walks')}</div></main>")
    answer = ask_once(workspace.home, Question("town", {}, saved_page=page.encode()))
    assert answer.is_close_call and [one.count for one in answer.others] == [6]
    assert answer.why[-1].startswith('another list has 6 items, starting with "A long walks title')


def test_the_picker_gets_the_page_behind_a_login(workspace, website):
    form = '<form method="post" action="/session"><input name="user"><input type="password" name="pin"></form>'
    website.serve("/session", status=303, Location="/", Set_Cookie="sid=member")
    login = {"url": website.serve("/in", html(form)), "fields": {"user": "ann", "pin": "hush-hush"}}
    site = {"url": website.serve("/", stories("Fair", "Flood")), "login": login, **STORY}
    questions = [Question("town", site, QUICK, is_saved=True, for_picker=for_picker) for for_picker in (False, True)]
    assert "Flood" in answers_to(workspace.home, *questions)[1].inert_copy
    assert [call.headers.get("cookie") for call in website.calls_to("/")][-1] == "sid=member"
    assert len(website.calls_to("/session")) == 1


def test_a_new_fetch_runs_a_spider_as_it_is_now(workspace, website):
    question = Question("town", {"url": website.serve("/", html("")), "spider": "mine"}, QUICK, afresh=True)
    workspace.home.spiders.mkdir()

    async def title_after_writing(previewer, title):
        (workspace.home.spiders / "mine.py").write_text(
            "import scrapy\n"
            "class Mine(scrapy.Spider):\n"
            "    name = 'mine'\n"
            f"    def parse(self, response): yield {{'title': {title!r}}}\n"
        )
        return (await previewer.ask(question)).items[0]["title"]

    async def titles():
        async with aclosing(Previewer(workspace.home)) as previewer:
            return [await title_after_writing(previewer, title) for title in ("Fair", "Flood")]

    assert asyncio.run(titles()) == ["Fair", "Flood"]
