import pytest

from feedspiders.errors import DefinitionError
from feedspiders.site import parse_site


def site(**keys):
    return parse_site("s", {"url": "https://example.org/", **keys})


@pytest.mark.parametrize(
    ("keys", "wrong"),
    [
        ({"changes": ["dropped"]}, "changes"),
        ({"min_change": "lots"}, "min_change"),
        ({"min_change": 0}, "min_change"),
        ({"min_change": "-5%"}, "min_change"),
        ({"appears": ["/(/"]}, "appears"),
        ({"item_selector": "li", "appears": ["open"]}, "appears"),
        ({"source": "product", "disappears": ["open"]}, "disappears"),
        ({"source": "product", "changes": ["added"]}, "changes"),
        ({"source": "text", "changes": ["drop"]}, "changes"),
        ({"source": "text", "min_change": 5}, "min_change"),
        ({"item_selector": "li", "changes": ["drop"]}, "changes"),
        ({"changes": ["restock"], "min_change": "5%"}, "min_change"),
        ({"watch_selector": "json:a["}, "watch_selector"),
    ],
)
def test_a_wrong_trigger_is_named(keys, wrong):
    with pytest.raises(DefinitionError) as caught:
        site(**keys)
    assert list(caught.value.problems) == [wrong]


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ({"appears": "open"}, "text"),
        ({"changes": "Drop", "min_change": "2,5 %"}, "product"),
        ({"watch_selector": ".price", "min_change": 5}, "text"),
        ({"watch_fields": "price", "changes": "drop"}, "auto"),
    ],
)
def test_a_trigger_implies_its_source(keys, kind):
    assert site(**keys).kind == kind
