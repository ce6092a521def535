"""The part of a store that describes the feed as a whole."""

from msgspec import Struct


class About(Struct, omit_defaults=True):
    """What the site says about itself."""

    title: str = ""
    description: str = ""
    language: str = ""
    link: str = ""
