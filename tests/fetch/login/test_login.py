import asyncio
import json
import time

import pytest
import time_machine
from scrapy import Request

from feedspiders.errors import CrawlError, HttpError
from tests.fetch.members import INPUTS, PASSWORD, USER, Members
from tests.support.pages import html, stories, story

LOGOUT = '<a href="/account/logout">Leave</a>'


@pytest.fixture
def members(website):
    return Members(website)


@pytest.fixture
def session_file(tmp_path):
    return tmp_path / "sessions" / "town.json"


@pytest.fixture
def fetcher(client, members, session_file):
    """Each call gives the fetcher of a new crawl."""
    return lambda **keys: client.fetcher(members.url, session_file, **{"login": members.login, **keys})


@pytest.fixture
def crawl(client, members, fetcher):
    return lambda **keys: client.run(fetcher(**keys).get(members.url)).page.text


def failure(crawl, **keys):
    with pytest.raises(CrawlError, match=r"^login failed") as caught:
        crawl(**keys)
    return str(caught.value)


def test_the_form_is_sent_with_its_hidden_fields(members, crawl):
    assert crawl() == members.news


def test_a_live_session_costs_no_extra_request(members, website, crawl):
    crawl()
    website.calls.clear()
    crawl()
    assert website.paths == ["/news"]


def test_only_the_owner_can_read_the_session_and_it_holds_no_password(crawl, session_file):
    crawl()
    assert session_file.stat().st_mode & 0o777 == 0o600 and "tide" not in session_file.read_text()


def test_without_a_file_each_crawl_logs_in(client, members):
    for _ in range(2):
        client.get(members.url, login=members.login)
    assert len(members.logins) == 2


def test_a_damaged_session_file_means_a_new_login(members, crawl, session_file):
    crawl()
    session_file.write_text('{"cookies": 7')
    assert crawl() == members.news


@pytest.mark.parametrize(
    "refusal",
    [
        (302, {"Location": "/login"}, ""),
        (200, {}, html(f'<h1>Members</h1><form method="post" action="/login">{INPUTS}</form>')),
        (200, {}, stories("Teaser", "Other", below=f"<aside><form>{INPUTS}</form></aside>")),
        (200, {}, stories("Teaser", below='<a href="/login?next=/news">Members</a>')),
        (200, {}, stories("Teaser")),
        (401, {}, ""),
        (403, {}, ""),
        (404, {}, ""),
        (419, {}, ""),
    ],
    ids=["redirect", "form", "box", "link", "no logout", "401", "403", "404", "419"],
)
def test_an_ended_session_is_renewed(members, crawl, refusal):
    members.refusal, members.news = refusal, stories("A", below=LOGOUT)
    crawl()
    members.end_session()
    assert (crawl(), len(members.logins)) == (members.news, 2)


@pytest.mark.parametrize("below", ['<a href="/login">Members</a>', f"<form>{INPUTS}</form>{LOGOUT}"])
def test_a_login_link_or_box_that_members_see_too_is_no_ended_session(members, crawl, below):
    members.news = stories("A", below=below)
    crawl()
    crawl()
    assert len(members.logins) == 1


def test_an_expired_cookie_is_renewed_before_the_page_is_asked_for(members, website, crawl):
    def news(_):
        return 200, {"Set-Cookie": f"member={members.session}; Max-Age=60"}, members.news

    website.serve_by("/news", news)
    crawl()
    with time_machine.travel(time.time() + 120):
        crawl()
    assert len(members.logins) == 2


def test_robots_txt_does_not_keep_the_login_out(members, website, crawl):
    website.serve("/robots.txt", "User-agent: *\nDisallow: /login")
    crawl(robots=True)
    members.end_session()
    assert crawl(robots=True) == members.news


def test_many_requests_that_meet_an_ended_session_log_in_once(client, members, crawl, fetcher):
    crawl()
    members.end_session()
    spider = fetcher()

    async def send_all():
        return await asyncio.gather(*(spider.send(Request(members.url)) for _ in range(5)))

    assert {response.text for response in client.run(send_all())} == {members.news}
    assert len(members.logins) == 2


def test_a_crawl_does_not_log_in_twice(client, members, fetcher):
    once = fetcher()
    client.run(once.get(members.url))
    members.end_session()
    with pytest.raises(CrawlError, match="still asks for a login"):
        client.run(once.get(members.url))
    assert len(members.logins) == 1


def test_another_sites_refusal_is_no_reason_to_log_in(client, members, neighbour, crawl, fetcher):
    crawl()
    with pytest.raises(HttpError):
        client.run(fetcher(allow_private_hosts=neighbour.host).get(neighbour.serve("/", status=403)))
    assert len(members.logins) == 1


def test_an_article_for_other_members_does_not_hold_up_the_lists_login(client, members, website, crawl, fetcher):
    crawl()
    with pytest.raises(CrawlError, match="still asks for a login"):
        client.run(fetcher().get(website.serve("/gold", status=302, Location="/login")))
    members.end_session()
    assert crawl() == members.news


def test_a_wrong_password_is_named_and_not_shown(members, crawl):
    members.login["fields"]["word"] = "guesswork"
    message = failure(crawl)
    assert "password is probably wrong" in message and "guesswork" not in message


def test_a_login_that_sets_nothing_and_changes_nothing_has_failed(members, website, crawl):
    members.form = f'<form method="post" action="/check">{INPUTS}</form>'
    website.serve("/check", html("<p>Sorry.</p>"))
    members.refusal = (200, {}, stories("Teaser", below='<a href="/login">Members</a>'))
    assert "still asks for a login" in failure(crawl)


def test_a_failing_login_is_tried_ever_more_rarely(members, crawl):
    members.login["fields"]["word"] = "guesswork"
    start, hours_of_tries = time.time(), []
    for hour in range(25):
        with time_machine.travel(start + hour * 3601, tick=False):
            before = len(members.logins)
            failure(crawl)
            hours_of_tries += [hour] * (len(members.logins) - before)
    assert hours_of_tries == [0, 1, 2, 6, 22]


def test_the_wait_is_told_with_the_cause(members, crawl):
    members.login["fields"]["word"] = "guesswork"
    failure(crawl)
    message = failure(crawl)
    assert "password is probably wrong" in message and "next try is in 15 min" in message


def test_a_corrected_password_is_tried_at_once(members, crawl):
    members.login["fields"]["word"] = "guesswork"
    failure(crawl)
    members.login["fields"]["word"] = PASSWORD
    assert crawl() == members.news


def test_a_failure_from_a_clock_that_was_ahead_blocks_nothing(members, crawl):
    members.login["fields"]["word"] = "guesswork"
    with time_machine.travel(time.time() + 90 * 86400):
        failure(crawl)
    failure(crawl)
    assert len(members.logins) == 2


def test_a_server_error_is_neither_repeated_nor_held_against_the_password(members, website, crawl):
    working, members.form = members.form, f'<form method="post" action="/down">{INPUTS}</form>'
    website.serve("/down", status=503)
    assert "503" in failure(crawl) and len(website.calls_to("/down")) == 1
    members.form = working
    assert crawl() == members.news


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("", "has no login form"),
        ('<form method="post"><input name="whom"><input type="password" name="word"></form>', 'mean "whom"'),
        (f"<form>{INPUTS}</form>", "not sent by POST"),
        (f'<form method="post" action="javascript:go()">{INPUTS}</form>', "not sent by POST"),
    ],
)
def test_a_form_that_does_not_fit_is_named(members, crawl, form, cause):
    members.form = form
    assert cause in failure(crawl) and not members.logins


@pytest.mark.parametrize(
    "form", ['<form method="post" action="URL">FIELDS</form>', '<form method="post">FIELDS<button formaction="URL">']
)
def test_a_form_that_posts_elsewhere_gets_nothing(members, neighbour, crawl, form):
    members.form = form.replace("URL", neighbour.origin).replace("FIELDS", INPUTS)
    assert f"posts to {neighbour.origin}" in failure(crawl, allow_private_hosts=neighbour.host)
    assert not neighbour.calls


def test_a_redirect_does_not_carry_the_password_elsewhere(members, website, neighbour, crawl):
    members.form = f'<form method="post" action="/away">{INPUTS}</form>'
    website.serve("/away", status=307, Location=neighbour.serve("/", html("")))
    failure(crawl, allow_private_hosts=neighbour.host)
    assert [(call.method, call.body) for call in neighbour.calls] == [("GET", b"")]


def test_the_form_to_register_is_passed_over(members, crawl):
    register = f'<form method="post" action="/join">{INPUTS}<input type="password" name="again"></form>'
    members.form = register + members.form
    assert crawl() == members.news


def test_the_form_is_sent_in_the_encoding_that_it_asks_for(members, crawl):
    members.form = f'<form method="post" accept-charset="ISO-8859-1">{INPUTS}</form>'
    failure(crawl)
    assert members.logins[0].body.endswith(b"7%E9")


def test_pages_lose_the_password_and_the_session_but_keep_the_name(members, crawl):
    members.news = stories(story(f"{USER} says {PASSWORD}", f"/a?s={members.session}"))
    for text in (crawl(), crawl()):
        assert f"{USER} says REDACTED" in text and "/a?s=REDACTED" in text


@pytest.mark.parametrize("value", ["town.example", "2026-03-04", "/news/2026", "dashboard"])
def test_pages_keep_what_a_cookie_holds_besides_the_session(members, website, crawl, value):
    website.serve("/news", stories(value), Set_Cookie=f"last={value}; HttpOnly")
    assert "REDACTED" not in crawl()


def test_messages_lose_the_name_too(members, crawl, fetcher):
    crawl()
    assert fetcher().secrets.hide(f"{USER} {PASSWORD} {members.session}") == "REDACTED REDACTED REDACTED"


@pytest.mark.parametrize("refusal", [(302, {"Location": "/"}, ""), (200, {}, '<script>location = "/login"</script>')])
def test_a_session_has_ended_when_the_list_leads_away(members, website, crawl, refusal):
    website.serve("/", html("<p>Welcome</p>"))
    members.refusal = refusal
    crawl()
    members.end_session()
    assert crawl() == members.news


@pytest.mark.parametrize(
    ("button", "sent"),
    [
        ('<button name="do" value="forgot">Forgot?</button><button name="do" value="in">Log in</button>', b"do=in"),
        ('<input type="image" name="go">', b"go.x=0"),
        ("""<a href="javascript:__doPostBack('enter','')">Enter</a>""", b"__EVENTTARGET=enter"),
    ],
)
def test_the_logins_own_button_is_pressed_in_a_form_around_the_whole_page(members, crawl, button, sent):
    members.form = f'<form method="post"><input type="submit" name="find" value="Find">{{token}}{INPUTS}{button}</form>'
    crawl()
    assert sent in members.logins[0].body and b"find" not in members.logins[0].body


def test_a_form_to_register_is_not_taken_for_the_login(members, crawl):
    register = f'<form method="post" action="/join">{INPUTS}<button>Register</button></form>'
    members.form = register + members.form.replace("Enter", "Log in")
    assert crawl() == members.news


def public_and_members(members, *titles):
    """A stranger gets the list too, with no sign that it is shorter."""
    members.refusal, members.news = (200, {}, stories("Open day", "Fees")), stories(*titles, "Open day", "Fees")


def test_an_ended_session_that_shows_the_public_list_is_renewed(members, crawl):
    public_and_members(members, "Dinner")
    crawl()
    members.end_session()
    public_and_members(members, "Regatta", "Dinner")
    assert (crawl(), len(members.logins)) == (members.news, 2)


def test_so_is_one_that_shows_the_public_rows_of_an_api(client, members, fetcher):
    members.refusal = (200, {"Content-Type": "application/json"}, '[{"title": "Open day"}]')
    api = members.guard("/api", lambda: '[{"title": "Annual dinner"}, {"title": "Open day"}]')
    for _ in range(2):
        assert "Annual dinner" in client.run(fetcher().call(api)).page.text
        members.end_session()


def test_members_items_that_come_and_go_one_by_one_cost_no_request(members, website, crawl):
    public_and_members(members, "C", "B", "A")
    crawl()
    website.calls.clear()
    public_and_members(members, "D", "C", "B")
    crawl()
    assert website.paths == ["/news"]


def test_a_text_that_differs_at_each_request_is_no_sign_of_a_session(members, crawl):
    public_and_members(members)
    members.guard("/news", lambda: stories("Open day", "Fees", below=f"<p>Request {time.monotonic()}</p>"))
    for _ in range(3):
        crawl()
    assert len(members.logins) == 1


def test_where_nothing_tells_a_member_from_a_stranger_the_session_is_renewed_in_time(members, crawl):
    public_and_members(members)
    crawl()
    members.end_session()
    public_and_members(members, "Dinner")
    with time_machine.travel(time.time() + 7 * 3600):
        assert crawl() == members.news


@pytest.mark.parametrize("has_ended", [False, True])
def test_a_session_that_an_earlier_release_stored_is_used(members, crawl, session_file, has_ended):
    crawl()
    stored = json.loads(session_file.read_text())
    session_file.write_text(json.dumps({key: stored[key] for key in stored.keys() - {"account", "comparisons"}}))
    if has_ended:
        public_and_members(members, "Dinner")
        members.end_session()
    assert (crawl(), len(members.logins)) == (members.news, 1 + has_ended)


@pytest.fixture
def crawl_five(client, members, session_file):
    """Five sites on one account, side by side. Gives each one's page or error."""

    async def crawl_one(number):
        url = members.guard(f"/news/{number}", lambda: members.news)
        fetcher = client.fetcher(url, session_file.with_stem(f"site{number}"), login=members.login)
        return (await fetcher.get(url)).page.text

    async def crawl_all():
        return await asyncio.gather(*map(crawl_one, range(5)), return_exceptions=True)

    return lambda: client.run(crawl_all())


@pytest.mark.parametrize("shows_public_list", [False, True])
def test_sites_of_one_account_share_each_login(members, crawl_five, shows_public_list):
    if shows_public_list:
        public_and_members(members, "Dinner")
    for logins in (1, 2):
        assert (crawl_five(), len(members.logins)) == ([members.news] * 5, logins)
        members.end_session()


def test_sites_of_one_account_share_the_wait_after_a_failed_login(members, crawl_five):
    crawl_five()
    members.end_session()
    members.password = "changed"
    start = time.time()
    for hour, tries in ((1, 1), (1.1, 1), (2, 2), (2.5, 2)):
        with time_machine.travel(start + hour * 3600):
            assert all("password is probably wrong" in str(error) for error in crawl_five())
        assert len(members.logins) == 1 + tries
    members.login["fields"]["word"] = "changed"
    assert crawl_five() == [members.news] * 5


def test_another_sites_session_is_not_trusted_once_it_has_ended(client, members, crawl, session_file):
    public_and_members(members, "Dinner")
    crawl()
    members.end_session()
    client.run(client.fetcher(members.url, session_file.with_stem("other"), login=members.login).get(members.url))
    members.end_session()
    assert crawl() == members.news


def test_another_account_on_the_same_server_gets_none_of_the_session(client, members, crawl, session_file):
    crawl()
    login = members.login | {"fields": {"who": "other", "word": "guesswork"}}
    with pytest.raises(CrawlError, match="login failed"):
        client.run(client.fetcher(members.url, session_file.with_stem("other"), login=login).get(members.url))
