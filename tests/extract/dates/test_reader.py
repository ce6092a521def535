from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedspiders.extract.dates.numeric import AmbiguousDate
from feedspiders.extract.dates.reader import DateReader

NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)


def read(text, language="en", now=NOW, **options):
    moment = DateReader(now, language, **options).read([text])
    return moment and moment.strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("2026-02-07T09:30:00.250+01:00", "", "2026-02-07 08:30"),
        ("Sat, 07 Feb 2026 09:30:00 -0500", "", "2026-02-07 14:30"),
        ("Feb 7, 2026 9:30 pm EST", "en", "2026-02-08 02:30"),
        ("2026-02-07 9:30 PM PST", "en", "2026-02-08 05:30"),
        ("1770456600", "", "2026-02-07 09:30"),
        ("1770456600000", "", "2026-02-07 09:30"),
        ("Written by Kim on February 7th, 2026 | 12 comments", "en", "2026-02-07"),
        ("5 min read · Feb 7", "en", "2026-02-07"),
        ("February 7-9, 2026", "en", "2026-02-07"),
        ("Feb - 2026 7 Sat", "en", "2026-02-07"),
        ("Veröffentlicht am 7. Februar 2026, 9:30 Uhr", "de", "2026-02-07 09:30"),
        ("7. Februar 2026", "en", "2026-02-07"),
        ("7 февраля 2026 г.", "", "2026-02-07"),
        ("1er février 2026 à 9h30", "fr", "2026-02-01 09:30"),
        ("7. februar 2026", "no", "2026-02-07"),
        ("2026. február 7.", "hu", "2026-02-07"),
        ("٧ فبراير ٢٠٢٦", "ar", "2026-02-07"),
        ("２０２６年２月７日（土）午後3時05分", "ja", "2026-02-07 15:05"),
        ("2026년 2월 7일", "ko", "2026-02-07"),
        ("Started by Kim, 07.02.2026 09:30", "en", "2026-02-07 09:30"),
        ("7. 2. 2026", "cs", "2026-02-07"),
        ("07/02/26", "en-GB", "2026-02-07"),
        ("02/07/2026", "en-US", "2026-02-07"),
        ("02-07 09:30", "zh", "2026-02-07 09:30"),
        ("3 hours ago by kim", "en", "2026-06-15 09:00"),
        ("3 months ago", "en", "2026-03-15 12:00"),
        ("vor 1 Jahr", "de", "2025-06-15 12:00"),
        ("26.06.03", "ko", "2026-06-03"),
        ("03.06.26", "de", "2026-06-03"),
        ("June 3, 2026 10:00 a.m. ET", "en", "2026-06-03 14:00"),
        ("20260603T101500Z", "", "2026-06-03 10:15"),
        ("/Date(1770456600000)/", "", "2026-02-07 09:30"),
        ("3h", "en", "2026-06-15 09:00"),
        ("Publié il y a 2 jours", "fr", "2026-06-13 12:00"),
        ("发布于 3小时前", "zh", "2026-06-15 09:00"),
        ("Yesterday at 5:30 pm", "en", "2026-06-14 17:30"),
        ("Dec 28", "en", "2025-12-28"),
        ("Jun 15", "en", "2026-06-15"),
        ("12月28日", "ja", "2025-12-28"),
        ("07.02.2026, 9.30 Uhr", "de", "2026-02-07 09:30"),
        ("7.2. klo 9.30", "fi", "2026-02-07 09:30"),
        ("2026-02-07 21.30", "sv", "2026-02-07 21:30"),
        ("Gestern 18.15", "de", "2026-06-14 18:15"),
        ("2026-02-07 9pm", "en", "2026-02-07 21:00"),
        ("09:30 07/02/2026", "vi", "2026-02-07 09:30"),
        ("7 de fevereiro de 2026 às 9h30", "pt", "2026-02-07 09:30"),
        ("2026년 2월 7일 오후 9시 30분", "ko", "2026-02-07 21:30"),
        ("7 กุมภาพันธ์ 2569", "", "2026-02-07"),
        ("7 ก.พ. 69 เวลา 09.30 น.", "th", "2026-02-07 09:30"),
        ("07/02/2569", "th", "2026-02-07"),
        ("令和8年2月7日", "", "2026-02-07"),
        ("令和元年5月1日", "ja", "2019-05-01"),
        ("H31.4.30", "ja", "2019-04-30"),
        ("民國115年2月7日", "", "2026-02-07"),
        ("115-02-07", "zh-TW", "2026-02-07"),
        ("۱۸ بهمن ۱۴۰۴ - ۰۹:۳۰", "", "2026-02-07 09:30"),
        ("1403/12/30", "fa", "2025-03-20"),
        ("1w", "en", "2026-06-08 12:00"),
        ("3mo", "en", "2026-03-01 12:00"),
        ("last Friday", "en", "2026-06-12"),
        ("Posted last Monday at 5:30 pm", "en", "2026-06-08 17:30"),
        ("vendredi dernier", "fr", "2026-06-12"),
        ("v0.5.3 - Feb 7 2026", "en", "2026-02-07"),
        ("Release 2.10.1, February 7, 2026", "en", "2026-02-07"),
        ("1.12.10 (07.02.2026)", "de", "2026-02-07"),
        ("Version 07.02.2026", "de", "2026-02-07"),
    ],
)
def test_spellings(text, language, expected):
    assert read(text, language) == expected


@pytest.mark.parametrize(
    "text",
    ["12", "2026", "1.5", "12 comments", "5 min read", "May", "Sponsored", "Version 1.2.10", "2026-13-45", "4/5 stars"],
)
def test_what_is_no_date(text):
    assert read(text) is None


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Tue 30 Jun", "en", "2026-06-30"),
        ("Mon 30 Jun", "en", "2025-06-30"),
        ("Saturday, January 9 at 7pm", "en", "2027-01-09 19:00"),
        ("Fri 3 Jul - Sun 5 Jul", "en", "2026-07-03"),
        ("Thu 29 Feb", "en", "2024-02-29"),
        ("Sat 7/4", "en-US", "2026-07-04"),
        ("Sa, 04.07.", "de", "2026-07-04"),
        ("mar 30 jun", "es", "2026-06-30"),
        ("30 mar", "es", "2026-03-30"),
        ("Thứ bảy, 4 tháng 2", "vi", "2026-02-04"),
        ("7月4日(土)", "ja", "2026-07-04"),
        ("Mon 4 Jul 20", "en", "2020-07-04"),
    ],
)
def test_a_weekday_tells_a_missing_year(text, language, expected):
    assert read(text, language) == expected


@given(st.integers(-180, 180), st.sampled_from(["%a %d %b", "%A, %B %d", "%a %d.%m."]), st.booleans())
def test_a_near_day_is_read_back_from_its_weekday(days, spelling, has_format):
    day = NOW + timedelta(days)
    assert read(day.strftime(spelling), date_format=spelling if has_format else None) == f"{day:%Y-%m-%d}"


def test_a_date_without_a_zone_is_in_the_sites():
    now = NOW.astimezone(ZoneInfo("America/New_York"))
    assert read("February 7, 2026", now=now) == "2026-02-07 05:00"
    assert read("2026-06-01 09:30", now=now) == "2026-06-01 13:30"
    assert read("June 3, 2026 10:00 IST", now=NOW.astimezone(ZoneInfo("Asia/Kolkata"))) == "2026-06-03 04:30"
    assert read("2 hours ago", now=now) == "2026-06-15 10:00"


def test_the_order_comes_from_the_key_then_the_page_then_the_language():
    reader = DateReader(NOW, "en-US")
    assert reader.read(["02/05/2026"]).month == 2
    reader.learn_order(["02/05/2026", "25/05/2026"])
    assert reader.read(["02/05/2026"]).month == 5
    reader.order = "MDY"
    assert reader.read(["02/05/2026"]).month == 2


@pytest.mark.parametrize("language", ["en", "", "xx"])
def test_an_open_order_is_never_guessed(language):
    with pytest.raises(AmbiguousDate):
        read("02/05/2026", language)
    assert read("05/05/2026", language) == "2026-05-05"


@pytest.mark.parametrize(
    ("text", "date_format", "language", "expected"),
    [
        ("20260207", "%Y%m%d", "en", "2026-02-07"),
        ("28|12", "%d|%m", "en", "2025-12-28"),
        ("2026 Februar 07", "%Y %B %d", "de", "2026-02-07"),
    ],
)
def test_date_format(text, date_format, language, expected):
    assert read(text, language, date_format=date_format) == expected


@given(
    st.datetimes(datetime(2002, 1, 1), datetime(2026, 6, 1)),
    st.sampled_from(
        ["%Y-%m-%d %H:%M", "%d.%m.%Y, %H:%M", "%B %d, %Y at %I:%M %p", "%a %d %b %Y %H:%M", "%Y/%m/%d %H:%M"]
    ),
    st.sampled_from(["{}", "Posted {} by Kim", "News | {} | Share"]),
)
def test_a_written_date_is_read_back(moment, spelling, frame):
    found = DateReader(NOW, "en").read([frame.format(moment.strftime(spelling))])
    assert timedelta(0) <= moment.replace(tzinfo=UTC) - found < timedelta(minutes=1)


WORDS = ["3", "31", "0", "99", "2026", "9999", "99999999999", "/", ".", "-", ":", " ", " ", "May", "ago", "in", "days"]
WORDS += ["years", "pm", "T", "Z", "+25:00", "UTC", "年", "月", "日", "²", "٣", "Monday", "yesterday", "%", "\x00"]
WORDS += ["Sat", "(土)", "令和", "民國", "2569", "1404", "دی", "ก.พ.", "Uhr", "last", "w", "v"]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(WORDS), max_size=9).map("".join), st.sampled_from([None, "%d %B", "%Y%Y", "%B %Y", "%Q"])
)
def test_any_text_gives_a_date_or_none_or_is_ambiguous(text, date_format):
    try:
        moment = DateReader(NOW, "en", date_format).read([text])
    except AmbiguousDate:
        assert "/" in text or "-" in text
    else:
        assert moment is None or moment.tzinfo is UTC


@pytest.mark.parametrize(
    "text", ["2026-03-01T23:30-05:00", "Sun, 01 Mar 2026 23:30 -0500", "March 1, 2026 11:30 pm EST"]
)
def test_a_date_can_be_had_in_the_zone_that_it_names(text):
    assert DateReader(NOW, "en").read_as_given([text]).isoformat() == "2026-03-01T23:30:00-05:00"
