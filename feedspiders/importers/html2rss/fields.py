"""html2rss's named selectors and their post-processing, as fields, patterns and templates."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from feedspiders.importers.html2rss.config import FieldConfig, PostProcess
from feedspiders.importers.html2rss.selectors import (
    all_text_of,
    css_taking,
    json_field,
    json_union,
    standard_css,
)
from feedspiders.importers.translation import TranslatedSite, Untranslatable, as_template
from feedspiders.site import BUILT_IN_NAMES, SELECTOR_KEYS, URL_FIELDS
from feedspiders.site.naming import free_name

# Ruby's format strings: %{name}, %<name>s and %%.
PLACEHOLDER = re.compile(r"%(?:\{(\w+)\}|<(\w+)>[sd]|%)")

_REGEX_PART = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\(\?<\w+>|\(\??|.", re.DOTALL)
# Parentheses around a wildcard, or around everything.
_PLAIN_GROUP = re.compile(r"(?<!\\)\((?:\?:)?(\.[*+]\??)\)(?![?*+{])|^\((?:\?:)?([^()|?][^()|]*)\)$")
_ANCHORS = re.compile(r"^(\^|\\A)|(?<!\\)(\$|\\[zZ])\Z")
_FROM_START = re.compile(r"\^|\\A|(?=\.[*+])")
_TO_END = re.compile(r"(?<!\\)(?:\$|\\[zZ]|(?<=(?<!\\)\.[*+]))\Z")
_MARKDOWN_SLOT = re.compile(r"feedspidersslot(\d{1,4})x")

# Each field, and its names in html2rss with the current one first.
_NAMES = {
    "link": ("url", "link"),
    "title": ("title",),
    "author": ("author",),
    "date": ("published_at", "updated", "pubDate"),
    "description": ("description",),
    "image": ("image",),
    "enclosure": ("enclosure",),
    "comments": ("comments",),
}
_RESERVED = {*BUILT_IN_NAMES, "enclosure_type", "enclosure_length"}
_MAX_DEPTH = 10
_MAX_PARTS = 200


@dataclass(frozen=True, slots=True)
class Read:
    """A value from the page. The regular expressions say what is cut from it."""

    css: str
    # "text", "html", "href", or "@" and an attribute's name.
    take: str
    head: str = ""
    tail: str = ""
    # What is left between the two, with one group.
    kept: str = ""
    # The selector's name in the configuration.
    name: str = field(default="", compare=False)

    @property
    def pattern(self) -> str:
        return f"^{self.head}{self.kept or '(.*?)'}{self.tail}$" if self.head or self.tail or self.kept else ""


# Fixed texts and values from the page, in order.
Value = list[str | Read]


class Fields:
    def __init__(self, site: TranslatedSite, named: Mapping[str, FieldConfig], is_json: bool) -> None:
        self._site, self._named, self._is_json = site, dict(named), is_json
        for names in _NAMES.values():
            if present := next((name for name in names if name in named), None):
                self._named = dict.fromkeys(names, named[present]) | self._named
        # The field in which a template finds each value that is already read.
        self._holders: dict[Read, str] = {}
        self._values: dict[tuple[str, str], Value] = {}

    def add_all(self, categories: Sequence[str], guid: Sequence[str]) -> None:
        for ours, (name, *_) in _NAMES.items():
            if name in self._named:
                with self._site.translating(f"selectors.{name}"):
                    self._add(ours, self._value(name, ours))
        if "enclosure" in self._named:
            self._site.put("templates", "enclosure_type", as_template(self._named["enclosure"].content_type))
        with self._site.translating("selectors.categories"):
            self._add_categories([self._value(name, "categories") for name in categories])
        # An item is known by its link unless the site says otherwise.
        if not set(guid) <= set(_NAMES["link"]):
            with self._site.translating("selectors.guid"):
                self._add("guid", [part for name in guid for part in (" ", *self._value(name, "guid"))][1:])

    def _value(self, name: str, field: str, depth: int = 0) -> Value:
        """What the selector of that name gives, on its way into `field`."""
        if (name, field) in self._values:
            return self._values[name, field]
        if name not in self._named:
            raise Untranslatable(f'there is no selector "{name}"')
        if depth > _MAX_DEPTH:
            raise Untranslatable("its templates refer to each other without end")
        selector = self._named[name]
        for key in selector.unknown():
            raise Untranslatable(f"{name}.{key} has no counterpart")
        value, steps = self._extracted(name, selector), selector.post_process
        for position, step in enumerate(steps):
            if step.name == "template":
                value = self._filled(step.string, value, field, depth)
            else:
                value = self._processed(value, step, field, [other.name for other in steps[position:]])
        self._values[name, field] = value
        return value

    def _extracted(self, name: str, selector: FieldConfig) -> Value:
        extractor = selector.extractor
        if extractor == "static":
            return [selector.static]
        if extractor not in (("text", "html") if self._is_json else ("text", "html", "href", "attribute")):
            raise Untranslatable(f"the extractor {extractor!r} has no counterpart")
        if extractor == "attribute" and not re.fullmatch(r"[\w:.-]+", selector.attribute):
            raise Untranslatable(f"{selector.attribute!r} is not the name of an attribute")
        if self._is_json:
            return [Read(selector.selector, "text", name=name)]
        take = "@" + selector.attribute if extractor == "attribute" else extractor
        return [Read(standard_css(selector.selector), take, name=name)]

    def _filled(self, template: str, own: Value, field: str, depth: int) -> Value:
        value: Value = []
        position = 0
        for found in PLACEHOLDER.finditer(template):
            name = found[1] or found[2]
            value.append(template[position : found.start()])
            value += ["%"] if not name else own if name == "self" else self._value(name, field, depth + 1)
            position = found.end()
        value = [part for part in (*value, template[position:]) if part]
        if len(value) > _MAX_PARTS or "%<" in PLACEHOLDER.sub("", template):
            raise Untranslatable(f"the template {template!r:.200} has no counterpart")
        return value

    def _processed(self, value: Value, step: PostProcess, field: str, coming: Sequence[str]) -> Value:
        if step.name == "substring":
            return substring(value, step.start, step.end)
        if step.name == "gsub":
            return gsub(value, step.pattern, step.replacement)
        if step.name == "markdown_to_html" and field == "description" and not (self._is_json and len(value) == 1):
            return _markdown_to_html(value)
        # Every item's markup is sanitised, its addresses resolved and its date read.
        is_done_anyway = {
            "sanitize_html": True,
            "parse_uri": field in (*URL_FIELDS, "description", "guid"),
            "parse_time": field in ("date", "guid"),
            "html_to_markdown": "markdown_to_html" in coming,
        }
        if not is_done_anyway.get(step.name):
            raise Untranslatable(f"the post-processor {step.name!r} has no counterpart here")
        return value

    def _add(self, field: str, value: Value) -> None:
        reads = [part for part in value if isinstance(part, Read)]
        if len(value) == len(reads) == 1:
            self._read_into(field, reads[0])
            return
        if own := next((read for read in reads if self._keeps_as_read(field, read)), None):
            self._read_into(field, own)
        pieces = [
            as_template(part) if isinstance(part, str) else f"{{{self._holder(part, field, position)}}}"
            for position, part in enumerate(value)
        ]
        self._site.put("templates", field, "".join(pieces).strip())

    def _keeps_as_read(self, field: str, read: Read) -> bool:
        """Whether a template gets from this field what html2rss would have had."""
        if field == "description":
            return read.take == "html" or (self._is_json and read.name == "description")
        if field in URL_FIELDS:
            return read.take == "href"
        return field in ("title", "author") and read.name == field

    def _holder(self, read: Read, field: str, position: int) -> str:
        if read in self._holders:
            return self._holders[read]
        if read.take == "html" and field == "description":
            raise Untranslatable("a description can hold the markup of one selector only")
        # Markup and the start of an address are resolved later; anywhere else a relative link would stay relative.
        if read.take == "href" and field not in ("description", "guid") and (position or field not in URL_FIELDS):
            raise Untranslatable(f'the link "{read.name}" cannot be made absolute inside a template')
        stem = re.sub(r"[^\w.-]", "_", read.name) or "value"
        name = free_name(stem + "_text" if stem in _RESERVED else stem, self._site.keys.get("fields", ()))
        self._read_into(name, read)
        return name

    def _read_into(self, field: str, read: Read) -> None:
        if field in SELECTOR_KEYS:
            self._site.keys[SELECTOR_KEYS[field]] = self._selector(read, field)
        else:
            self._site.put("fields", field, self._selector(read, field))
        self._site.put("patterns", field, read.pattern)
        if field not in SELECTOR_KEYS or self._keeps_as_read(field, read):
            self._holders[read] = field

    def _selector(self, read: Read, field: str) -> str:
        if self._is_json:
            return json_field(read.css)
        if read.take.startswith("@") or (read.take == "href" and field != "link"):
            return css_taking(read.css, f"::attr({read.take.removeprefix('@')})")
        is_whole_date = field == "date" and not read.pattern
        if read.take != "text" or is_whole_date or field == "categories":
            return read.css or "."
        # A description joins all matches by itself.
        return css_taking(read.css, " ::text") if field == "description" else all_text_of(read.css)

    def _add_categories(self, members: Sequence[Value]) -> None:
        if len(members) == 1:
            self._add("categories", members[0])
            return
        reads = [value[0] for value in members if len(value) == 1 and isinstance(value[0], Read)]
        if selectors := [self._selector(read, "categories") for read in reads if not read.pattern]:
            self._site.set(category_selector=json_union(selectors) if self._is_json else ", ".join(selectors))
        if len(selectors) < len(members):
            raise Untranslatable("of several categories, only those without static text or post-processing come in")


def substring(value: Value, start: int, end: int | None) -> Value:
    """Ruby's ranges include their end."""
    if all(isinstance(part, str) for part in value):
        return ["".join(map(str, value))[start : None if end in (None, -1) else (end or 0) + 1]]
    read, end = _cuttable(value, "substring"), -1 if end is None else end
    if end < 0:
        read = replace(read, tail=_any(-end - 1) + read.tail)
        if start >= 0:
            return [replace(read, head=read.head + _any(start))]
        return [replace(read, kept=f".*?({_any(max(end - start + 1, 0))})")]
    if start < 0 or read.tail:
        raise Untranslatable("this substring has no counterpart in patterns")
    return [replace(read, head=read.head + _any(start), kept=f"(.{{0,{max(end - start + 1, 0)}}}).*")]


def _any(count: int) -> str:
    return f".{{{count}}}" if count else ""


def gsub(value: Value, pattern: str, replacement: object) -> Value:
    """A pattern keeps one stretch of a text, so it can stand for cutting off an end, or for keeping a group."""
    read = _cuttable(value, "gsub")
    source = pattern[1:-1] if len(pattern) > 2 and pattern[0] == pattern[-1] == "/" else pattern
    refusal = Untranslatable(f"gsub of {pattern!r} by {replacement!r} does more than cut off the ends of a text")
    group = re.fullmatch(r"\\([1-9])", str(replacement))
    if re.search(r"\\[1-9kgKGh]|\(\?[a-z-]+\)", source) or (replacement and not group):
        raise refusal
    choices = _choices(source, int(group[1]) if group else 0)
    heads, tails = [], []
    for choice in choices:
        bare = _PLAIN_GROUP.sub(lambda found: found[1] or found[2], choice)
        starts, ends = _FROM_START.match(bare), _TO_END.search(bare)
        unanchored = _ANCHORS.sub("", choice if group else bare)
        if group and starts and ends and len(choices) == 1 and not read.pattern:
            # Where the pattern does not match, gsub leaves the text whole.
            return [replace(read, kept=f"(?:{unanchored}|(.*))")]
        if group or not (starts or ends) or bare.startswith((".*?", ".+?")):
            raise refusal
        if starts:
            heads.append(unanchored + ("$" if ends else ""))
        else:
            tails.append(unanchored)
    # One pattern cuts the start first, so a wildcard there could reach into what an earlier step cut from the end.
    if read.tail and re.search(r"\.[*+](?!\?)|\$", "".join(heads)):
        raise refusal
    head, tail = f"(?:{'|'.join(heads)})?+" if heads else "", f"(?:{'|'.join(tails)})?" if tails else ""
    return [replace(read, head=read.head + head, tail=tail + read.tail)]


def _choices(source: str, kept_group: int) -> list[str]:
    """The alternatives of a regular expression, in which only the group of that number still captures."""
    choices, depth, groups = [""], 0, 0
    for part in _REGEX_PART.findall(source):
        depth += part.startswith("(") - (part == ")")
        if part == "(" or part.startswith("(?<"):
            groups += 1
            part = "(" if groups == kept_group else "(?:"
        if part == "|" and not depth:
            choices.append("")
        else:
            choices[-1] += part
    if groups < kept_group:
        raise Untranslatable(f"gsub keeps group {kept_group}, which {source!r} lacks")
    return choices


def _cuttable(value: Value, step: str) -> Read:
    read = value[0] if len(value) == 1 else None
    if not isinstance(read, Read) or read.take in ("html", "href") or read.kept:
        raise Untranslatable(f"{step} has a counterpart only on a text or an attribute, before any template")
    return read


def _markdown_to_html(value: Value) -> Value:
    """The fixed texts are rendered now, around stand-ins for the page's values."""
    from markdown_it import MarkdownIt

    source = "".join(part if isinstance(part, str) else f"feedspidersslot{slot}x" for slot, part in enumerate(value))
    if sum(isinstance(part, Read) for part in value) != len(_MARKDOWN_SLOT.findall(source)):
        raise Untranslatable("its Markdown cannot be rendered")
    pieces = _MARKDOWN_SLOT.split(MarkdownIt().enable("table").render(source).strip())
    return [value[int(piece)] if position % 2 else piece for position, piece in enumerate(pieces)]
