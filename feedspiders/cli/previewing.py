"""The subcommands that try a definition on its page: preview, add, repair and choose."""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from shlex import quote
from typing import Annotated, Any

import typer

from feedspiders.actions.editing import add_site, apply_repair, follow_option, name_for_new_site, site_following
from feedspiders.actions.previewing import ask_once, options_question, preview_json, question_about, repair_question
from feedspiders.actions.summaries import stored_items
from feedspiders.cli.crawling import crawl_quietly
from feedspiders.cli.output import complain, print_json, print_rows, say, style_of
from feedspiders.cli.upkeep import AsJson, Name
from feedspiders.errors import CrawlError, DefinitionError, UsageError, did_you_mean
from feedspiders.files import read_input
from feedspiders.history.record import GOOD_OUTCOMES
from feedspiders.history.state import State
from feedspiders.limits import Limits
from feedspiders.markup.text import counted, html_to_text, shorten
from feedspiders.preview.protocol import Answer, Option, Question
from feedspiders.problems import as_problem, joined
from feedspiders.site import SOURCES
from feedspiders.site.definitions import Definitions
from feedspiders.site.values import check_site_url, lacks_scheme
from feedspiders.store.paths import Home

_SHOWN_IN_PREVIEW, _SHOWN_AFTER_SAVING = 10, 5
_PREVIEW_SAMPLE = 50

_OPTIONS = {"source": "--source"} | {
    f"{part}_selector": f"--{part}" for part in ("item", "title", "link", "desc", "date")
}
_FOUND = {
    "feed": "{items} in the site's own feed",
    "sitemap": "{items} in the sitemap",
    "json": "{items} in JSON",
    "jsonld": "{items} in the page's structured data",
    "frame": "{items} in a frame of the page",
    "spider": "{items} with the site's spider",
    "merge": "{items} in the merged feeds",
    "text": "a text to watch for changes",
    "product": "a product, whose price and stock are watched",
}
_DESCRIPTION_LENGTH, _SAMPLE_LENGTH = 100, 110

_TITLE_LENGTH = 100


def _selector_option(name: str, what: str) -> Any:
    return typer.Option(name, help=f"The selector of {what}.", metavar="SELECTOR", show_default=False)


_ItemOption = Annotated[str | None, _selector_option("--item", "each item")]
_TitleOption = Annotated[str | None, _selector_option("--title", "an item's title")]
_LinkOption = Annotated[str | None, _selector_option("--link", "an item's link")]
_DescOption = Annotated[str | None, _selector_option("--desc", "an item's description")]
_DateOption = Annotated[str | None, _selector_option("--date", "an item's date")]
_WatchOption = Annotated[str | None, _selector_option("--watch", "the text to watch for changes")]
_DynamicOption = Annotated[bool | None, typer.Option("--dynamic/--static", help="Always, or never, use the browser.")]
_SourceOption = Annotated[
    str | None, typer.Option(metavar="KIND", help=f"One of {', '.join(SOURCES)}; else it is detected.")
]


def preview(
    target: Annotated[str, typer.Argument(metavar="URL|FILE|NAME", help="An address, a saved page or a site's name.")],
    item: _ItemOption = None,
    title: _TitleOption = None,
    link: _LinkOption = None,
    desc: _DescOption = None,
    date: _DateOption = None,
    watch: _WatchOption = None,
    dynamic: _DynamicOption = None,
    source: _SourceOption = None,
    file: Annotated[
        Path | None, typer.Option(metavar="PAGE", help="Read this saved page, as if it came from the address.")
    ] = None,
    every_item: Annotated[bool, typer.Option("--all", help="Show every item, not only the first ten.")] = False,
    why: Annotated[bool, typer.Option("--why", help="Say why this source and list were taken.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a page's items, and store nothing. Selectors that are left out are detected."""
    home = Home.find()
    question = _question_for(target, file, Definitions.read_or_empty(home.sites_file))
    question.definition |= _given(item, title, link, desc, date, watch, dynamic, source)
    answer = _ask(home, question)
    has_finding = bool(answer.items or answer.watched or answer.turned_away)
    if as_json:
        print_json(preview_json(answer))
    elif has_finding:
        _show_finding(answer, question.is_saved)
        _show_items(shown := answer.items[: None if every_item else _SHOWN_IN_PREVIEW])
        if more := len(answer.items) - len(shown):
            say(f"and {more:,} more; --all shows them")
        _show_filtering(answer, None if every_item else _SHOWN_IN_PREVIEW)
        say("\nThe definition:")
        say(json.dumps(answer.site, indent=2, ensure_ascii=False))
    if why and not as_json:
        say("\nWhy:", "bold")
        for reason in answer.why:
            say(f"- {reason}")
    if answer.doubt and (as_json or not has_finding):
        complain(answer.doubt if question.is_saved else as_problem(answer.doubt).cause, "yellow")
    _conclude(answer, with_others=not as_json)


def add(
    url: Annotated[str, typer.Argument(help="The page to follow.", show_default=False)],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="By default, it is made from the URL.")
    ] = None,
    item: _ItemOption = None,
    title: _TitleOption = None,
    link: _LinkOption = None,
    desc: _DescOption = None,
    date: _DateOption = None,
    watch: _WatchOption = None,
    dynamic: _DynamicOption = None,
    source: _SourceOption = None,
    allow_empty: Annotated[bool, typer.Option("--allow-empty", help="Save a list that has no items yet.")] = False,
) -> None:
    """Find a page's items, save the site and write its first feed."""
    home, url = Home.find(), _web_url(url)
    definitions = Definitions.read_or_empty(home.sites_file)
    definition = {"url": url, **_given(item, title, link, desc, date, watch, dynamic, source)}
    if name is None and len(definition) == 1 and (following := site_following(definitions, url)):
        raise UsageError(f'"{following.name}" follows this page already; give --name to add it a second time')
    try:
        name = name_for_new_site(definitions, name, url)
    except DefinitionError as error:
        raise UsageError(f'--name "{name}": {error.problems["name"]}') from None
    definition |= {"allow_empty": True} if allow_empty else {}
    answer = _ask(home, question_about(definitions, name, definition, sample=_SHOWN_AFTER_SAVING))
    if answer.outcome in GOOD_OUTCOMES:
        option = _ask_at_a_terminal(answer)
        add_site(home, name, definition)
        if option:
            follow_option(home, name, option)
            answer.message, answer.others = "", []
        _crawl_first(home, name, answer)
        if answer.doubt and not option:
            complain(answer.doubt, "yellow")
    else:
        answer.message = joined(answer.message, "nothing was saved")
        if answer.outcome is State.EMPTY:
            answer.hints.append("if its list has no items yet, save it with --allow-empty")
    _conclude(answer, with_others=not answer.items)


def repair(name: Name, apply: Annotated[bool, typer.Option("--apply", help="Save the proposal.")] = False) -> None:
    """Propose selectors for a redesigned page, by looking for the site's stored items in it."""
    home = Home.find()
    definitions = Definitions.read(home.sites_file)
    answer = _ask(home, repair_question(definitions, name))
    if answer.found:
        now = definitions.site(name).list_selectors
        print_rows(("Key", "Now", "Proposed"), [(key, now.get(key, ""), new) for key, new in answer.found.items()])
        say(f"\nThese give {counted(len(answer.items), 'item')}, {answer.new_items} of them new:")
        _show_items(answer.items[:_SHOWN_AFTER_SAVING])
        if apply:
            apply_repair(home, name, answer.found)
            say(f"\nSaved. Next: feedspiders crawl {name}")
        else:
            say(f"\nTo save them: feedspiders repair {name} --apply")
    _conclude(answer, with_others=False)


def choose(
    name: Name,
    number: Annotated[int | None, typer.Argument(help="What to follow; without it, the choices are listed.")] = None,
) -> None:
    """List what could be followed on a site's page, or follow one of those."""
    home = Home.find()
    answer = ask_once(home, options_question(Definitions.read(home.sites_file), name))
    options = answer.options
    if not options:
        raise CrawlError(joined(f"{name} has nothing to choose from", answer.message))
    if number is None:
        if answer.doubt:
            complain(as_problem(answer.doubt).cause, "yellow")
        _show_options(options)
        say(f"\nTo follow one: feedspiders choose {name} NUMBER")
        return
    if not 1 <= number <= len(options):
        raise UsageError(f"there is no choice {number}; `feedspiders choose {name}` lists 1 to {len(options)}")
    follow_option(home, name, option := options[number - 1])
    if option.is_followed:
        say(f"{name} goes on following {option.label}.")
    else:
        say(f"{name} now follows {option.label}. Next: feedspiders crawl {name}")


def _crawl_first(home: Home, name: str, answer: Answer) -> None:
    """The first feed comes from a real crawl, so that the home's pipelines apply to it."""
    exit_code, results = crawl_quietly(home, {"site": name})
    for result in results:
        if result.exit_code or str(result.message) not in ("", str(answer.message)):
            complain(result, style_of(result.state))
    if exit_code:
        complain(f"{name} is saved, but has no feed yet; try again with `feedspiders crawl {name}`")
        raise typer.Exit(exit_code)
    items = stored_items(home, name, Definitions.read(home.sites_file).site(name))
    _show_items(items[:_SHOWN_AFTER_SAVING])
    say(f"\nAdded {name} with {counted(len(items), 'item')}. Its feed is {home.feed_file(name)}")


def _given(*options: str | bool | None) -> dict[str, Any]:
    keys = [f"{part}_selector" for part in ("item", "title", "link", "desc", "date", "watch")] + ["dynamic", "source"]
    return {key: value for key, value in zip(keys, options, strict=True) if value is not None}


def _web_url(text: str) -> str:
    """An address as people type it, where "https://" goes without saying."""
    text = text.strip()
    try:
        return check_site_url(f"https://{text}" if "://" not in text and lacks_scheme(text) else text)
    except ValueError as error:
        raise UsageError(str(error)) from None


def _question_for(target: str, file: Path | None, definitions: Definitions) -> Question:
    name, definition = name_for_new_site(definitions, None, ""), dict[str, Any]()
    if target in definitions.written:
        name, definition = definitions.site(target).name, definitions.written[target]
    elif "://" not in target and Path(target).exists() and not file:
        file = Path(target)
    elif "://" not in target and ("." not in target or re.fullmatch(r"[^.]*\.(html?|xml|json)|[./~].*", target)):
        raise UsageError(f'"{target}" is no URL, file or name of a site{did_you_mean(target, definitions.written)}')
    else:
        definition["url"] = _web_url(target)
    page = read_input(file, Limits.load()) if file else None
    return question_about(definitions, name, definition, saved_page=page, sample=_PREVIEW_SAMPLE)


def _ask(home: Home, question: Question) -> Answer:
    answer = ask_once(home, question)
    if answer.outcome is State.INVALID:
        raise UsageError(answer.message)
    return answer


def _show_finding(answer: Answer, is_saved: bool) -> None:
    """What was found, and how sure that is."""
    items = counted(len(answer.items) + len(answer.turned_away), "item")
    what = _FOUND.get(answer.source, "a list of {items}").format(items=items)
    say(f"Found {what}{', in the browser' if answer.in_browser else ''}.", "bold")
    if answer.doubt:
        # Only a saved site has a name for the command that the advice gives.
        say(f"Unsure: {answer.doubt if is_saved else as_problem(answer.doubt).cause}", "yellow")
    elif "item_selector" in answer.found:
        say("Fairly sure: it was detected, and nothing on the page speaks against it.")
    elif "item_selector" in answer.site:
        say("It is what your selectors give.")
    say()


def _show_filtering(answer: Answer, most: int | None) -> None:
    """Show what was found but gives no item, because of the filters or limits."""
    if answer.watched and not answer.items:
        now = ", ".join(filter(None, (answer.watched.price, answer.watched.stock)))
        say(
            f"Now: {now or counted(len(answer.watched.lines), 'line')}. The limits and filters let no item through yet."
        )
    elif answer.turned_away:
        say(f"\nThe filters turn away {counted(len(answer.turned_away), 'item')}:")
        for one in answer.turned_away[:most]:
            say(f'    {one.title}  (has "{one.word}")' if one.word else f"    {one.title}", "dim")


def _show_items(items: list[dict[str, Any]]) -> None:
    """A link has a line of its own, so that it can be clicked and copied."""
    for item in items:
        date = (item["local_date"] or "")[:16].replace("T", " ").removesuffix(" 00:00")
        say(f"{item['title']}  ({date})" if date else item["title"])
        for line in filter(None, (item["link"], shorten(html_to_text(item["description"] or ""), _DESCRIPTION_LENGTH))):
            say(f"    {line}", "dim")


def _conclude(answer: Answer, with_others: bool) -> None:
    """Tell what needs a look and what else the page offers, and exit."""
    is_good = answer.outcome in GOOD_OUTCOMES
    if answer.message:
        complain(answer.message, "yellow" if is_good else "red")
    for hint in answer.hints:
        complain(f"- {hint}", "yellow")
    if answer.can_watch and not (answer.items or answer.watched or answer.turned_away):
        complain("- to get an item whenever the page's text changes, use --source text", "yellow")
    if with_others and answer.others:
        say("\nOther lists on the page:" if answer.items else "\nLists on the page:")
        for other in answer.others:
            say(f"  {counted(other.count, 'item')}: {shorten(' | '.join(other.sample), _SAMPLE_LENGTH)}")
            say(f"    {_as_options(other.selectors)}")
    raise typer.Exit(0 if is_good else 1)


def _as_options(keys: Mapping[str, str]) -> str:
    return " ".join(f"{_OPTIONS[key]} {quote(text)}" for key, text in keys.items() if key in _OPTIONS)


def _ask_at_a_terminal(answer: Answer) -> Option | None:
    """None if there is no doubt, or nobody to ask. The site is then saved as it was detected."""
    options = answer.options
    if not (answer.doubt and options and sys.stdin.isatty() and sys.stdout.isatty()):
        return None
    say(as_problem(answer.doubt).cause, "yellow")
    _show_options(options)
    while not 1 <= (number := typer.prompt("\nWhich one is meant", default=1, type=int)) <= len(options):
        complain(f"Give a number from 1 to {len(options)}.")
    option: Option = options[number - 1]
    return option


def _show_options(options: list[Option]) -> None:
    for number, option in enumerate(options, 1):
        say(f"{number}. {option.label[0].upper()}{option.label[1:]}{' (followed now)' * option.is_followed}", "bold")
        for title in option.sample:
            say(f"     {shorten(title, _TITLE_LENGTH)}")
