"""Each mistake in sites.json names its line, and publishes nothing that is private."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders.errors import UsageError
from feedspiders.site.definitions import Definitions
from feedspiders.site.json_text import KeyLines
from feedspiders.site.selectors import plain_fault

SOUND = """{
  "defaults": {
    "interval": "1h" // a { in a comment
  },
  /* and a }
     in another */
  "sites": {
    "short": {"url": "https://town.example/{x"},
    "long": {
      "url": [
        "https://town.example/"
      ],
      "fields": {
        "price": "b"
      },
      "maxPages": 2
    },
    "last": {"merge": ["short"]}
  }
}
"""


def read(folder, text):
    (folder / "sites.json").write_text(text)
    return Definitions.read(folder / "sites.json")


def first_complaint(folder, text):
    try:
        return str(read(folder, text).validate()[1][0])
    except UsageError as error:
        return str(error)


@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [
        ('{x"},', '{x",', 8),
        ('{x"},', '{x"}},', 8),
        ("2\n    },", "2,", 16),
        ("2\n    },", "2}\n    },", 16),
        ('"b"\n      },', '"b",', 14),
        ('["short"]}', '["short"]', 18),
        ("  }\n}\n", "  }\n", 19),
        ("  }\n}\n", "}\n", 18),
        ('"maxPages": 2', '"maxPages": 0', 16),
        ('"maxPages"', '"maxPagez"', 16),
        ('"price": "b"', '"price": "b["', 14),
        ('"price": "b"', '"price": "b",\n"price": "i"', 15),
        ('"1h"', '"soon"', 3),
        ('"interval"', '"intervall"', 3),
        ('"interval": "1h"', '"date_format": "x"', 3),
        ('["short"]', '["nobody"]', 18),
        ('"last"', '"short"', 18),
        ('"last"', '"la st"', 18),
        ('"url": "https://town.example/{x"', "", 8),
        ('"sites"', '"sights"', 7),
    ],
)
def test_a_mistake_names_its_line(tmp_path, right, wrong, line):
    assert right in SOUND
    complaint = first_complaint(tmp_path, SOUND.replace(right, wrong))
    assert re.search(r"line (\d+)", complaint)[1] == str(line), complaint


def test_an_unindented_file_with_a_missing_brace_names_its_end(tmp_path):
    assert "line 3:" in first_complaint(tmp_path, '{"sites": {\n"a": {"url": "x"},\n"b": {"url": "y"}}')


@given(
    st.recursive(st.text() | st.none(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)
)
def test_a_key_is_found_after_any_value(value):
    text = json.dumps({"first": value, "last": 1}, indent=1)
    assert KeyLines.of(text).find("last").line == text.count("\n")


@pytest.mark.parametrize(
    "sites",
    [
        '"a": {"pirvate": true}',
        '"a": {"is_private": 1}',
        '"a": {"private": true, "private": false}',
        '"a": {"private": true}, "a": {}',
    ],
)
def test_a_wrong_definition_that_hints_at_privacy_counts_as_private(tmp_path, sites):
    assert read(tmp_path, f'{{"sites": {{{sites}}}}}').may_be_private("a")


@pytest.mark.parametrize(
    ("selector", "fault"),
    [
        ("div[", '"[" is not closed'),
        ("li:not(.ad))", '")" too many'),
        ('a[title="]', "quotation mark is not closed"),
        ("a[title=“x”]", "straight"),
        ('<div class="post">', "div.post"),
        ("ul >", "missing at its end"),
        ("div.2col", "digit"),
        ("a[href^=/news]", "in quotation marks"),
        ("div!", "looks like"),
    ],
)
def test_a_fault_is_told_in_plain_words(selector, fault):
    assert fault in plain_fault(selector)
