"""A fetched page as a plain value, and what kind of document it is."""

import codecs
import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal

from lxml import etree, html
from parsel import Selector, SelectorList

from feedspiders.errors import CrawlError
from feedspiders.limits import Limits
from feedspiders.markup.links import web_url
from feedspiders.markup.text import Node, clean_text
from feedspiders.markup.xml import parse_xml
from feedspiders.problems import problem
from feedspiders.site.selectors import compile_selector, evaluate
from feedspiders.threads import cached_property

_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*(?![A-Za-z])")
_FIRST_TAG = re.compile(r"<!--.*?-->|<([A-Za-z][\w:.-]*)", re.DOTALL)
# Browsers read on after </html>, and libxml2 does not.
_EARLY_END = re.compile(r"</(?:html|HTML)>(?=\s*\S)")
_HEAD_TAGS = frozenset({"title", "meta", "link", "base", "style", "script", "noscript", "template"})
_PROLOGUE = 8_000
# libxml2 silently drops what lies deeper.
_PARSER_DEPTH = 2_040


# The classes that lxml.html gives elements. It looks each one up in Python, which this does in C.
_ELEMENT_CLASSES = etree.ElementNamespaceClassLookup(
    etree.ElementDefaultClassLookup(html.HtmlElement, html.HtmlComment)
)
_ELEMENT_CLASSES.get_namespace(None).update(
    {
        "form": html.FormElement,
        "input": html.InputElement,
        "label": html.LabelElement,
        "select": html.SelectElement,
        "textarea": html.TextareaElement,
    }
)

Kind = Literal["html", "xml", "json", "pdf", "calendar", "text", "binary"]

# The bytes that are looked at. A page's first tag may follow a long comment.
HEAD = 8_000

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BINARY_TYPE = re.compile(
    r"(image|audio|video|font)/(?!svg)|application/(zip|msword|vnd\.(ms-(?!excel)|openxml|oasis))"
)
_TEXT_TYPE = re.compile(r"text/(plain|csv|markdown)")
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19]")
_ROOT = re.compile(r"(?:\s|<\?[^>]*>|<!--.*?-->|<!doctype[^>\[]*(?:\[.*?\]\s*)?>)*+<([a-z_][\w:.-]*)[\s/>]", re.DOTALL)
# A piece of a page, as a script would fetch it, starts with one of these.
_HTML_ROOT = re.compile(r"html|head|body|meta|title|script|style|div|span|section|article|main|p|a|h\d|[uod]l|li|table")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:[\[\]{"]|(?:-?[\d.]+|true|false|null)\s*(?:,|\]\s*$))')


@lru_cache(maxsize=4)
def _reaches_depth(depth: int) -> etree.XPath:
    return etree.XPath("/*" * depth)


def _open_body(root: Node) -> None:
    """A page may leave out <body>. libxml2 then keeps <main> and other newer elements in <head>, unlike a browser."""
    strays = [
        node for head in root.iterchildren("head") for node in head.iterchildren("*") if node.tag not in _HEAD_TAGS
    ]
    if strays:
        body = root.find("body")
        (etree.SubElement(root, "body") if body is None else body)[:0] = strays


class Page:
    """What a per-site spider's `extract` gets: `url`, `text`, `css()`, `xpath()` and `jmespath()`."""

    def __init__(
        self,
        url: str,
        text: str,
        headers: Mapping[str, str] | None = None,
        *,
        remove: Iterable[str] = (),
        limits: Limits | None = None,
        encoding: str = "utf-8",
        body: bytes = b"",
        kind: Kind | None = None,
    ) -> None:
        self.url = url
        self.text = text
        # Names are in lower case.
        self.headers = headers or {}
        self.limits = limits or Limits()
        # What its bytes were in, which the queries of its links keep.
        self.encoding = encoding
        # A PDF or another binary file has this in place of a text.
        self.body = body
        self._remove, self._kind = tuple(remove), kind

    @cached_property
    def kind(self) -> Kind:
        label = self.headers.get("content-type", "").partition(";")[0]
        return self._kind or kind_of(self.body or self.text[:HEAD].encode(errors="replace"), label)

    def css(self, query: str) -> SelectorList[Selector]:
        return self.selector.css(query)

    def xpath(self, query: str, **variables: Any) -> SelectorList[Selector]:
        return self.selector.xpath(query, **variables)

    def jmespath(self, query: str) -> SelectorList[Selector]:
        return Selector(root=self.json, type="json").jmespath(query)

    @cached_property
    def selector(self) -> Selector:
        if self.kind == "xml":
            selector = Selector(root=parse_xml(self.text), type="html")
        else:
            selector = Selector(text=_EARLY_END.sub("", self.text), type="html")
            selector.root.getroottree().parser.set_element_class_lookup(_ELEMENT_CLASSES)
            _open_body(selector.root)
        depth = min(self.limits.nesting, _PARSER_DEPTH)
        if self.text.count("<") > depth and _reaches_depth(depth + 1)(selector.root):
            raise self.limits.exceeded("nesting", self.url)
        for unwanted in self._remove:
            for node in evaluate(compile_selector(unwanted).on_page, selector.root):
                if not isinstance(node, str) and node.getparent() is not None:
                    node.drop_tree()
        return selector

    @property
    def root(self) -> Node:
        return self.selector.root

    @cached_property
    def root_name(self) -> str:
        """The first element's name in lower case, without a prefix. It tells a feed from a page with no parsing."""
        first = next((tag[1] for tag in _FIRST_TAG.finditer(self.text, 0, _PROLOGUE) if tag[1]), "")
        return first.rpartition(":")[2].lower()

    @property
    def has_scripts(self) -> bool:
        """Whether a browser could show more than the HTML holds."""
        return self.kind == "html" and bool(
            self.root.xpath("boolean(//script[not(contains(@type, 'json'))] | //@onload)")
        )

    @cached_property
    def json(self) -> Any:
        return parse_json(self.text, self.url, self.limits)

    @cached_property
    def base_url(self) -> str:
        """What relative links are resolved against."""
        base = next((node for node in self.root.iter("base") if node.get("href")), None)
        return (web_url(base.get("href"), self.url) if base is not None else None) or self.url

    @property
    def title(self) -> str:
        heads = [self.root] if self.kind == "xml" else self.root.iterchildren("head")
        titles = (title.text for head in heads for title in head.iterchildren("title"))
        return clean_text(next(titles, "") or self.meta.get("og:title", ""))

    @property
    def description(self) -> str:
        return clean_text(self.meta.get("description") or self.meta.get("og:description", ""))

    @cached_property
    def language(self) -> str:
        declared = (self.root.get("lang"), self.root.get("xml:lang"), self.meta.get("content-language"))
        return language_tag(*declared, self.headers.get("content-language"), self.meta.get("og:locale"))

    @cached_property
    def meta(self) -> dict[str, str]:
        """The first content of each <meta> name or property, by its name in lower case."""
        found: dict[str, str] = {}
        for node in self.root.iter("meta"):
            name = node.get("property") or node.get("name") or node.get("http-equiv")
            if name and node.get("content"):
                found.setdefault(name.lower(), node.get("content"))
        return found


def language_tag(*declared: str | None) -> str:
    """The first of the declared languages that is well formed."""
    tags = (_LANGUAGE.match(text.strip().replace("_", "-")) for text in declared if text)
    return next((tag[0] for tag in tags if tag), "")


def parse_json(text: str, where: str, limits: Limits) -> Any:
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise limits.exceeded("nesting", where) from None
    except ValueError as error:
        cause, advice = "{where} is not JSON ({error})", "for JSON inside a page, set {key.json_selector}"
        raise CrawlError(problem("not-json", cause, advice, where=where, error=error)) from None


def kind_of(body: bytes, content_type: str = "") -> Kind:
    """Servers mislabel much, so a body's first bytes go ahead of its content type."""
    label = content_type.partition(";")[0].strip().lower()
    is_wide = body.startswith(_UTF_16) or "utf-16" in content_type.lower()
    start = body[:HEAD].decode("utf-16" if is_wide else "utf-8-sig", errors="replace").lstrip().lower()
    if start.startswith("%pdf-") or (label == "application/pdf" and "%pdf-" in start):
        return "pdf"
    if start.startswith("begin:vcalendar"):
        return "calendar"
    if not start.startswith("<") and (_BINARY_TYPE.match(label) or (_CONTROL.search(start) and "html" not in label)):
        return "binary"
    if _JSON_START.match(start):
        return "json"
    root = found[1] if (found := _ROOT.match(start)) else ""
    is_html = bool(_HTML_ROOT.fullmatch(root)) or "<!doctype html" in start[:100]
    if root and not is_html and (start.startswith("<?xml") or ("xml" in label and "html" not in label)):
        return "xml"
    if "html" in label or not label:
        return "html" if re.search(r"<[a-z!]", start) or not start else "text"
    return "html" if is_html and not _TEXT_TYPE.match(label) else "text"
