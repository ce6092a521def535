"""html2rss's named selectors, as fields, patterns and templates."""

import re
from collections.abc import Mapping, Sequence

from feedspiders.importers.html2rss import css, json_paths, values
from feedspiders.importers.html2rss.config import Selector, Step
from feedspiders.importers.html2rss.values import PLACEHOLDER, Read, Value
from feedspiders.importers.translation import TranslatedSite, Untranslatable, as_template
from feedspiders.site import BUILT_IN_NAMES, SELECTOR_KEYS, URL_FIELDS
from feedspiders.site.naming import free_name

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


class Fields:
    def __init__(self, site: TranslatedSite, named: Mapping[str, Selector], is_json: bool) -> None:
        self._site, self._named, self._is_json = site, dict(named), is_json
        for names in _NAMES.values():
            if present := next((name for name in names if name in named), None):
                self._named = dict.fromkeys(names, named[present]) | self._named
        # The field in which a template finds each value that is already read.
        self._holders: dict[Read, str] = {}
        self._values: dict[tuple[str, str], Value] = {}

    def add_all(self, categories: Sequence[str], guid: Sequence[str]) -> None:
        for field, (name, *_) in _NAMES.items():
            if name in self._named:
                with self._site.translating(f"selectors.{name}"):
                    self._add(field, self._value(name, field))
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

    def _extracted(self, name: str, selector: Selector) -> Value:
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
        return [Read(css.standard(selector.selector), take, name=name)]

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

    def _processed(self, value: Value, step: Step, field: str, coming: Sequence[str]) -> Value:
        if step.name == "substring":
            return values.substring(value, step.start, step.end)
        if step.name == "gsub":
            return values.gsub(value, step.pattern, step.replacement)
        if step.name == "markdown_to_html" and field == "description" and not (self._is_json and len(value) == 1):
            return values.markdown_to_html(value)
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
            return json_paths.of_field(read.css)
        if read.take.startswith("@") or (read.take == "href" and field != "link"):
            return css.taking(read.css, f"::attr({read.take.removeprefix('@')})")
        is_whole_date = field == "date" and not read.pattern
        if read.take != "text" or is_whole_date or field == "categories":
            return read.css or "."
        # A description joins all matches by itself.
        return css.taking(read.css, " ::text") if field == "description" else css.all_text(read.css)

    def _add_categories(self, members: Sequence[Value]) -> None:
        if len(members) == 1:
            self._add("categories", members[0])
            return
        reads = [value[0] for value in members if len(value) == 1 and isinstance(value[0], Read)]
        if selectors := [self._selector(read, "categories") for read in reads if not read.pattern]:
            self._site.set(category_selector=json_paths.union(selectors) if self._is_json else ", ".join(selectors))
        if len(selectors) < len(members):
            raise Untranslatable("of several categories, only those without static text or post-processing come in")
