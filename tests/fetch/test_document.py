import pytest
from scrapy.http import Response

from feedspiders.fetch.document import Document
from feedspiders.limits import Limits


@pytest.mark.parametrize(
    ("part", "is_seen"),
    [
        ("<!-- rendered in {0} ms -->", False),
        ('<script nonce="{0}">for (i = 0; i<{0}; i++) go("<\\/p>")</script>', False),
        ('<style nonce="{0}"></style>', False),
        ('<meta content="{0}" name="csrf-token">', False),
        ('<input type="hidden" name="__VIEWSTATE" value="{0}">', False),
        ('<meta name="description" content="{0}">', True),
        ("<p>{0}</p>", True),
        ('<a href="/{0}"></a>', True),
        ("<scripture>{0}</scripture>", True),
        ("<textarea><script></textarea>{0}<script></script>", True),
        ('<p title="<!--">{0}</p><!-- -->', True),
    ],
)
def test_the_visible_digest_leaves_out_only_what_no_reader_sees(part, is_seen):
    bodies = (part.format(number) for number in (1, 2))
    one, other = (Document(Response("https://town.example/", body=body.encode()), Limits()) for body in bodies)
    assert one.digest != other.digest
    assert (one.visible_digest != other.visible_digest) is is_seen
