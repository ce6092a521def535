"""What a watch looks at, and which of its changes count."""

import re
from collections.abc import Sequence

from feedspiders.importers import dialects, watches
from feedspiders.importers.changedetection.config import Application, Prices, Watch
from feedspiders.importers.translation import TranslatedSite, Untranslatable

_SLASHED = re.compile(r"/(.+)/([a-z]*)", re.DOTALL)
_OF_JSON = re.compile(r"(?:json|jq|jqraw):(.*)", re.DOTALL)
_STOCK_CHANGES = {"in_stock_only": ["restock"], "all_changes": ["restock", "sellout"]}
_LIMITS = {"<": "below", ">": "above"}


def selector(written: str) -> str:
    written = written.strip()
    if found := re.match(r"xpath1?:|(?=\(*/)", written):
        return dialects.checked_xpath(written[found.end() :])
    return written.replace(":-soup-contains(", ":contains(")


def add_text_filters(site: TranslatedSite, watch: Watch, application: Application) -> None:
    _add_selectors(site, watch.include_filters)
    watches.watch_all_unless_selected(site)
    for written in (*watch.subtractive_selectors, *application.global_subtractive_selectors):
        with site.translating("subtractive_selectors"):
            site.extend("remove_selector", [selector(written)])
    _add_words(site, "ignore", "ignore_text", [*watch.ignore_text, *application.global_ignore_text])
    watches.keep_only_lines(site, (re.escape(text.strip()) for text in watch.extract_lines_containing))
    if watch.extract_text:
        with site.translating("extract_text"):
            watches.keep_only_lines(site, (_pattern(text) or re.escape(text.strip()) for text in watch.extract_text))
            raise Untranslatable('only whole lines can be kept, so "ignore" leaves the lines that hold a match')
    _add_words(site, "while_present", "trigger_text", watch.trigger_text)
    _add_words(site, "while_absent", "text_should_not_be_present", watch.text_should_not_be_present)
    _add_kinds_of_change(site, watch)
    _add_conditions(site, watch)
    if watch.check_unique_lines:
        site.notes.append("check_unique_lines: a line that comes back is a change here")
    if watch.llm_intent.strip():
        site.notes.append("llm_intent: every change is told, since no language model judges them")


def _add_selectors(site: TranslatedSite, include_filters: Sequence[str]) -> None:
    for written in include_filters:
        with site.translating("include_filters"):
            if of_json := _OF_JSON.match(written.strip()):
                watches.watch_part_of_json(site, of_json[1])
            else:
                site.extend("watch_selector", [selector(written)])


def _pattern(text: str) -> str | None:
    """Of a text that is written as /pattern/flags. Without flags it ignores case, as all patterns do here."""
    if not (found := _SLASHED.fullmatch(text.strip())):
        return None
    if "s" in found[2] or "\\n" in found[1]:
        raise Untranslatable("a pattern cannot reach across lines")
    pattern = f"(?x:{found[1]})" if "x" in found[2] else found[1]
    return dialects.heeding_case(pattern) if found[2] and "i" not in found[2] else pattern


def _add_words(site: TranslatedSite, key: str, part: str, texts: Sequence[str]) -> None:
    for text in texts:
        with site.translating(part):
            pattern, plain = _pattern(text), re.escape(text.strip())
            fitting = watches.fitting_json(pattern or plain)
            site.extend(key, [text.strip() if not pattern and fitting == plain else f"/{fitting}/"])


def _add_kinds_of_change(site: TranslatedSite, watch: Watch) -> None:
    added, removed, replaced = watch.filter_text_added, watch.filter_text_removed, watch.filter_text_replaced
    if added != removed:
        site.set(changes=["added" if added else "removed"])
    if not added == removed == replaced and not (added != removed and replaced):
        site.notes.append("a replaced line counts as one removed and one added, so more changes may be told")


def _add_conditions(site: TranslatedSite, watch: Watch) -> None:
    """A limit on the number in a selected text is one on a watched price."""
    conditions = [one for one in watch.conditions if one.field not in ("", "None") and one.operator not in ("", "None")]
    all_must_hold = watch.conditions_match_logic == "ALL" or len(conditions) == 1
    for condition in conditions:
        is_limit = condition.operator in _LIMITS and re.fullmatch(r"[0-9]+(\.[0-9]+)?", condition.value.strip())
        if all_must_hold and is_limit and condition.field == "extracted_number" and watch.include_filters:
            site.set(**{_LIMITS[condition.operator]: {"price": float(condition.value)}})
        else:
            site.missing.append(f"conditions: {condition.field:.40} {condition.operator:.20} has no counterpart")


def add_prices(site: TranslatedSite, prices: Prices, include_filters: Sequence[str]) -> None:
    changes = list(_STOCK_CHANGES.get(prices.in_stock_processing, ()))
    if include_filters:
        _add_selectors(site, include_filters)
        if changes and prices.follow_price_changes:
            site.notes.append("the price is read by its selector, so a change of stock alone is not told")
        changes = []
    else:
        site.set(source="product")
    if prices.follow_price_changes:
        changes = ["drop", "rise", *changes]
        # It is silent between its limits, so its minimum is what a price has to be below.
        site.put("below", "price", prices.price_change_min)
        site.put("above", "price", prices.price_change_max)
        if percent := prices.price_change_threshold_percent:
            site.set(min_change=f"{percent:g}%")
    if not changes:
        site.missing.append("it follows neither a price nor a stock that can be read")
    site.set(changes=changes)
