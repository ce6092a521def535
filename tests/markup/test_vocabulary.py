import pytest
from lxml import html

from feedspiders.markup.vocabulary import names_of, naming, roles, word_set, wording, words


@pytest.mark.parametrize("role", roles())
def test_a_role_compiles_captures_nothing_and_needs_some_text(role):
    assert wording(role).groups == 0
    assert not wording(role).search("")


def test_a_caller_joins_roles_and_languages():
    assert all(map(wording("month", "season").fullmatch, ["March", "août", "Winter"]))
    assert not wording("month").fullmatch("Winter")
    assert "cargando" in words("loading")


@pytest.mark.parametrize(("names", "is_named"), [("topAds", True), ("side_bar", True), ("reads has-sidebar", False)])
def test_names_count_as_whole_words(names, is_named):
    found = naming("advert_name", "sidebar_name").search(names_of(html.fromstring(f'<div class="{names}"></div>')))
    assert bool(found) is is_named


def test_a_role_of_plain_words_is_a_set_in_all_its_languages():
    assert {"headline", "titel", "标题"} <= word_set("json_title_10")
