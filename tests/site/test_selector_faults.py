import pytest

from feedspiders.site.selectors import plain_fault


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
