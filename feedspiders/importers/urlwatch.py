"""urlwatch's list of jobs."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from feedspiders.importers import dialects, watches
from feedspiders.importers.syntax import ConfigModel, parse_config
from feedspiders.importers.translation import BrokenFile, TranslatedFile, TranslatedSite, Untranslatable
from feedspiders.site.selectors import SelectorError, compile_selector
from feedspiders.site.values import Many

# These say which failures are reported, how a difference is shown, or what the browser here finds out by itself.
_NO_BEARING = {"kind", "max_tries", "ignore_cached", "wait_until", "diff_tool", "treat_new_as_changed", "stderr"}
_NO_BEARING |= {f"ignore_{name}" for name in ("connection_errors", "http_error_codes", "timeout_errors")}
_NO_BEARING |= {"ignore_too_many_redirects", "ignore_incomplete_reads", "browser", "note"}
# Every document is read as text here, and its form and the order of its lines are no change.
_DONE_ANYWAY = {"html2text", "strip", "striplines", "format-json", "beautify", "pretty-xml", "pdf2text", "ical2text"}
_DONE_ANYWAY |= {"csv2text", "sort", "reverse", "remove-duplicate-lines", "hexdump", "sha1sum"}
_ATTRIBUTES = {"element-by-id": "id", "element-by-class": "class", "element-by-style": "style"}
# The option that a filter's bare value stands for.
_MAIN_OPTIONS = {
    "css": "selector",
    "xpath": "path",
    "grep": "re",
    "grepi": "re",
    "jq": "query",
    "re.findall": "pattern",
}
_MAIN_OPTIONS |= _ATTRIBUTES | {"element-by-tag": "tag"}
_SELECTING = ("css", "xpath", "element-by-tag", *_ATTRIBUTES)
# Signs that a pattern looks for markup or Markdown. It would match no line here, so no change would ever be told.
_OF_MARKUP = re.compile(r"(?<![?P])</?[a-z]|\b(href|src|class|id|data-[\w-]+)=")
_OF_MARKDOWN = re.compile(r"\^(\\s[*+]| [*+]?)*(#|\\\*)|\\\*\\\*|\\\]\\\(")
_REWORDING = {"ical2text", "csv2text", "hexdump"}
# A pattern for the first character of a line of the difference.
_DIFF_SIGNS = re.compile(r"\^(?:\[([@+\\-]+)\]|\\?([+-]))(?:\.\*)?")

_FilterStep = tuple[str, Mapping[str, Any]]


class _UrlwatchJob(ConfigModel):
    name: str = ""
    url: str = ""
    navigate: str = ""
    command: str = ""
    tags: Many[str] = ()
    enabled: bool = True
    user_visible_url: str = ""
    method: str = ""
    data: str | dict[str, Any] | list[Any] = ""
    headers: dict[str, str | None] = {}
    cookies: dict[str, str] = {}
    useragent: str = ""
    encoding: str = ""
    timeout: float = 0
    ssl_no_verify: bool = False
    http_proxy: str = ""
    https_proxy: str = ""
    wait_for: str = ""
    compared_versions: int = 1
    filter: str | list[str | dict[str, Any]] = ""
    diff_filter: str | list[str | dict[str, Any]] = ""


def is_urlwatch(documents: Sequence[Any]) -> bool:
    return any(isinstance(job, dict) and not job.keys().isdisjoint(("url", "navigate", "command")) for job in documents)


def read_urlwatch(documents: Sequence[Any]) -> TranslatedFile:
    found = TranslatedFile()
    for number, written in enumerate(documents, 1):
        job = parse_config(_UrlwatchJob, written, f"urlwatch job (number {number})")
        where = f'job {number}, "{job.name:.80}"' if job.name else f"job {number}"
        if job.command:
            found.skipped.append(f"{where} is left out: its command is never run")
        elif job.url or job.navigate:
            found.add(_site(job), where)
        else:
            raise BrokenFile(f"{where} of this urlwatch file has neither url nor navigate; check its indentation")
    return found


def _site(job: _UrlwatchJob) -> TranslatedSite:
    site = watches.new_watch(job.navigate or job.url, job.name, job.user_visible_url)
    site.set(tags=list(job.tags), dynamic=bool(job.navigate), wait_for=job.wait_for)
    if not job.enabled:
        site.keys["enabled"] = False
    _add_request(site, job)
    filters = list(_filters(job.filter))
    names = [name for name, _ in filters]
    for position, (name, options) in enumerate(filters):
        with site.translating(f"filter {name:.40}"):
            _add_filter(site, name, options, names[:position], names[position:])
    watches.watch_all_unless_selected(site)
    if "html2text" not in names and not set(names).isdisjoint(_SELECTING) and "text()" not in str(filters):
        site.notes.append("it compared the markup, and now compares the text")
    for name, options in _filters(job.diff_filter):
        _add_diff_filter(site, name, str(options.get("re", "")))
    if job.compared_versions > 1:
        site.notes.append("compared_versions: a return to an earlier text is a change here")
    site.missing += [f"{key:.40} has no counterpart" for key in job.unknown() if key not in _NO_BEARING]
    return site


def _add_request(site: TranslatedSite, job: _UrlwatchJob) -> None:
    headers = {name.title(): value or "" for name, value in ({"User-Agent": job.useragent} | job.headers).items()}
    body = job.data
    if isinstance(body, dict) and "json" not in headers.get("Content-Type", ""):
        body = urlencode({name: value for name, value in body.items() if value is not None}, doseq=True)
    watches.add_request(site, job.method or ("POST" if body else "GET"), body, headers)
    site.set(cookies=job.cookies, encoding=job.encoding, timeout=job.timeout and f"{job.timeout:g}s")
    site.set(proxy=job.https_proxy if site.keys["url"].lower().startswith("https") else job.http_proxy)
    if job.ssl_no_verify:
        site.keys["verify_tls"] = False


def _filters(written: str | list[str | dict[str, Any]]) -> Iterator[_FilterStep]:
    """Each step's name and options. The old form is one string, "a:x,b"."""
    if isinstance(written, str):
        written = [dict([step.partition(":")[::2]]) for step in written.split(",") if step.strip()]
    for step in written:
        for name, value in ({step: None} if isinstance(step, str) else step).items():
            yield name.strip(), value if isinstance(value, dict) else {_MAIN_OPTIONS.get(name.strip(), ""): value}


def _add_filter(
    site: TranslatedSite, name: str, options: Mapping[str, Any], earlier: Sequence[str], later: Sequence[str]
) -> None:
    value = str(options.get(_MAIN_OPTIONS.get(name, "")) or "")
    if name in _SELECTING:
        _select(site, name, value, options)
    elif name == "jq":
        watches.watch_part_of_json(site, value)
    elif name in ("grep", "grepi", "re.findall"):
        if "html2text" in later or _OF_MARKUP.search(value):
            raise Untranslatable("it searches the markup, and a pattern here sees the text")
        if name != "grepi" and (
            not _REWORDING.isdisjoint(earlier) or ("html2text" in earlier and _OF_MARKDOWN.search(value))
        ):
            raise Untranslatable("it searches lines as urlwatch writes them, and they look otherwise here")
        if name == "grepi":
            site.extend("ignore", [f"/{watches.fitting_json(dialects.heeding_case(value))}/"])
            return
        watches.keep_only_lines(site, [dialects.heeding_case(value)])
        if name == "re.findall":
            raise Untranslatable('only whole lines can be kept, so "ignore" leaves the lines that hold a match')
    elif name == "re.sub":
        raise Untranslatable('a part of a line cannot be replaced; "ignore" leaves out whole lines')
    elif name == "shellpipe":
        raise Untranslatable("a program is never run")
    elif name not in _DONE_ANYWAY or options.get("password"):
        raise Untranslatable("it has no counterpart")


def _select(site: TranslatedSite, name: str, value: str, options: Mapping[str, Any]) -> None:
    if not value.strip() or options.get("namespaces"):
        raise Untranslatable("it needs a selector, without namespaces")
    translate = dialects.checked_xpath if name == "xpath" else str.strip
    if name in _ATTRIBUTES:
        is_plain_id = name == "element-by-id" and re.fullmatch(r"[A-Za-z][\w-]*", value)
        value = f"#{value}" if is_plain_id else f"[{_ATTRIBUTES[name]}={json.dumps(value, ensure_ascii=False)}]"
    selector = translate(value)
    if earlier := site.keys.get("watch_selector"):
        selector = _inside(earlier[0], selector)
    skip, most = (str(options.get(option) or 0) for option in ("skip", "maxitems"))
    if not re.fullmatch(r"[0-9]{1,9} [0-9]{1,9}", f"{skip} {most}"):
        raise Untranslatable("skip and maxitems must be whole numbers")
    bounds = [f"position() > {skip}"] * bool(int(skip)) + [f"position() <= {int(skip) + int(most)}"] * bool(int(most))
    site.set(watch_selector=[f"({_as_xpath(selector)})[{' and '.join(bounds)}]" if bounds else selector])
    if unwanted := options.get("exclude"):
        site.extend("remove_selector", [translate(str(unwanted))])


def _inside(outer: str, inner: str) -> str:
    """A second selecting filter reads what the first one left."""
    path = re.sub(r"^//", "descendant-or-self::", _as_xpath(inner))
    if "|" in path or not re.match(r"descendant-or-self::[\w*]", path) or path.startswith("descendant-or-self::text"):
        raise Untranslatable("it cannot be joined with the selector before it")
    return f"({_as_xpath(outer)})/{path}"


def _as_xpath(selector: str) -> str:
    if selector.startswith(("/", "(")):
        return selector
    try:
        return str(compile_selector(selector).on_page.path)
    except SelectorError as error:
        raise Untranslatable(str(error)) from None


def _add_diff_filter(site: TranslatedSite, name: str, pattern: str) -> None:
    found = _DIFF_SIGNS.fullmatch(pattern) if name in ("grep", "grepi") else None
    signs = set(found[1] or found[2]) & set("+-") if found else set()
    if len(signs) == 1:
        site.set(changes=["added" if ("+" in signs) == (name == "grep") else "removed"])
    else:
        site.notes.append(f"diff_filter {name:.40} is left out, so every change is told whole")
