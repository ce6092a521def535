from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from form2request import form2request
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from feedspiders.site import Trait, keys_with
from feedspiders.site.definitions import Definitions
from feedspiders.web.fields import FIELDS, GROUPS
from feedspiders.web.form import SiteForm

PORT = "https://port.example/ships"
LOGIN = {"url": "https://town.example/in", "fields": {"pin": "1234"}}


def written(offline):
    return Definitions.read(offline.home.sites_file).written


def fields_of(response):
    """What a browser would send."""
    sent = form2request(Selector(response.text, base_url="http://localhost/").css("#editor"), click=False)
    values = parse_qs(sent.body.decode(), keep_blank_values=True)
    return {key: texts if len(texts) > 1 else texts[0] for key, texts in values.items()}


def problem_at(response, key):
    return Selector(response.text).xpath(f"string(//*[@id='{key}-problem'])").get()


def submit(client, path, **values):
    return client.post(path, data=fields_of(client.get(path)) | values)


def test_a_bare_address_is_enough(visit, offline):
    response = submit(visit(), "/new", url=" port.example/ships ")
    assert written(offline)["port-example-ships"] == {"url": PORT}
    assert "http://localhost/feeds/port-example-ships.xml" in response.text


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("url", "", "is required"),
        ("url", "file:///srv/notes.html", "not an http"),
        ("url", "https://port.example/?key=${HOME}", "${VARIABLE} only in sites.json"),
        ("url", "http://[port", "not an http"),
        ("name", "town", "is taken"),
        ("name", "../port", "letters"),
        ("item_selector", "li[[", "not valid"),
        ("interval", "soon", "not a duration"),
        ("interval", "1", "needs a unit"),
        ("fields", "price", '"=" and a value'),
        ("include", "/(/", "regular expression"),
        ("merge", "town", "keep one of the two"),
        ("channel", "{", "must be JSON"),
        ("notify", "json://port.example/${HOME}", "only in sites.json"),
        ("notify", "pigeon://loft", "URL 1"),
        ("description", "x" * 4001, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_value_comes_back_beside_its_field_with_the_rest_kept(visit, offline, key, value, cause):
    values = {"url": PORT, "title": '"Ships" <b>', "dynamic": "true", key: value}
    response = submit(visit(), "/new", **values)
    assert response.status_code == 422
    assert cause in problem_at(response, key)
    assert values.items() <= fields_of(response).items()
    assert list(written(offline)) == ["town"]


def test_keys_that_read_the_environment_or_run_code_cannot_be_posted(visit, offline):
    extra = dict.fromkeys(("headers", "cookies", "proxy", "body", "spider", "login", "file"), "${HOME}")
    submit(visit(), "/new", url=PORT, name="port", **extra)
    assert written(offline)["port"] == {"url": PORT}


def test_a_new_address_inherits_no_secret(visit, offline):
    defaults = {"headers": {"User-Agent": "me", "X-Key": "literal", "Accept": "${TOKEN}"}, "body": "${TOKEN}"}
    client = visit(defaults=defaults)
    submit(client, "/new", url=PORT, name="port")
    submit(client, "/sites/town/edit", url=PORT)
    for name in ("port", "town"):
        site = Definitions.read(offline.home.sites_file).site(name)
        assert (site.url, site.headers, site.body) == ((PORT,), {"User-Agent": "me"}, None)


@pytest.mark.parametrize(
    "keys", [{"headers": {"Authorization": "${TOKEN}"}}, {"Cookies": "id=1"}, {"body": "key=1"}, {"login": LOGIN}]
)
def test_a_site_with_secrets_moves_only_within_its_server(visit, offline, website, neighbour, keys):
    client = visit(url=website.origin, **keys)
    for url in (neighbour.origin, f"{website.origin} {neighbour.origin}"):
        assert "another server" in problem_at(submit(client, "/sites/town/edit", url=url), "url")
        assert "another server" in client.post("/sites/town/preview", data={"url": url}).json()["problems"]["url"]
    assert not neighbour.calls
    submit(client, "/sites/town/edit", url=f"{website.origin}/news")
    assert written(offline)["town"] == offline.definition | keys | {"url": f"{website.origin}/news"}


def test_saving_an_untouched_form_changes_no_byte(visit, offline):
    client = visit(url=["https://town.example/a b", PORT], description="Two\nlines", interval=90, dynamic="True")
    before = offline.home.sites_file.read_bytes()
    assert submit(client, "/sites/town/edit").status_code == 200
    assert offline.home.sites_file.read_bytes() == before


def test_an_emptied_field_goes_back_to_its_default(visit, offline):
    submit(visit(defaults={"interval": "6h"}, interval="5m", title="Mine"), "/sites/town/edit", interval="", title="")
    assert written(offline)["town"] == offline.definition


@pytest.mark.parametrize(("choice", "kept"), [("false", {}), ("auto", {"dynamic": "auto"})])
def test_the_switch_is_written_only_where_it_differs_from_its_default(visit, offline, choice, kept):
    submit(visit(defaults={"dynamic": False}, dynamic=True), "/sites/town/edit", dynamic=choice)
    assert written(offline)["town"] == offline.definition | kept


def test_one_wrong_value_is_emptied_and_another_corrected_in_one_save(visit, offline):
    submit(visit(interval="soon", descSelector="p[["), "/sites/town/edit", interval="2h", desc_selector="")
    assert written(offline)["town"] == offline.definition | {"interval": "2h"}


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (f"{PORT}, {PORT}/2", [PORT, f"{PORT}/2"]),
        ("port.example/ships port.example/ships/2", [PORT, f"{PORT}/2"]),
        (f"{PORT}/annual report.html", f"{PORT}/annual report.html"),
    ],
)
def test_several_addresses_are_read_as_people_type_them(visit, offline, typed, url):
    submit(visit(), "/new", url=typed, name="port")
    assert written(offline)["port"] == {"url": url}


def test_two_forms_of_one_site_lose_neither_edit(visit, offline):
    client, path = visit(), "/sites/town/edit"
    opened = fields_of(client.get(path))
    client.post(path, data=opened | {"title": "First"})
    client.post(path, data=opened | {"interval": "2h"})
    clash = client.post(path, data=opened | {"title": "Second"})
    assert '"First" meanwhile' in problem_at(clash, "title")
    assert written(offline)["town"] == offline.definition | {"title": "First", "interval": "2h"}
    client.post(path, data=fields_of(clash))
    assert written(offline)["town"] == offline.definition | {"title": "Second", "interval": "2h"}


def test_sites_that_are_added_at_once_are_all_kept(visit, offline):
    client = visit()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: client.post("/new", data={"url": PORT}), range(6)))
    assert len(written(offline)) == 7


def test_a_half_saved_file_is_not_written_over(visit, offline):
    client = visit()
    offline.home.sites_file.write_text('{"sites": {')
    response = submit(client, "/new", url=PORT)
    assert "line 1" in problem_at(response, "")
    assert fields_of(response)["url"] == PORT
    assert offline.home.sites_file.read_text() == '{"sites": {'


def test_a_file_that_is_gone_is_not_started_afresh(visit, offline):
    client, before = visit(), offline.home.sites_file.read_bytes()
    offline.home.sites_file.unlink()
    assert str(offline.home.last_good_sites) in problem_at(submit(client, "/new", url=PORT), "")
    assert not offline.home.sites_file.exists()
    assert offline.home.last_good_sites.read_bytes() == before


@given(st.dictionaries(st.sampled_from([*FIELDS, "name"]), st.text(max_size=20) | st.sampled_from([PORT, "http://["])))
def test_any_values_give_a_site_or_a_problem(posted):
    form = SiteForm(None, Definitions({}, Path()), posted)
    assert form.check() or form.problems


def test_every_key_that_may_be_set_has_a_field_with_words(visit):
    assert fields_of(visit().get("/new")).keys() >= keys_with(Trait.EDITABLE)
    assert GROUPS["Other settings"] == []


@pytest.mark.parametrize(
    ("key", "typed", "saved"),
    [
        ("include", "fair, and square\r\n\r\n /a=b/ ", ["fair, and square", "/a=b/"]),
        ("exclude", "advert\nauthor = Ann\nauthor = Bo", {"": ["advert"], "author": ["Ann", "Bo"]}),
        ("below", "title = 399.5", {"title": 399.5}),
        ("fields", "dc:subject = a[rel=tag]", {"dc:subject": "a[rel=tag]"}),
        ("templates", '{"link": "/items/{title}"}', {"link": "/items/{title}"}),
        ("tags", "Sea & port,  town ,town", ["Sea & port", "town"]),
        ("tags", '"Sea, port", 12" records', ["Sea, port", '12" records']),
        ("limit", "20", 20),
        ("formats", ["", "rss", "atom"], ["rss", "atom"]),
        ("robots", "false", False),
        ("full_text", ["false", "true"], True),
        ("private", "false", False),
        ("channel", '{"copyright": "Us"}', {"copyright": "Us"}),
    ],
)
def test_a_value_is_saved_as_typed_and_shown_again(visit, offline, key, typed, saved):
    client = visit()
    submit(client, "/sites/town/edit", **{key: typed})
    assert written(offline)["town"] == offline.definition | {key: saved}
    submit(client, "/new", url=PORT, name="port", **{key: fields_of(client.get("/sites/town/edit"))[key]})
    assert written(offline)["port"] == {"url": PORT, key: saved}


@pytest.mark.parametrize(("switch", "keys"), [(["false", "true"], {"auto_repair": True}), ("false", {})])
def test_a_new_site_with_selectors_repairs_itself_unless_that_is_switched_off(visit, offline, switch, keys):
    submit(visit(), "/new", url=PORT, name="port", item_selector="li", auto_repair=switch)
    assert written(offline)["port"] == {"url": PORT, "item_selector": "li", **keys}


def test_no_secret_is_shown(visit):
    secrets = {"cookies": "id=hush", "login": LOGIN | {"fields": {"pin": "hush"}}, "notify": "json://town.example/hush"}
    client = visit(defaults={"headers": {"X-Key": "hush"}, "notify_health": "json://town.example/hush"}, **secrets)
    assert all("hush" not in client.get(path).text for path in ("/", "/new", "/sites/town", "/sites/town/edit"))


def test_a_merged_feed_has_only_the_fields_that_apply_to_it(visit):
    fields = fields_of(visit(others={"all": {"merge": ["town"]}}).get("/sites/all/edit"))
    assert {"merge", "exclude", "notify"} <= fields.keys() and not {"url", "item_selector", "robots"} & fields.keys()
