"""The words by which pages are understood. They stand in vocabulary.toml, and each caller picks its roles."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from feedspiders.markup.text import Node

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


@cache
def roles() -> dict[str, dict[str, list[str]]]:
    """Each role's entries, by language."""
    return tomllib.loads(files("feedspiders.markup").joinpath("vocabulary.toml").read_text(encoding="utf-8"))


def entries(*of_roles: str) -> list[str]:
    return list(dict.fromkeys(entry for role in of_roles for listed in roles()[role].values() for entry in listed))


@cache
def words(*of_roles: str) -> str:
    """A regular expression for any entry of these roles, in any language. It captures nothing."""
    return "(?:" + re.sub(r"(?<!\\)\((?!\?)", "(?:", "|".join(entries(*of_roles))) + ")"


@cache
def wording(*of_roles: str) -> re.Pattern[str]:
    """The same, compiled at its first use, for text in any letter case."""
    return re.compile(words(*of_roles), re.IGNORECASE)


@cache
def naming(*of_roles: str) -> re.Pattern[str]:
    """For searching what `names_of` gives: an entry as a whole word, or its plural."""
    return re.compile(rf"(?<![a-z]){words(*of_roles)}s?(?![a-z])")


@cache
def word_set(*of_roles: str) -> frozenset[str]:
    """For the roles whose entries are plain words."""
    return frozenset(" ".join(entries(*of_roles)).split())


def names_of(node: Node) -> str:
    """An element's classes and id in lower case, with "relatedPosts" as "related-posts"."""
    names = f"{node.get('class', '')} {node.get('id', '')}"
    return "" if names == " " else _HUMP.sub("-", names).lower()
