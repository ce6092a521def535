"""What the rest of the program needs to know about a key. Each key's traits stand on its field in `Site`."""

from enum import Flag, auto


class Trait(Flag):
    # The web pages and the API may show its value. A key without this trait is a secret.
    SHOWN = auto()
    # The web pages and the API may set it. A key without this trait can be set only in sites.json.
    EDITABLE = auto()
    # It has no say in what the feed holds, so an edit of it does not make the next crawl read the page again.
    NO_CONTENT = auto()
    # An edit may point at another list.
    LIST = auto()
    # An edit may give the same item another link, title or id.
    IDENTITY = auto()
    # An edit makes the next crawl read the dates of known items again.
    DATES = auto()
    # It applies to a merged feed too.
    MERGED = auto()
    # It cannot stand in `defaults`.
    PER_SITE = auto()


OPEN = Trait.SHOWN | Trait.EDITABLE
OF_FEED = OPEN | Trait.MERGED
OF_UPKEEP = OF_FEED | Trait.NO_CONTENT
OF_ITEM = OPEN | Trait.IDENTITY
OF_LIST = OF_ITEM | Trait.LIST
