"""The selector language of sites.json, compiled to XPath with parsel's translator."""

import re
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import product
from typing import Any

import regex
from cssselect import SelectorError as CssError
from lxml import etree
from lxml.builder import E
from parsel.csstranslator import HTMLTranslator

# As a description's selector: the item's text without its title and date.
REST = ":rest"
# As a title's selector: the first words of the item's description, as for a post in a thread.
OPENING = ":opening"

_MAX_LENGTH = 2_000
_MAX_OPTIONAL_TBODIES = 4
_PATTERN_SECONDS = 1
_NAMESPACES = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}
_STRING = r"""("[^"]*"|'[^']*')"""
_XPATH_START = re.compile(r"/|\./|\.\.|\.\[|\(|@|\.$")
_XPATH_SIGN = re.compile(r"[/@|]|\[\d+\]|\w::(?!text$|attr\()\w|^[a-z-]+\(")
_PSEUDO = re.compile(r"(\s*)::(?:(text)|attr\(\s*[\"']?([^\s()\"']+)[\"']?\s*\))$")
_TEXT_STEP = re.compile(r"([^|]*[^/|])(//?)text\(\)")
_ROOTED = re.compile(_STRING + r"|(^|[|(,])(\s*)(//?)")
_TBODY = re.compile(_STRING + r"|(?<![\w:@-])(descendant(?:-or-self)?::|child::)?tbody(?![\w-])")
_COMPARED_NAME = re.compile(r"""(name\(\.?\)\s*=\s*(?:"[^"]*"|'[^']*'))|""" + _STRING + "|([A-Z])")
_PREFIXED_NAME = re.compile(_STRING + r"|(?<![\w.-])([a-z][\w.-]*:[a-z_][\w.-]*+)(?!\s*\()")
_TOP_LEVEL_PART = re.compile(r"""(?:"[^"]*"|'[^']*'|\\.|\((?:[^()]|\([^()]*\))*\)|[^,])+""")
_NOT_LIST = re.compile(r""":not\(([^()"']*,[^()"']*)\)""")
# What CSS such as "h2 + p", :first-child and :lang() becomes. On the item itself, these look past it.
_LOOKS_AROUND = re.compile(r"-sibling::|parent::|ancestor|lang\(")
_UTILITY_CLASS = re.compile(r"\.[a-z][\w-]*[:/\[]\w")
_TRANSLATOR = HTMLTranslator()
_PROBE = etree.HTML("<p>")
_QUOTED_OR_ESCAPED = re.compile(r""""[^"]*"|'[^']*'|\\.""")
_FAULTS = (
    (r"[\"']", "a quotation mark is not closed"),
    (r"[“”‘’]", 'it needs straight quotation marks (")'),
    (r"^<|</", 'leave out "<" and ">": <div class="post"> is written div.post'),
    (r"[.#:>+~,/@|=]\s*$", "something is missing at its end"),
    (r"[.#]-?\d", 'a name cannot start with a digit; write [class~="2col"] or [id="2col"]'),
    (r"\[[\w-]+[~|^$*]?=[\w-]*[^\w\]_ -]", "put the value after = in quotation marks"),
)


class SelectorError(ValueError):
    """A selector that is neither valid CSS nor valid XPath."""


class SlowSelector(Exception):
    def __init__(self, pattern: str) -> None:
        super().__init__(f"the pattern {pattern!r} took over {_PATTERN_SECONDS} s on one element")
        self.pattern = pattern


@dataclass(frozen=True, slots=True)
class Query:
    """A compiled selector. The paths are alternatives, for different starting points."""

    # From the page's root.
    on_page: etree.XPath
    # From an item or, with `siblings`, from one of its siblings. The first that matches counts.
    in_item: tuple[etree.XPath, ...]
    # "+" or "~" when the selector reads the item's following siblings.
    siblings: str = ""
    # True after "page:".
    whole_page: bool = False
    # What to take from a matched element: "" (what the field means), "own-text", "text" or "@name".
    take: str = ""
    # True only if nothing outside an item can change what `in_item` matches.
    stays_inside: bool = False


@lru_cache(maxsize=2048)
def compile_selector(selector: str) -> Query:
    # A selector that was copied from a web page may have no-break spaces.
    text = selector.replace("\xa0", " ").strip()
    if len(text) > _MAX_LENGTH:
        raise SelectorError(f"a selector may have at most {_MAX_LENGTH:,} characters")
    whole_page = text.startswith("page:")
    text = text.removeprefix("page:").strip()
    if text.startswith("xpath:") or _XPATH_START.match(text):
        return _from_xpath(text.removeprefix("xpath:").strip(), whole_page)
    try:
        return _from_css(text.removeprefix("css:").strip(), whole_page)
    except SelectorError as error:
        if _UTILITY_CLASS.search(re.sub(_STRING, "", text)):
            raise SelectorError(f'{error}; for a class with ":" or "/" in its name, write [class~="md:flex"]') from None
        if _XPATH_SIGN.search(re.sub(_STRING, "", text)):
            return _from_xpath(text, whole_page)
        raise


def evaluate(path: etree.XPath, node: Any) -> list[Any]:
    """The elements and strings that a path gives."""
    try:
        found = path(node)
    except (etree.XPathError, re.error, TypeError) as error:
        # libxml2 checks a function or variable only once a node reaches it.
        raise SelectorError(f"{path.path!r} is not valid XPath ({error})") from None
    if isinstance(found, list):
        return found
    if isinstance(found, float):
        return [] if found != found else [f"{found:.15g}"]
    return [str(found)] if found else []


def _from_xpath(text: str, whole_page: bool) -> Query:
    path, take = text, ""
    if step := _TEXT_STEP.fullmatch(text):
        path, take = step[1], "own-text" if step[2] == "/" else "text"

    def anchored(descend: str) -> str:
        return _ROOTED.sub(lambda m: m[1] or m[2] + m[3] + (descend if m[4] == "//" else "./"), path)

    try:
        in_item = [_compile(anchored(".//"))]
        if re.match(r"\(*//[\w*-]+(?![\w-]*(::|\())", path) and not re.search(r"[|(,]\s*//(@|\.|[\w-]+::)", path):
            in_item.append(_compile(anchored("descendant-or-self::")))
        return Query(_compile(path), tuple(in_item), whole_page=whole_page, take=take)
    except (etree.XPathError, ValueError):
        raise SelectorError(f"{text!r} is not valid XPath: {plain_fault(text)}") from None


def _from_css(text: str, whole_page: bool) -> Query:
    parts = [part.strip() for part in _TOP_LEVEL_PART.findall(text)]
    takes = {_take_of(part) for part in parts}
    take = takes.pop() if len(takes) == 1 else ""
    if take:
        parts = [_PSEUDO.sub("", part) for part in parts]
    siblings = text[0] if text.startswith(("+", "~")) else ""
    if siblings:
        parts = [part.lstrip("+~ ") for part in parts]

    def union(axis: str) -> etree.XPath:
        return _compile(" | ".join(_translate(part, axis) for part in parts))

    try:
        on_page = union("descendant-or-self::")
        if parts == [""]:
            # A lone "~" stands for all that follows the item, loose text included.
            return Query(on_page, () if siblings else (on_page,), siblings, whole_page, take)
        in_item = (union("self::"), on_page) if siblings else (on_page,)
        stays_inside = not (siblings or whole_page or _LOOKS_AROUND.search(on_page.path))
        return Query(on_page, in_item, siblings, whole_page, take, stays_inside)
    except (CssError, etree.XPathError, ValueError, RecursionError):
        raise SelectorError(f"{text!r} is not valid CSS: {plain_fault(text)}") from None


def _take_of(part: str) -> str:
    pseudo = _PSEUDO.search(part)
    if not pseudo:
        return ""
    if pseudo[3]:
        return "@" + pseudo[3].lower()
    return "text" if pseudo[1] or pseudo.start() == 0 else "own-text"


def _translate(css: str, axis: str) -> str:
    if css in ("", ".", ":scope", REST, OPENING):
        return "."
    css = css.removeprefix(":scope ").strip()
    if css.startswith(">"):
        css, axis = css[1:], "child::"
    # cssselect takes one selector in :not(), and browsers take a list.
    css = _NOT_LIST.sub(lambda found: "".join(f":not({one.strip()})" for one in found[1].split(",")), css)
    return _TRANSLATOR.css_to_xpath(css, prefix=axis)


def _as_parsed(path: str) -> str:
    """With its names as a page's tree has them, be it HTML or XML: in lower case, and with no declared prefixes."""
    path = _COMPARED_NAME.sub(lambda found: found[2] or found[0].lower(), path)
    return _PREFIXED_NAME.sub(lambda found: found[1] or f"*[name()='{found[2]}']", path)


def _compile(path: str) -> etree.XPath:
    path = _as_parsed(path)
    compiled = _xpath(path)
    gives_nodes = isinstance(compiled(_PROBE), list)
    spellings = _with_optional_tbody(path)
    return _xpath(" | ".join(spellings)) if gives_nodes and len(spellings) > 1 else compiled


def _xpath(path: str) -> etree.XPath:
    functions = {(_NAMESPACES["re"], name): partial(_apply_pattern, name) for name in ("test", "match", "replace")}
    return etree.XPath(path, namespaces=_NAMESPACES, regexp=False, extensions=functions if "re:" in path else None)


def _apply_pattern(function: str, _context: object, *arguments: Any) -> Any:
    """EXSLT's regular expressions. lxml's own have no time limit, and hold up every thread while they backtrack."""

    def string(value: Any) -> str:
        first = next(iter(value), "") if isinstance(value, list) else value
        return "".join(first.itertext()) if hasattr(first, "itertext") else str(first)

    text, pattern, flags, replacement, *_ = *map(string, arguments), "", "", ""
    try:
        compiled = regex.compile(pattern, regex.IGNORECASE if "i" in flags else 0)
        if function == "replace":
            return compiled.sub(replacement, text, count=int("g" not in flags), timeout=_PATTERN_SECONDS)
        found = compiled.search(text, timeout=_PATTERN_SECONDS)
        if function == "test" or not found:
            return found is not None if function == "test" else []
        every = compiled.findall(text, timeout=_PATTERN_SECONDS) if "g" in flags else [found[0], *found.groups("")]
    except TimeoutError:
        raise SlowSelector(pattern) from None
    except regex.error as error:
        raise re.error(str(error)) from None
    return list(E.matches(*(E.match("".join(part)) for part in every)))


def _with_optional_tbody(path: str) -> list[str]:
    """Browsers add a tbody that the page's source lacks, so a table with rows of its own may stand in for one."""
    count = sum(not found[1] for found in _TBODY.finditer(path))
    choices = (
        product((False, True), repeat=count) if count <= _MAX_OPTIONAL_TBODIES else ([False] * count, [True] * count)
    )

    def spell(skips: list[bool]) -> str:
        def step(found: re.Match[str]) -> str:
            if found[1] or not skips.pop():
                return found[0]
            return ("descendant-or-self::" if "descendant" in found[0] else "self::") + "table[tr]"

        return _TBODY.sub(step, path)

    return [spell(list(skips)) for skips in choices]


def plain_fault(selector: str) -> str:
    """What is wrong with a selector that does not compile, in plain words instead of a parser's."""
    bare = _QUOTED_OR_ESCAPED.sub("_", selector)
    for opening, closing in ("[]", "()"):
        if surplus := bare.count(opening) - bare.count(closing):
            return f'a "{opening}" is not closed' if surplus > 0 else f'it has a "{closing}" too many'
    return next((words for sign, words in _FAULTS if re.search(sign, bare)), 'a valid one looks like "div.post h2"')
