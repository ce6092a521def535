import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.watch.comparing import changed_passages
from feedspiders.watch.difference import describe_change


def change(old, new):
    """Lines are separated by " / "."""
    return describe_change(changed_passages(old.split(" / "), new.split(" / ")))


def marked(tag, html):
    return re.findall(f"<{tag}>(.*?)</{tag}>", html)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Open daily. Closed in May.", "Open daily. / Closed in May."),
        ("• Ann / • Bob / • Cy", "• Cy / • Bob / • Ann"),
        ("Ann / Bob", "• Ann / • Bob"),
        ("It's “open”", 'It’s "open"'),
        ("Open / Updated 5 minutes ago", "Open / Updated an hour ago"),
        ("Offen / vor 3 Tagen", "Offen / vor einer Woche"),
        ("Ann, 2 days ago / Hello / Ann, 3 days ago", "Ann, 3 days ago / Hello / Ann, 4 days ago"),
        ("営業中 / 3時間前", "営業中 / 5分前"),
        ("Open / 1,204 views · 1 comment", "Open / 1.3k views · 2 comments"),
        ("Open / Visitors: 1204", "Open / Visitors: 1300"),
        ("Open / © 2025 Harbour", "Open / © 2026 Harbour"),
        ("Open / © Harbour Ltd 2025", "Open / © Harbour Ltd 2026"),
        ("Open / Request ID: 8f3a9c2e", "Open / Request ID: 1b4d4e6f"),
        ("Open / 12 out of 40 found this helpful", "Open / 13 out of 41 found this helpful"),
        ("Open / Today is 15 June 2026", "Open / Today is 16 June 2026"),
        ("Open / Updated this week", "Open / Updated over a week ago"),
        ("Ouvert / 4.9/5 · 2 100 avis", "Ouvert / 4.9/5 · 2 103 avis"),
        ("Otwarte / 5 minut temu", "Otwarte / 2 godziny temu"),
        ("Fees", "Fees\u200e¶"),
        ("Open / Ends in 2d 3h 10m 5s", "Open / Ends in 1d 9h 2m 44s"),
    ],
)
def test_noise_is_no_change(old, new):
    assert changed_passages(old.split(" / "), new.split(" / ")) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Course / 5 places left", "Course / 4 places left"),
        ("Plan / Up to 500 downloads", "Plan / Up to 200 downloads"),
        ("Plan / 500 views a month", "Plan / 200 views a month"),
        ("Files / Download 2.10.1", "Files / Download 2.11.0"),
        ("Files / Download 2.10.1 (zip)", "Files / Download 2.11.0 (zip)"),
        ("Reports / 2025 review", "Reports / 2026 review"),
        ("Terms / Refunds within 14 days", "Terms / Refunds within 7 days"),
        ("Monday / open / Tuesday / closed", "Monday / closed / Tuesday / open"),
        ("Minutes / Carried with 7 votes", "Minutes / Carried with 9 votes"),
        ("Files / SHA256: 8f3a9c2e", "Files / SHA256: 1b4d4e6f"),
        ("受付 / お申し込みは3日前までに", "受付 / お申し込みは7日前までに"),
        ("报名 / 请于3天前提交", "报名 / 请于7天前提交"),
        (
            "Summer: / Mon 9 / Sat 9 / Winter: / Mon 10 / Sat shut",
            "Summer: / Mon 9 / Sat shut / Winter: / Mon 10 / Sat 9",
        ),
        ("12 comments", "13 comments"),
        ("Closed / Closed", "Closed"),
    ],
)
def test_what_only_resembles_noise_is_a_change(old, new):
    assert changed_passages(old.split(" / "), new.split(" / "))


def test_a_line_that_only_entered_the_main_text_is_no_change():
    assert changed_passages(["Rules"], ["Rules", "Follow us"], ["Home", "Follow us"], ["Home"]) == []


def test_a_line_that_moved_is_not_shown_beside_a_change():
    _, html = change("First rule / Second rule / Fee 5", "Second rule / Fee 6 / First rule")
    assert (marked("del", html), marked("ins", html)) == (["Fee 5"], ["Fee 6"])


def test_the_changed_words_stand_in_their_sentence():
    summary, html = change("The office closes at six on weekdays.", "The office closes at four on weekdays.")
    assert html == "<p>The office closes at [<del>six</del> → <ins>four</ins>] on weekdays.</p>"
    assert summary == "The office closes at “six” → “four”"


def test_an_added_line_stands_between_its_neighbours():
    summary, html = change("Far / Releases / 1.0", "Far / Releases / 2.0 / 1.0")
    assert (summary, html) == ("added “2.0”", "<p>Releases<br>[+ <ins>2.0</ins>]<br>1.0</p>")


def test_the_summary_quotes_the_largest_change_and_counts_the_others():
    summary, _ = change("Version 1 / Rules / No dogs on the quay", "Version 2 / Rules")
    assert summary == "removed “No dogs on the quay”, and 1 more change"


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        ("窓口は六時に閉まります。", "窓口は四時に閉まります。", "六", "四"),
        ("कार्यालय छह बजे बंद", "कार्यालय चार बजे बंद", "छह", "चार"),
        ("Stand: 14.01.2022", "Stand: 03.04.2023", "14.01.2022", "03.04.2023"),
    ],
)
def test_words_are_found_in_any_script(old, new, removed, added):
    _, html = change(old, new)
    assert (marked("del", html), marked("ins", html)) == ([removed], [added])


def test_a_change_in_one_very_long_line_is_still_shown_by_words():
    old = " ".join(f"Rule {n} holds." for n in range(20_000))
    _, html = change(
        old, old.replace("Rule 700 holds", "Rule 700 ends").replace("Rule 19000 holds", "Rule 19000 waits")
    )
    assert marked("ins", html) == ["ends", "waits"] and len(html) < 1_000


def test_a_long_text_with_a_change_in_every_line_gives_an_item_of_bounded_size():
    _, html = change(*(" / ".join(f"{word} {n} applies here." for n in range(8_000)) for word in ("Rule", "Law")))
    assert (marked("del", html)[0], marked("ins", html)[0]) == ("Rule", "Law") and len(html) < 100_000


def test_a_long_text_without_sentences_is_compared_by_words():
    old = " ".join(f"w{n}" for n in range(9_000))
    _, html = change(old, old.replace("w5000 ", "new "))
    assert (marked("del", html), marked("ins", html)) == (["w5000"], ["new"])


def test_removed_words_stay_on_their_line():
    assert change("Open on Sundays too", "Open on Sundays")[1] == "<p>Open on Sundays [− <del>too</del>]<br></p>"


def test_the_arrow_follows_the_script():
    assert "←" in change("המחיר 10", "המחיר 25")[0]


lines = st.lists(st.lists(st.sampled_from(["a", "bb", "<i>", "&", "港", "7."]), min_size=1).map(" ".join), max_size=6)


@given(lines, lines)
def test_a_pages_text_stays_text(old, new):
    _, html = describe_change(changed_passages(old, new))
    assert "<" not in re.sub("</?(p|br|del|ins)>", "", html)


@given(lines, st.data())
def test_a_new_word_is_always_marked(old, data):
    new = list(old)
    new.insert(data.draw(st.integers(0, len(old))), "novelty")
    _, html = describe_change(changed_passages(old, new))
    assert "novelty" in unescape(" ".join(marked("ins", html)))
