"""The changes in a known item that are news, and so give one more item.

The update is a new entry that takes over the link. The entry before it stays in the feed as it was, for `retention`.
A reworded headline, a bumped advert and a changed counter are no news, and only edit their entry.
"""

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from feedspiders.history.identity import thresholds
from feedspiders.history.identity.titles import is_nearly_same, without_numbers, words_shared
from feedspiders.history.model import Entry
from feedspiders.markup.safe_html import text_to_html
from feedspiders.markup.text import digest
from feedspiders.markup.vocabulary import wording

logger = logging.getLogger(__name__)

_DAY = 86400
# Read in the wrong time zone, a fresh article lies up to this far in the future.
_ZONE_ERROR = 14 * 3600
# An advert that is bumped was away for days. A yearly event or a reopened vacancy was away for longer than this.
_LONG_ABSENCE = 30 * _DAY
# So many changes of an item are remembered, so that a cache that goes back and forth tells each of them once.
_CHANGES_REMEMBERED = 10
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")

_CANDIDATE = re.compile(
    r"(?<![\w.,:/$€£¥#(])(?P<mark>v|version |release |build )?(?P<numbers>\d{1,9}(?:\.\d{1,9}){0,4})"
    r"(?:[-. ]?(?P<stage>dev|alpha|a|beta|b|pre|rc)[-. ]?(?P<round>\d{0,4}))?(?![\w%]|[.,:/]\d)",
    re.IGNORECASE,
)
# Chinese and Japanese put no spaces around "v1.2".
_UNSPACED = re.compile(r"(?<![a-z\d])(v\d+(?:\.\d+)+)(?=[\u3040-\u9fff]|$)", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.[01]\d\.(?!\d)")
_DATE_OR_AMOUNT = re.compile(r"\d\d?\.\d\d?\.(19|20)\d\d|[0-3]\d\.[01]\d\.\d\d|\d{1,3}(\.\d{3})+")
_NAME = re.compile(r"[^\W\d][\w+#.-]*[\w+#]")
_STAGES = {"dev": 0, "alpha": 1, "a": 1, "beta": 2, "b": 2, "pre": 3, "rc": 3, None: 4}
# "Visual Studio Code 1.9" names a product. More words ahead of a plain number make a headline.
_WORDS_OF_A_NAME = 3
_PARTS = 5


@dataclass(frozen=True, slots=True)
class Sighting:
    """A known item as the page gives it now, and as it was stored."""

    draft: Entry
    before: Entry
    now: float
    # The markup of a link to each of the draft's `documents`.
    document_links: Mapping[str, str]
    # The list has no other item, and had none at the last crawl.
    is_only_item: bool = False
    # The page is read in a new way, so its titles, dates and rows may differ without any change.
    is_read_differently: bool = False


class _ItemUpdate(NamedTuple):
    # As HTML.
    told: str
    # It identifies the change, so that the same one is not announced twice. None if it is news each time.
    key: object = None


def mark_if_update(item: Sighting, site_name: str) -> None:
    """Make the draft the successor of its stored entry, if its change is news."""
    draft, before = item.draft, item.before
    found = {kind: news for kind, find in _KINDS.items() if (news := find(item))}
    found = {kind: news for kind, news in found.items() if digest(news.key) not in before.announced}
    if not found:
        return
    kinds = ", ".join(found)
    logger.debug("%s: %r at %s is an update of %s: %s", site_name, draft.title, draft.link, before.guid, kinds)
    draft.replaces, draft.news = before.guid, "".join(dict.fromkeys(news.told for news in found.values()))
    keys = [digest(news.key) for news in found.values() if news.key is not None]
    draft.announced = (*before.announced, *keys)[-_CHANGES_REMEMBERED:]
    draft.due = draft.due or before.due
    if draft.dating == "page" and draft.date <= before.date:
        # The date of its first appearance would bury it in a reader.
        draft.date, draft.dating, draft.utc_offset = 0, "none", 0


def _higher_version(item: Sighting) -> _ItemUpdate | None:
    new, old = version_in(item.draft.title), version_in(item.before.title)
    return _ItemUpdate(_was(item.before.title), new) if new and old and new > old else None


def _other_date_ahead(item: Sighting) -> _ItemUpdate | None:
    draft, before = item.draft, item.before
    if not draft.due or item.is_read_differently or draft.due == before.due:
        return None
    if not (_was_ahead(before) or (draft.due > item.now + _ZONE_ERROR and (before.due or before.dating == "page"))):
        return None
    shown = before.upcoming if before.due else ""
    return _ItemUpdate(_was(shown) if shown else _told("It has a new date."), (before.due, draft.due))


def _other_title_ahead(item: Sighting) -> _ItemUpdate | None:
    def gist(title: str) -> tuple[object, ...]:
        """Any number but a time of day may be a counter, as in "12 seats left"."""
        words = without_numbers(wording("new_label").sub("", title)).split()
        return [word.removesuffix("s") for word in words], _TIME_OF_DAY.findall(title)

    old, new = item.before.title, item.draft.title
    # An event without a time of day lasts until the evening.
    end = item.before.due + (0 if ":" in item.before.upcoming else _DAY)
    if not _was_ahead(item.before) or end <= item.now or item.is_read_differently or gist(old) == gist(new):
        return None
    return _ItemUpdate(_was(old), (old, new))


def _gained_document(item: Sighting) -> _ItemUpdate | None:
    old, new = item.before.documents, item.draft.documents
    if old is None or not new or item.is_read_differently:
        return None
    # Under the same label, another link is the same document with a new token or a corrected file.
    lost_labels = [label for link, label in old.items() if link not in new]
    gained = []
    for link in (link for link in new if link not in old):
        if new[link] in lost_labels:
            lost_labels.remove(new[link])
        else:
            gained.append(link)
    links = ", ".join(item.document_links[link] for link in gained)
    return _ItemUpdate(f"<p>New: {links}</p>", gained) if gained else None


def _return_with_later_date(item: Sighting) -> _ItemUpdate | None:
    draft, left = item.draft, item.before.last_seen
    if left is None or item.now - left < _LONG_ABSENCE or draft.dating != "page" or item.is_read_differently:
        return None
    # "A year ago" is too vague to be compared with the date that the item had.
    is_later = draft.date > (item.before.date if draft.date_text_digest else left)
    return _ItemUpdate(_told("It is back, with a later date.")) if is_later else None


def _other_only_item(item: Sighting) -> _ItemUpdate | None:
    old, new = item.before.title, item.draft.title
    if not item.is_only_item or item.is_read_differently or is_nearly_same(old, new):
        return None
    most = thresholds.TITLE_CHARACTERS_COMPARED
    if SequenceMatcher(None, old[:most].casefold(), new[:most].casefold()).ratio() >= thresholds.CORRECTED_TITLE:
        return None
    is_other = without_numbers(old) != without_numbers(new) and words_shared(old, new) < thresholds.SAME_TEXT
    return _ItemUpdate(_was(old)) if is_other else None


def _was_ahead(entry: Entry) -> bool:
    """Whether its event lay in the future when it was first seen, which is then what `date` holds."""
    return entry.due > entry.date + _ZONE_ERROR


def _told(text: str) -> str:
    return f"<p>{text_to_html(text)}</p>"


def _was(text: str) -> str:
    return _told(f"Was: {text}")


# By their names in the log.
_KINDS: dict[str, Callable[[Sighting], _ItemUpdate | None]] = {
    "a higher version": _higher_version,
    "another date in the future": _other_date_ahead,
    "another title ahead of its date": _other_title_ahead,
    "a new document": _gained_document,
    "a return with a later date": _return_with_later_date,
    "another title for the only item": _other_only_item,
}


def version_in(title: str) -> tuple[int, ...] | None:
    """The first version that it names, in a form that sorts from old to new. A price, a score or a date is none."""
    for found in _CANDIDATE.finditer(_UNSPACED.sub(r" \1 ", title)):
        if _is_version(found):
            numbers = [int(number) for number in found["numbers"].split(".")]
            stage = _STAGES[found["stage"] and found["stage"].lower()]
            return (*numbers, *[0] * (_PARTS - len(numbers)), stage, int(found["round"] or 0))
    return None


def _is_version(found: re.Match[str]) -> bool:
    if found["mark"]:
        return True
    if _DATE_OR_AMOUNT.fullmatch(found["numbers"]) or _DAY_AND_MONTH.match(found.string, found.start()):
        return False
    dots = found["numbers"].count(".")
    if dots > 1 or (dots and found["stage"]):
        return True
    # "Editor 4.1" and "Browser 128 is out" are versions. "M 4.1 near Oslo" and "Replies 12" are none.
    before, after = found.string[: found.start()].rstrip("- ").split(), found.string[found.end() :].strip()
    if (after[:1].isalnum() and not wording("release_word").match(after)) or after.startswith(
        ("%", "$", "€", "£", "°")
    ):
        return False
    if not before:
        return bool(dots) and not after
    is_name = len(before) <= _WORDS_OF_A_NAME and all(map(_NAME.fullmatch, before))
    is_measure = wording("before_a_measure", "counted_thing", "counted_things", "month").fullmatch
    return is_name and not is_measure(before[-1]) and not is_measure(before[-1].removesuffix("s"))
