import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.errors import CrawlError
from feedspiders.extract.calendar import read_calendar
from feedspiders.extract.page import Page
from feedspiders.markup.text import html_to_text

QUIZ = "UID:1|SUMMARY:Quiz|DTSTART:20310604T190000Z"


def calendar(*events, head=""):
    lines = "".join(f"BEGIN:VEVENT|{event}|END:VEVENT|" for event in events)
    return f"BEGIN:VCALENDAR|{head}{lines}END:VCALENDAR|".replace("|", "\r\n")


def test_an_event_is_known_by_its_id_when_its_place_changes(offline):
    offline.detect(timezone="Europe/Berlin")
    offline.crawl(calendar(QUIZ + r"|LOCATION:Hall\, upstairs"))
    assert html_to_text(offline.entries[0].description) == "Wednesday 4 June 2031, 21:00 CEST Hall, upstairs"
    (guid,) = offline.guids
    offline.crawl(calendar(QUIZ + "|LOCATION:Pub", QUIZ.replace("UID:1", "UID:2")))
    assert [entry.guid for entry in offline.entries if "Pub" in entry.description] == [guid] and len(offline.guids) == 2


@pytest.mark.parametrize("changed", [QUIZ.replace("0604", "0605"), QUIZ + "|STATUS:CANCELLED"])
def test_a_coming_event_that_is_moved_or_cancelled_gives_one_more_item(offline, changed):
    offline.detect()
    film = "UID:2|SUMMARY:Film|DTSTART:20310704T190000Z"
    offline.crawl(calendar(QUIZ, film))
    counts = [offline.crawl(calendar(changed, f"{film}|DTSTAMP:2026010{n}T000000Z")).items for n in (1, 2)]
    assert counts == [3, 3] and sum("Was:" in entry.news for entry in offline.entries) == 1


@pytest.mark.parametrize(
    ("event", "told"),
    [
        ("DTSTART;VALUE=DATE:20310604|DTEND;VALUE=DATE:20310605", "Wednesday 4 June 2031"),
        ("DTSTART;VALUE=DATE:20310604|DTEND;VALUE=DATE:20310606", "Wednesday 4 June 2031 to Thursday 5 June 2031"),
        ("DTSTART:20310604T190000|RRULE:FREQ=WEEKLY;INTERVAL=2", "Wednesday 4 June 2031, 19:00 Repeats every 2 weeks"),
        ("DTSTART:soon|RRULE:FREQ=;;=|LOCATION:Hall", "Hall"),
    ],
)
def test_the_description_says_when(offline, event, told):
    offline.detect()
    offline.crawl(calendar(f"UID:1|SUMMARY:Fair|{event}"))
    assert html_to_text(offline.entries[0].description) == told


def test_a_moved_occurrence_is_an_item_of_its_own(offline):
    offline.detect()
    offline.crawl(calendar(QUIZ + "|RRULE:FREQ=DAILY", QUIZ + "|RECURRENCE-ID:20310605T190000Z|STATUS:CANCELLED"))
    assert {entry.title for entry in offline.entries} == {"Quiz", "Quiz (cancelled)"}


def test_a_line_may_break_within_a_character(offline):
    offline.detect()
    offline.crawl(calendar("UID:1|SUMMARY:Café").encode().replace(b"\xc3", b"\xc3\r\n "))
    assert offline.entries[0].title == "Café"


def test_endless_rules_are_named_and_never_worked_out(offline):
    zone = "BEGIN:VTIMEZONE|TZID:X|BEGIN:STANDARD|DTSTART:16010101T000000|RRULE:FREQ=SECONDLY|TZOFFSETFROM:+0100"
    zone += "|TZOFFSETTO:+0100|END:STANDARD|END:VTIMEZONE|"
    offline.detect()
    record = offline.crawl(calendar("UID:1|SUMMARY:Tick|DTSTART;TZID=X:20310604T190000|RRULE:FREQ=SECONDLY", head=zone))
    assert "endless rule" in str(record.message) and len(offline.entries) == 1


def test_half_a_calendar_fails(offline):
    offline.detect()
    record = offline.crawl(calendar(QUIZ)[:-20])
    assert record.outcome == "failed" and "ends too early" in str(record.message)


names = st.sampled_from(["DTSTART", "DTEND", "RRULE", "UID", "CATEGORIES", "RECURRENCE-ID", "BEGIN", "END", "URL"])
parameters = st.sampled_from(["", ";TZID=Europe/Oslo", ";TZID=../x", ";VALUE=DATE", ";VALUE=PERIOD", ';A="'])
values = st.sampled_from(["", "00010101T000000Z", "99991231", "20310604T190000", "FREQ=DAILY;UNTIL=x", "P1D", "VEVENT"])


@given(st.lists(st.builds("{}{}:{}".format, names, parameters, values), max_size=5))
def test_any_event_is_read_or_refused_with_a_cause(lines):
    try:
        listing = read_calendar(Page("https://a.example/", calendar("|".join(lines))), "America/Lima")
    except CrawlError as error:
        assert "damaged calendar" in str(error)
    else:
        assert all(isinstance(text, str) for row in listing.rows for texts in row.values.values() for text in texts)
