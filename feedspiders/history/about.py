"""The part of a store that describes the feed as a whole."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from feedspiders.extract.rows import Listing

# These describe one show, so they would be wrong for a feed that merges several.
_OF_ONE_SHOW = ("itunes:title", "itunes:subtitle", "itunes:summary", "googleplay:description", "copyright")
# Apps want these, and they promise nothing, so the first member's will do.
_OF_ANY_SHOW = ("itunes:image", "itunes:category", "itunes:author", "googleplay:image", "googleplay:category")
# With this, an app stops asking for new episodes.
_COMPLETE = "itunes:complete"


class About(Struct, omit_defaults=True):
    """What the site says about itself."""

    title: str = ""
    description: str = ""
    language: str = ""
    link: str = ""
    image: str = ""
    # A podcast's own channel elements, in the form that the `channel` key takes.
    elements: dict[str, list[Any]] = field(default_factory=dict)
    # The id of the Atom feed, which must stay the same once it is published.
    atom_id: str = ""

    @classmethod
    def of(cls, listing: Listing, link: str, before: "About | None") -> "About":
        """What a page leaves out this time stays as it was."""
        before = before or cls()
        return cls(
            listing.title or before.title,
            listing.description or before.description,
            listing.language or before.language,
            link,
            listing.image or before.image,
            listing.elements,
        )

    @classmethod
    def of_merged(cls, description: str, link: str, members: Sequence["About | None"]) -> "About":
        """A claim, such as where to pay or that it is explicit, holds for all only if every member makes it."""
        abouts = [about for about in members if about]
        elements: dict[str, list[Any]] = {}
        for about in abouts:
            for name, values in about.elements.items():
                is_shared = all(other.elements.get(name) == values for other in abouts)
                if len(abouts) == 1 or name in _OF_ANY_SHOW or (is_shared and name not in _OF_ONE_SHOW):
                    elements.setdefault(name, values)
        if len(abouts) < len(members):
            elements.pop(_COMPLETE, None)
        languages = {about.language for about in abouts}
        language = languages.pop() if len(languages) == 1 else ""
        image = next((about.image for about in abouts if about.image), "")
        return cls("", description, language, link, image, elements)
