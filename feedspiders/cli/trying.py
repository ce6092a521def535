"""The subcommands that try a definition on its page: preview, add and repair."""

import json
import re
import time
from pathlib import Path
from shlex import quote
from typing import Annotated, Any

import typer

from feedspiders.cli.output import complain, print_json, print_table, say
from feedspiders.cli.upkeep import AsJson, Name
from feedspiders.errors import UsageError, did_you_mean
from feedspiders.extract.links import link_key
from feedspiders.extract.text import counted, html_to_text, shorten
from feedspiders.history.health import examine
from feedspiders.history.report import GOOD_OUTCOMES, SiteDone
from feedspiders.home import Home
from feedspiders.home.definitions import Definitions
from feedspiders.home.editing import editing_sites
from feedspiders.home.health import report_health
from feedspiders.home.naming import free_name, name_for_url
from feedspiders.home.publishing import publish
from feedspiders.probe.messages import Answer, Question
from feedspiders.site import with_canonical_keys
from feedspiders.site.values import check_web_url, lacks_scheme

_SHOWN_AFTER_SAVING = 5
_PREVIEW_SAMPLE = 50


def _selector_option(name: str, what: str) -> Any:
    return typer.Option(name, help=f"The selector of {what}.", metavar="SELECTOR", show_default=False)


Item = Annotated[str | None, _selector_option("--item", "each item")]
Title = Annotated[str | None, _selector_option("--title", "an item's title")]
Link = Annotated[str | None, _selector_option("--link", "an item's link")]
Desc = Annotated[str | None, _selector_option("--desc", "an item's description")]
Date = Annotated[str | None, _selector_option("--date", "an item's date")]
Dynamic = Annotated[bool | None, typer.Option("--dynamic/--static", help="Always, or never, use the browser.")]
Source = Annotated[str | None, typer.Option(help="page, feed, sitemap, jsonld or json; by default it is detected.")]


def preview(
    target: Annotated[str, typer.Argument(metavar="URL|FILE|NAME", help="An address, a saved page or a site's name.")],
    item: Item = None,
    title: Title = None,
    link: Link = None,
    desc: Desc = None,
    date: Date = None,
    dynamic: Dynamic = None,
    source: Source = None,
    as_json: AsJson = False,
) -> None:
    """Show a page's items, and store nothing. Selectors that are left out are detected."""
    home = Home.find()
    question = _question_about(target, Definitions.read_or_empty(home.sites_file))
    question.definition |= _given(item, title, link, desc, date, dynamic, source)
    answer, _ = _ask(home, question)
    if as_json:
        others = [{"site": other.selectors, "count": other.count, "titles": other.sample} for other in answer.others]
        told = {"outcome": answer.outcome, "message": answer.message, "hints": answer.hints, "others": others}
        print_json({"site": answer.site, "items": answer.items, **told})
    elif answer.items:
        _show_items(answer.items)
        say(f"\n{counted(len(answer.items), 'item')}, with this definition:")
        say(json.dumps(answer.site, indent=2, ensure_ascii=False))
    _conclude(answer, with_others=not as_json)


def add(
    url: Annotated[str, typer.Argument(help="The page to follow.", show_default=False)],
    name: Annotated[str | None, typer.Option(help="The site's name; by default it is made from the URL.")] = None,
    item: Item = None,
    title: Title = None,
    link: Link = None,
    desc: Desc = None,
    date: Date = None,
    dynamic: Dynamic = None,
    source: Source = None,
) -> None:
    """Find a page's items, save the site and write its first feed."""
    home, url = Home.find(), _web_url(url)
    definition = {"url": url, **_given(item, title, link, desc, date, dynamic, source)}
    name = _name_for(url, name, Definitions.read_or_empty(home.sites_file), is_plain=len(definition) == 1)
    answer, done = _ask(home, Question(name, definition))
    if done and answer.outcome in GOOD_OUTCOMES:
        with editing_sites(home) as editor:
            editor.add({name: definition})
        if (published := publish(home, done)) and (finding := examine(done.site, published.record, time.time())):
            report_health(home, {name: finding}, time.time(), Definitions.read(home.sites_file).public_url)
        _show_items(answer.items[:_SHOWN_AFTER_SAVING])
        say(f"\nAdded {name} with {counted(len(answer.items), 'item')}. Its feed is {home.feed_file(name)}")
    else:
        answer.message += "; nothing was saved"
    _conclude(answer, with_others=not answer.items)


def repair(name: Name, apply: Annotated[bool, typer.Option("--apply", help="Save the proposal.")] = False) -> None:
    """Propose selectors for a redesigned page, by looking for the site's stored items in it."""
    home = Home.find()
    definitions = Definitions.read(home.sites_file)
    site = definitions.site(name)
    answer, _ = _ask(home, Question(name, definitions.written[name], repair=True))
    if answer.found:
        print_table(
            ("Key", "Now", "Proposed"), [(key, getattr(site, key) or "", new) for key, new in answer.found.items()]
        )
        say(f"\nThese give {counted(len(answer.items), 'item')}:")
        _show_items(answer.items[:_SHOWN_AFTER_SAVING])
        if apply:
            with editing_sites(home) as editor:
                editor.update(name, answer.found)
        next_step = (
            f"Saved. Next: feedspiders crawl {name}" if apply else f"To save them: feedspiders repair {name} --apply"
        )
        say(f"\n{next_step}")
    _conclude(answer, with_others=False)


def _given(*options: str | bool | None) -> dict[str, Any]:
    keys = ("item_selector", "title_selector", "link_selector", "desc_selector", "date_selector", "dynamic", "source")
    return {key: value for key, value in zip(keys, options, strict=True) if value is not None}


def _web_url(text: str) -> str:
    """An address as people type it, where "https://" goes without saying."""
    text = text.strip()
    try:
        return check_web_url(f"https://{text}" if "://" not in text and lacks_scheme(text) else text)
    except ValueError as error:
        raise UsageError(str(error)) from None


def _question_about(target: str, definitions: Definitions) -> Question:
    if target in definitions.written:
        definitions.site(target)
        return Question(target, with_canonical_keys(definitions.written[target]), sample=_PREVIEW_SAMPLE)
    if "://" not in target and Path(target).exists():
        return Question("preview", {}, file=target)
    if "://" not in target and ("." not in target or re.fullmatch(r"[^.]*\.(html?|xml|json)|[./~].*", target)):
        raise UsageError(f'"{target}" is no URL, file or name of a site{did_you_mean(target, definitions.written)}')
    return Question("preview", {"url": _web_url(target)}, sample=_PREVIEW_SAMPLE)


def _name_for(url: str, wanted: str | None, definitions: Definitions, is_plain: bool) -> str:
    if wanted in definitions.written:
        raise UsageError(f'the name "{wanted}" is taken; choose another with --name')
    if wanted is not None:
        return wanted
    for site in definitions.validate()[0] if is_plain else ():
        if link_key(url) in map(link_key, site.url):
            raise UsageError(f'"{site.name}" follows this page already; give --name to add it a second time')
    return free_name(name_for_url(url), definitions.written)


def _ask(home: Home, question: Question) -> tuple[Answer, SiteDone | None]:
    from feedspiders.probe.spider import ask

    trial = ask(home, question)
    if trial.answer.outcome == "invalid":
        causes = "; ".join(f"{key}: {cause}" for key, cause in trial.answer.problems.items())
        raise UsageError(causes or trial.answer.message)
    return trial.answer, trial.done


def _show_items(items: list[dict[str, Any]]) -> None:
    columns = {
        "Title": [item["title"] for item in items],
        "Date": [(item["date"] or "")[:16].replace("T", " ").removesuffix(" 00:00") for item in items],
        "Link": [item["link"] for item in items],
        "Description": [shorten(html_to_text(item["description"] or ""), 60) for item in items],
    }
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    print_table(list(filled), zip(*filled.values(), strict=True))


def _conclude(answer: Answer, with_others: bool) -> None:
    is_good = answer.outcome in GOOD_OUTCOMES
    if answer.message:
        complain(answer.message, "yellow" if is_good else "red")
    for hint in answer.hints:
        complain(f"- {hint}", "yellow")
    if with_others and answer.others:
        say("\nOther lists on the page:" if answer.items else "\nLists on the page:")
        for other in answer.others:
            say(f"  {counted(other.count, 'item')}: {shorten(' | '.join(other.sample), 110)}")
            options = (
                f"--{key.removesuffix('_selector')} {quote(text)}"
                for key, text in other.selectors.items()
                if key != "image_selector"
            )
            say(f"    {' '.join(options)}")
    raise typer.Exit(0 if is_good else 1)
