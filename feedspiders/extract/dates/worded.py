"""Dates with words in them, in any language that dateparser knows.

dateparser reads a whole string, and takes seconds to try every language. So this finds the likely languages and the
words that make up the date, and hands it only those.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from dateparser.conf import settings as default_settings
from dateparser.data.languages_info import language_locale_dict, language_order
from dateparser.date import DateDataParser
from dateparser.languages.loader import default_loader
from dateparser.timezone_parser import pop_tz_offset_from_string

_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_UNIT = "year|month|week|day|hour|minute|second"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
# These match dateparser's translation of a phrase into plain English.
_CALENDAR_DATE = re.compile(rf"\b\d\d?\W*({_MONTH})|({_MONTH})\W*\d\d?\b(?!:)")
_RELATIVE_DATE = re.compile(rf"\d ?({_UNIT})\W*ago|\bago\W*\d+ ?({_UNIT})|\bin \d+ ?({_UNIT})\W*($|\d)")
# Among other words "5 min" is a reading time, so these count only when they are all there is.
_DATE_IF_ALONE = re.compile(
    rf"\W*(\d+ ?({_UNIT})|({_WEEKDAY})?\W*({_CLOCK})?"
    rf"|({_MONTH})\W*\d{{4}}(\W+\d\d?\W*({_WEEKDAY})?)?|\d{{4}}\W*({_MONTH}))\W*"
)
_WORD = re.compile(r"[^\W\d_]+")
_TOKEN = re.compile(r"[^\s|·•()\[\]]+")
# "3-5 March" is read as its first day, and "30+ days ago" as 30.
_OPEN_END = re.compile(r"(?<![\d:-])(\d\d?\.?)(?: ?[-\u2013] ?\d\d?(?![\d:-])|\+(?= ))")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# The signs for Monday and Sunday are also those for month and day, so only the signs around them tell which is meant.
_EAST_ASIAN_DAYS = "月火水木金土日" + "월화수목금토일" + "一二三四五六天"
_EAST_ASIAN_WEEKDAY = re.compile(rf"(?<=[(期周週])[{_EAST_ASIAN_DAYS}]|[{_EAST_ASIAN_DAYS}](?=曜|요일)")
_LANGUAGE_ALIASES = {"no": "nb", "iw": "he", "in": "id"}

# Bounds on dateparser's time. The real lists in docs/performance.md score the same at twice each of the first four.
# The words of a text that are searched.
_MAX_TOKENS = 60
# The words of a date, and the phrases that are tried. At half of either, a real list gets wrong dates or none.
_MAX_PHRASE, _MAX_TRIES = 9, 8
_MAX_GUESSED_LANGUAGES = 4
# dateparser orders its languages by use on the web. Guessing among the rest would turn ordinary words into months.
_COMMON_LANGUAGES = 60
# A shorter word in plain Latin letters, such as "a" or "il", tells no language.
_TELLING_WORD = 3


def _locale_name(tag: str) -> str | None:
    language, *rest = tag.split("-")
    language = _LANGUAGE_ALIASES.get(language.lower(), language.lower())
    if language not in language_locale_dict:
        return None
    regional = f"{language}-{rest[-1].upper()}" if rest else language
    return regional if regional in language_locale_dict[language] else language


def order_of_language(tag: str) -> str | None:
    """The usual order of day, month and year. Plain "en" has none, since it is written both ways."""
    name = _locale_name(tag)
    if name is None or (name == "en" and not tag.upper().endswith("-US")):
        return None
    return str(default_loader.get_locale(name).info.get("date_order")) or None


def read_with_format(text: str, date_format: str, language: str, now: datetime) -> datetime | None:
    """For a strptime format whose month and day names are in the page's language."""
    for name in _languages(text, language):
        settings = _settings(now) | {"PARSERS": ["custom-formats"]}
        if moment := DateDataParser(locales=[name], settings=settings).get_date_data(text, [date_format]).date_obj:
            return _in_zone(moment, now)
    return None


def read_worded(text: str, language: str, now: datetime) -> datetime | None:
    """The first date in the text, in the zone of `now` unless it names its own."""
    tokens = [token.rstrip(":") for token in _TOKEN.findall(_OPEN_END.sub(r"\1", text))][:_MAX_TOKENS]
    for name in _languages(text, language):
        for _, phrase in zip(range(_MAX_TRIES), _phrases(tokens, name), strict=False):
            # Named months leave only the day and the year to tell apart.
            order = "YMD" if re.match(r"\D*\d{4}\b", phrase) else "DMY"
            settings = _settings(now) | {"DATE_ORDER": order, "PARSERS": ["relative-time", "absolute-time"]}
            if _RELATIVE_DATE.search(_translation(phrase, name)):
                settings["PREFER_DAY_OF_MONTH"] = "current"
            try:
                moment = DateDataParser(locales=[name], settings=settings).get_date_data(phrase).date_obj
            except (ValueError, OverflowError):
                continue
            if moment and moment.tzinfo:
                # dateparser has converted it to UTC, which may be another day.
                moment = moment.astimezone(pop_tz_offset_from_string(phrase)[1] or moment.tzinfo)
            if moment:
                return _in_zone(moment, now)
    return None


def weekdays_in(text: str, language: str, month: int) -> set[int]:
    """The weekdays that are named beside a date in that month, with 0 for Monday. A span of days has two."""
    if signs := _EAST_ASIAN_WEEKDAY.findall(text):
        return {_EAST_ASIAN_DAYS.index(sign) % 7 for sign in signs}
    for name in _languages(text, language):
        months, weekdays = _names_of(name, _MONTH.split("|")[month - 1]), _weekday_names(name)
        # "mar" is both March and Tuesday in Spanish, so the month is taken out first.
        words = re.findall(r"\d+|[^\W\d]+", _fold(text))
        month_at = max((at for at, word in enumerate(words) if word in months), default=-1)
        of_date = {at for at, word in enumerate(words) if word.isdigit() or at == month_at}
        beside = {at + step for at in of_date for step in (-2, -1, 1)} - of_date
        if found := {weekdays[word] for at, word in enumerate(words) if at in beside and word in weekdays}:
            return found
        if month_at >= 0:
            break
    return set()


@cache
def _weekday_names(locale: str) -> dict[str, int]:
    names = [(name, number) for number, day in enumerate(_WEEKDAYS) for name in _names_of(locale, day)]
    # In some languages the names of all days start with the same word.
    uses = Counter(name for name, _ in names)
    return {name: number for name, number in names if uses[name] == 1}


def _names_of(locale: str, day_or_month: str) -> set[str]:
    """Of a name such as "segunda-feira", the first word stands for all of it."""
    spellings = default_loader.get_locale(locale).info.get(day_or_month, ())
    return {words[0] for spelling in spellings if (words := _WORD.findall(_fold(spelling))) and len(words[0]) > 1}


def _settings(now: datetime) -> dict[str, Any]:
    return {
        "RELATIVE_BASE": now.replace(tzinfo=None),
        "TIMEZONE": "UTC",
        "PREFER_DATES_FROM": "past",
        "PREFER_DAY_OF_MONTH": "first",
    }


def _in_zone(moment: datetime, now: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)


def _phrases(tokens: list[str], language: str) -> Iterator[str]:
    """The stretches of known words that look like a date: calendar dates before relative ones, longest first."""
    runs: list[list[str]] = [[]]
    for token in tokens:
        if _is_known(token, language):
            runs[-1].append(token)
        elif runs[-1]:
            runs.append([])
    whole = " ".join(tokens)
    if _is_known(whole, language):
        runs = [tokens]
    for shape in (_CALENDAR_DATE, _RELATIVE_DATE):
        for run in runs:
            if not shape.search(_translation(" ".join(run), language)):
                continue
            for length in range(min(len(run), _MAX_PHRASE), 0, -1):
                for start in range(len(run) - length + 1):
                    phrase = " ".join(run[start : start + length])
                    if shape.search(_translation(phrase, language)):
                        yield phrase
    # One real list has only such dates.
    if runs == [tokens] and (english := _translation(whole, language)).strip() and _DATE_IF_ALONE.fullmatch(english):
        yield whole


@lru_cache(maxsize=4096)
def _is_known(words: str, language: str) -> bool:
    locale = default_loader.get_locale(language)
    return _fold(words) in _phrase_words(language) or bool(
        locale.is_applicable(words, strip_timezone=True, settings=default_settings)
    )


@lru_cache(maxsize=4096)
def _translation(phrase: str, language: str) -> str:
    return str(default_loader.get_locale(language).translate(phrase, settings=default_settings))


def _info(language: str) -> dict[str, Any]:
    info: dict[str, Any] = import_module(f"dateparser.data.date_translation_data.{language}").info
    return info


def _words_in(spellings: Any) -> set[str]:
    return set(_WORD.findall(_fold(re.sub(r"\\\w", " ", " ".join(spellings)))))


@cache
def _phrase_words(locale: str) -> set[str]:
    """Words that dateparser knows only as part of a phrase, such as each of "il y a"."""
    info = _info(locale if locale in language_order else locale.rpartition("-")[0])
    phrases = [*info.get("ago", ()), *(key for rule in info.get("simplifications", ()) for key in rule)]
    for kind in ("relative-type", "relative-type-regex"):
        phrases += [phrase for spellings in info.get(kind, {}).values() for phrase in spellings]
    return _words_in(phrases)


def _languages(text: str, tag: str) -> Iterator[str]:
    """The page's language, then English, then those whose words for months and the past the text uses."""
    likely = list(dict.fromkeys(filter(None, (_locale_name(tag), "en"))))
    yield from likely
    votes: dict[str, int] = defaultdict(int)
    for word in _WORD.findall(_fold(text)):
        for language in _languages_by_word().get(word, ()):
            votes[language] += len(word)
    yield from [name for name in sorted(votes, key=lambda name: -votes[name]) if name not in likely][
        :_MAX_GUESSED_LANGUAGES
    ]


@cache
def _languages_by_word() -> dict[str, list[str]]:
    index = defaultdict(list)
    for language in language_order[:_COMMON_LANGUAGES]:
        info = _info(language)
        words = _words_in(name for month in _MONTH.split("|") for name in info.get(month, ())) | _phrase_words(language)
        for word in words:
            if len(word) >= _TELLING_WORD or not word.isascii():
                index[word].append(language)
    return index


def _fold(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c))
