"""Whatever a page, a pipeline or a spider gives, the XML is well formed and holds it as text."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from feedspiders.exporters import RENDERERS
from feedspiders.exporters.feed import Feed
from feedspiders.exporters.xml import element
from feedspiders.extract.podcast import ELEMENTS_FIELD
from feedspiders.history.model import Entry
from feedspiders.markup.text import xml_safe

PIECES = ["a", "é", " ", "<b>", "</item>", "&", "&amp;", '"', "'", "]]>", "\r", "\n", "\t", "\0", "\ud800", "\ufffe"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
NAMES = st.sampled_from(["dc:date", "psc:chapter", "atom:link", "plain", "no:such", "dc:a b", "dc:1", ":a", 'dc:a="b"'])
KEYS = NAMES | NAMES.map("@".__add__) | st.sampled_from(["#text", "@xml:lang", "@xmlns", "@xmlns:a"])
CONTENTS = st.recursive(TEXTS, lambda inner: st.dictionaries(KEYS, inner, max_size=3), max_leaves=4)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_a_text_and_an_attribute_are_read_back_as_they_were(text, value):
    node = etree.fromstring(element("a", text, {"b": value, "c": None}))
    assert (node.text or "", dict(node.attrib), len(node)) == (xml_safe(text), {"b": xml_safe(value)}, 0)


@pytest.mark.parametrize("format_name", ["rss", "atom", "rdf"])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(text=TEXTS, name=NAMES, content=CONTENTS)
def test_no_text_or_name_breaks_out_of_its_element(format_name, text, name, content):
    fields = {name: text, ELEMENTS_FIELD: json.dumps({name: [content]})}
    texts = dict.fromkeys(["guid", "description", "content", "author", "image", "enclosure", "comments"], text)
    entry = Entry(f"A{text}", text, categories=(text,), fields=fields, source=(text, text), **texts)
    feed = Feed(text, "https://town.example/", text, 0, [entry], text, elements={name: [content]}, copyright=text)
    (item,) = etree.fromstring(RENDERERS[format_name](feed)).iter("{*}item", "{*}entry")
    assert item.findtext("{*}title") == xml_safe(f"A{text}")
