"""What detection finds in a page's HTML and in its JSON. Several sources ask, and it is slow, so it is kept."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

from feedspiders.detect import Candidate, detect_lists, has_listing_address
from feedspiders.detect.json import detect_in_answer, detect_in_state
from feedspiders.extract.json_list import document_of, is_json
from feedspiders.extract.page import Page
from feedspiders.extract.page_state import EmbeddedState, read_state, size_refusal
from feedspiders.markup.text import counted, shorten
from feedspiders.problems import Reason, problem

# By their keys in sites.json, where an extra field is "fields.NAME".
Selectors = dict[str, str]

# Paragraphs of this many characters make a page an article. What its data lists is then something on the side.
# Without this, 13 of the 305 real pages that have no list would give one. Twice as many characters score the same.
_ARTICLE = 2_500
# A list in the HTML with at most this many items may be a box of teasers.
# Without this, one real list gives way to its page's data. Half and twice as many score the same.
_TEASERS = 6
# The characters of a title in a message.
_SHOWN_LENGTH = 60
TO_SETTLE_IT = "to settle it, {run.choose}"

_main_lists: WeakKeyDictionary[Page, Candidate | None] = WeakKeyDictionary()
_states: WeakKeyDictionary[Page, EmbeddedState] = WeakKeyDictionary()


def main_list(page: Page) -> Candidate | None:
    """The likeliest list in the HTML, which may be only a minor box."""
    if page not in _main_lists:
        most = page.limits.items
        if page.root.xpath("count(//a) > $most and //*[count(*[descendant-or-self::a]) > $most]", most=most):
            raise page.limits.exceeded("items", f"a list on {page.url}")
        _main_lists[page] = next(iter(detect_lists(page, 1)), None)
    return _main_lists[page]


def json_lists(page: Page, json_selector: str | None = None, most: int = 1) -> list[Candidate]:
    """The main list of a JSON answer or of a page's state, then the runners-up."""
    detect = detect_in_answer if is_json(page) or json_selector else detect_in_state
    return detect(*data_to_search(page, json_selector), most)


def all_lists(page: Page, most: int) -> list[Candidate]:
    """Those of a JSON answer, or else of the HTML."""
    return json_lists(page, most=most) if is_json(page) else detect_lists(page, most)


def data_to_search(page: Page, json_selector: str | None = None) -> tuple[Any, str]:
    """All of a page's JSON, and what its links are resolved against."""
    if not is_json(page) and not json_selector:
        return state_of(page).document, page.base_url
    if refusal := size_refusal(page):
        raise refusal
    return document_of(page, json_selector), page.url if is_json(page) else page.base_url


def state_of(page: Page, only_key: str | None = None) -> EmbeddedState:
    """The state that a page embeds. With `only_key`, the rest of it may be left undecoded."""
    if page not in _states and only_key:
        return read_state(page, only_key)
    if page not in _states:
        _states[page] = read_state(page)
    return _states[page]


def may_have_main_list(page: Page) -> bool:
    """Whether the page is no article or product, and its HTML has no list but a box of teasers at most."""
    in_html = main_list(page)
    if in_html and not in_html.is_minor and in_html.count > _TEASERS:
        return False
    # A list may have a long introduction, and the variants in a product's data are no list to follow.
    return has_listing_address(page) or (
        page.meta.get("og:type") != "product"
        and sum(len(paragraph.text_content()) for paragraph in page.root.iter("p")) < _ARTICLE
    )


def named(candidate: Candidate) -> str:
    """A list in a few words, for a message."""
    return f"{counted(candidate.count, 'item')}, starting with {quoted_title(next(iter(candidate.sample), ''))}"


def quoted_title(title: str) -> str:
    return f'"{shorten(title, _SHOWN_LENGTH)}"'


def weighed(candidate: Candidate) -> str:
    """What speaks for and against a list, to follow its name in a reason."""
    sides = (("for", candidate.pros), ("against", candidate.cons))
    return "".join(f"; {side}: {', '.join(why)}" for side, why in sides if why)


def doubt_in_words(lists: list[Candidate], url: str, site_name: str) -> Reason:
    """Detection's own doubt about the first of a page's lists, with the other choice."""
    if not (lists and lists[0].doubt):
        return ""
    first, advice = lists[0], TO_SETTLE_IT
    names: Mapping[str, str] = {"url": url, "site": site_name, "first": named(first)}
    if first.doubt == "no list":
        cause = "the text of {url} is watched, but the page may be meant for its list of {first}"
        return problem("unsure-no-list", cause, advice, **names)
    if first.doubt == "titles":
        cause = "the list on {url} has {first}, but those may not be the items' titles"
        advice = "set {key.title_selector}, or {run.choose:1} if they are"
        return problem("unsure-titles", cause, advice, **names)
    other = f"the list of {named(lists[1])}" if len(lists) > 1 else "watching the page's text"
    cause = "the list of {first} is followed on {url}, but the other choice is {other}"
    return problem("unsure-list", cause, advice, other=other, **names)
