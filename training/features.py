"""The features of each model: which way each may count, and how `preview --why` words it.

A few hundred pages cannot settle the sign of every weight, so each is held to the sign that it plainly has.
"""

from typing import NamedTuple

FOR, AGAINST = 1, -1


class Feature(NamedTuple):
    sign: int
    # What is said of a run that has more of it than usual, and of one that has less.
    higher: str = ""
    lower: str = ""


def _unworded(sign: int, names: str) -> dict[str, Feature]:
    return dict.fromkeys(names.split(), Feature(sign))


_ITEMS = {
    "count": Feature(FOR, "it has many items", "it has few items"),
    "few": Feature(AGAINST, "it has few items"),
    "share": Feature(FOR, "it is much of the page", "it is a small part of the page"),
    "uneven": Feature(AGAINST, "its items differ much in size"),
    "long_items": Feature(AGAINST, "its items are as long as chapters"),
    "named_items": Feature(FOR, "its markup calls it posts, products or the like"),
    "paragraphs": Feature(AGAINST, "it is the paragraphs or headings of a text"),
    "untitled": Feature(AGAINST, "some items have no title"),
    "wordy": Feature(FOR, "its titles are as long as headlines", "its titles are as short as a menu's"),
    "headed": Feature(FOR, "its titles are headings"),
    "dated": Feature(FOR, "its items have dates", "its items have no dates"),
    "versioned": Feature(FOR, "its headings name releases"),
    "pictured": Feature(FOR, "its items have pictures"),
    "offers": Feature(FOR, "its items have pictures and prices"),
    "detailed": Feature(FOR, "its items have text besides their links"),
    "bare": Feature(AGAINST, "its items have nothing but a title"),
    "crowded": Feature(AGAINST, "each item holds several titles"),
    "unlinked_dated": Feature(FOR, "its items are dated notices"),
    "unlinked_table": Feature(FOR, "the page is mostly this table"),
    "unlinked_labels": Feature(AGAINST, "it is a table of facts, such as opening hours"),
    "unlinked_pair": Feature(AGAINST, "it is two sections of a text"),
    "figures": Feature(AGAINST, "it is a table of facts, such as opening hours"),
    "questions": Feature(AGAINST, "it is questions and answers"),
    "unlinked_cards": Feature(FOR, "the page is mostly these cards"),
    "title_distinct": Feature(FOR, "", "its titles repeat"),
    "title_in_slug": Feature(FOR, "its links spell out its titles"),
    "title_in_prose": Feature(AGAINST, "its links stand in sentences"),
    "title_is_label": Feature(AGAINST, "its titles are labels"),
    "title_sentence": Feature(AGAINST, "its titles are sentences"),
    "sections": Feature(AGAINST, "its items are the sections of a longer list"),
    "part_of_list": Feature(AGAINST, "it is only a part of a longer list"),
    "all_there_is": Feature(FOR, "it is much of the page"),
    "long_and_marked": Feature(FOR, "it has many items with dates or prices"),
    "many_cards": Feature(FOR, "it has many items"),
    "under_one_thing": Feature(AGAINST, "it follows the text of an article or a product"),
    "chapters": Feature(AGAINST, "its items are as long as chapters"),
    "short_box": Feature(AGAINST, 'its heading is like "Most read"'),
    "anchors": Feature(AGAINST, "it is a table of contents"),
    "beside_vacancies": Feature(AGAINST, "it is on a career page, and lists no jobs"),
}
_LINKS = {
    "linked": Feature(FOR, "each item has a link of its own", "its items have no links of their own"),
    "alike": Feature(FOR, "its links are built alike", "its links are not built alike"),
    "patterned": Feature(FOR, "its links are built alike"),
    "left_out": Feature(AGAINST, "the page has more such links outside it"),
    "slugs": Feature(FOR, "its links lead to single articles or things"),
    "below": Feature(FOR, "its links lead below the page's address"),
    "vacancies": Feature(FOR, "its links lead to jobs"),
    "siblings": Feature(AGAINST, "the page is itself one of the things that it links to"),
    "filters": Feature(AGAINST, "its links only filter this page"),
    "signposts": Feature(AGAINST, "its links lead to tags, people or the site's usual pages"),
}
_PLACE = {
    "aside": Feature(AGAINST, "it is in a sidebar"),
    "navigation": Feature(AGAINST, "it is in a menu or footer"),
    "outside_main": Feature(AGAINST, "it is outside the page's main part"),
    "hidden": Feature(AGAINST, "it is hidden"),
    "carousel": Feature(AGAINST, "it is a carousel"),
    "own_heading": Feature(AGAINST, "it is one section of the page"),
    "box_heading": Feature(AGAINST, 'its heading is like "Most read"'),
    "box_word": Feature(AGAINST, 'its heading is like "Most read"'),
    "appendix_heading": Feature(AGAINST, "its heading calls it comments or references"),
    "openings_heading": Feature(FOR, "its heading announces jobs"),
    "above_title": Feature(AGAINST, "it stands above the page's title"),
    "far_from_title": Feature(AGAINST, "it stands far below the page's title", "it follows the page's title"),
    "prose_before": Feature(AGAINST, "a long text stands above it", "little text stands above it"),
    "prose_after": Feature(AGAINST, "a long text stands below it"),
    "prose_share": Feature(AGAINST, "the page is mostly running text", "the page has little other text"),
    "paged": Feature(FOR, "a link to more items follows it"),
    "after_placeholder": Feature(AGAINST, "something is still loading above it"),
}
_PAGE = {
    "declared_article": Feature(AGAINST, "the page calls itself an article"),
    "declared_product": Feature(AGAINST, "the page calls itself a product"),
    "shared_as_article": Feature(AGAINST, "the page calls itself an article"),
    "published": Feature(AGAINST, "the page has a date of its own"),
    "listing_address": Feature(FOR, "the page has the address of a list"),
    "slug_address": Feature(AGAINST, "the page has the address of an article"),
    "deep_address": Feature(AGAINST),
    "long_title": Feature(AGAINST, "the page's title is a headline"),
    "code": Feature(AGAINST, "the page shows code"),
    "for_sale": Feature(AGAINST, "the page sells one thing"),
}
_POSTS = {
    "count": Feature(FOR),
    "share": Feature(FOR, "its posts are much of the page"),
    "text_share": Feature(FOR, "its posts are much of the page"),
    "uneven": Feature(FOR, "its texts differ in length, as posts do"),
    "dated": Feature(FOR, "its posts have dates"),
    "authored": Feature(FOR, "its posts have authors"),
    "dated_and_authored": Feature(FOR),
    "several_authors": Feature(FOR, "several people wrote it"),
    "own_links": Feature(FOR, "each post links to itself"),
    "numbered": Feature(FOR, "its posts are numbered"),
    "named_posts": Feature(FOR, "its markup calls it posts"),
    "forum_talk": Feature(FOR, "its posts can be answered or quoted"),
    "headlines": Feature(AGAINST, "its items have titles that lead to other pages"),
    "listed": Feature(AGAINST, "its items have titles that lead to other pages"),
    "beside_list": Feature(AGAINST, "it follows a list"),
    "linked_text": Feature(AGAINST, "its texts are mostly links"),
    "cut_short": Feature(AGAINST, "its texts are cut short"),
    "declared_thread": Feature(FOR, "the page calls itself a discussion"),
    "thread_address": Feature(FOR, "the page has the address of a thread"),
    **_unworded(AGAINST, "listing_address front_page"),
}
_TITLE = _unworded(
    FOR,
    "distinct varying heading top_heading named_title in_named_title marked_up bold large_type link in_link"
    " labelled_title first in_slug fills_slug repeated_link size version",
) | _unworded(
    AGAINST,
    "missing same_start named_detail named_date paragraph unseen picture fragment late"
    " shared_link side_link several_texts has_blocks in_prose tiny long one_word digits no_words is_date price"
    " sentence is_label loose_end",
)
_RUN = _ITEMS | _LINKS | _PLACE


def _some(features: dict[str, Feature], names: str) -> dict[str, Feature]:
    return {name: features[name] for name in names.split()}


MODELS = {
    "title": _TITLE,
    "links": _RUN,
    "has_list": _RUN | _PAGE,
    "thread": _POSTS
    | _some(_PLACE, "aside navigation appendix_heading prose_before prose_share")
    | _some(_PAGE, "declared_article declared_product published for_sale"),
    "links_are_right": {
        "lead": Feature(FOR, "", "another list on the page is nearly as likely"),
        "still_left_out": Feature(AGAINST, "the page has more such links outside it"),
        "twin": Feature(AGAINST, "the page has another list of much the same size"),
    }
    | _some(_RUN, "untitled crowded sections"),
    "title_is_right": _unworded(FOR, "lead") | _unworded(AGAINST, "missing several_texts has_blocks digits"),
}
