"""The part of a store that describes the feed as a whole."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct, field

from feedspiders.extract.rows import Listing

# These describe one show, so they would be wrong for a feed that merges several.
_OF_ONE_SHOW = ("itunes:title", "itunes:subtitle", "itunes:summary", "googleplay:description", "copyright")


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
    def of_merged(cls, description: str, link: str, members: Iterable["About | None"]) -> "About":
        """Each podcast element, and the artwork, comes from the first member that has it."""
        abouts = [about for about in members if about]
        elements: dict[str, list[Any]] = {}
        for about in abouts:
            for name, values in about.elements.items():
                if len(abouts) == 1 or name not in _OF_ONE_SHOW:
                    elements.setdefault(name, values)
        languages = {about.language for about in abouts}
        language = languages.pop() if len(languages) == 1 else ""
        image = next((about.image for about in abouts if about.image), "")
        return cls("", description, language, link, image, elements)
