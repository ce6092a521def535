from email import message_from_bytes, policy
from urllib.parse import parse_qsl

import pytest

from feedspiders.extract.page import Page
from feedspiders.fetch.addresses import origin_of
from feedspiders.fetch.login.form import LoginForm

URL = "https://town.example/login?next=1"
INPUTS = '<input name="who"><input type="password" name="word">'


def call(inside="", attributes="", outside="", encoding="utf-8", **values):
    page = Page(URL, f'<form id="f" method="POST" {attributes}>{INPUTS}{inside}</form>{outside}', encoding=encoding)
    return LoginForm.find(page, {"who": "kim", "word": "é &", **values}).filled_in([origin_of(URL)])


def besides_the_login(*parts, **values):
    return "&".join(map("=".join, parse_qsl(call(*parts, **values).body.decode(), keep_blank_values=True)[2:]))


@pytest.mark.parametrize(
    ("inside", "sent"),
    [
        ('<button name="go">Log in</button>', "go="),
        ('<input type="submit" name="go">', "go=Submit"),
        ('<input type="image">', "x=0&y=0"),
        ('<button name="go" value="1" disabled>Log in</button>', "go=1"),
        ('<button name="a" disabled></button><button name="b" type="reset"></button><button name="c"></button>', "c="),
        ('<input type="hidden" name="a" value="1" disabled><input name="b" readonly>', "b="),
        ('<fieldset disabled><legend><input name="a"></legend><input name="b"></fieldset>', "a="),
        ('<input type="checkbox" name="a"><input type="CHECKBOX" name="b" checked>', "b=on"),
        ('<input type="radio" name="a" value="1"><input type="radio" name="a" value="2" checked>', "a=2"),
        ('<select name="a"><option disabled>0<option> one  two <option>3</select>', "a=one two"),
        (
            '<select name="a"><option disabled selected>0<option>1</select><select name="b" multiple><option>1',
            "",
        ),
        ('<select name="a" multiple><option selected value="">0<option selected>1</select>', "a=&a=1"),
        ('<textarea name="a">\none\ntwo</textarea>', "a=one\r\ntwo"),
        ('<input type="hidden" name="_charset_"><input type="file" name="a">', "_charset_=UTF-8&a="),
        ('<template><input name="a"></template><input name="b" form="other">', ""),
    ],
)
def test_the_fields_that_a_browser_sends(inside, sent):
    assert besides_the_login(inside) == sent


def test_fields_and_buttons_outside_the_form_may_name_it():
    assert besides_the_login("", "", '<input name="a" form="f"><input name="b"><button form="f" name="c">') == "a=&c="


def test_a_form_that_outlasts_its_table_cell_keeps_its_fields_up_to_its_end_tag():
    rows = f'<tr><td><form method="post"><input name="a"></td></tr><tr><td>{INPUTS}</form><input name="b"></td></tr>'
    form = LoginForm.find(Page(URL, f"<table>{rows}</table>"), {"who": "kim", "word": "x"})
    assert form.filled_in([origin_of(URL)]).body == b"a=&who=kim&word=x"


def test_a_given_value_replaces_all_fields_of_its_name():
    inside = '<input type="hidden" name="keep" value="0"><input type="checkbox" name="keep" value="1" disabled>'
    assert besides_the_login(inside, keep="1") == "keep=1"


@pytest.mark.parametrize(
    ("inside", "attributes"),
    [("", 'enctype="Multipart/Form-Data"'), ('<button formenctype="multipart/form-data">Log in</button>', "")],
)
def test_a_multipart_form(inside, attributes):
    made = call(f'<input type="file" name="photo">{inside}', attributes)
    head = f"Content-Type: {made.headers['Content-Type']}\r\n\r\n".encode()
    parts = list(message_from_bytes(head + made.body, policy=policy.HTTP).iter_parts())
    assert [part.get_param("name", header="content-disposition") for part in parts] == ["who", "word", "photo"]
    assert (parts[1].get_payload(decode=True).decode(), parts[2].get_filename()) == ("é &", "")


def test_a_plain_text_form():
    assert call("", 'enctype="text/plain"').body.decode() == "who=kim\r\nword=é &\r\n"


@pytest.mark.parametrize(
    ("attributes", "encoding", "word"),
    [("", "cp1252", b"%E9"), ('accept-charset="unknown latin1"', "utf-8", b"%E9"), ("", "koi8-r", b"%26%23233%3B")],
)
def test_the_encoding_is_the_forms_or_else_the_pages(attributes, encoding, word):
    assert call("", attributes, encoding=encoding).body == b"who=kim&word=" + word + b"+%26"


@pytest.mark.parametrize(
    ("action", "url"),
    [("", URL), (" /prüfen ", "https://town.example/pr%C3%BCfen"), ("go", "https://town.example/a/go")],
)
def test_where_the_form_goes(action, url):
    assert call("", f'action="{action}"', '<base href="/a/">').url == url
