"""What is allowed in sites.json, but seldom meant."""

from collections.abc import Iterator

from feedspiders.errors import DefinitionError
from feedspiders.site import Site, with_canonical_keys
from feedspiders.site.file.definitions import Definitions


def warnings_of(definitions: Definitions) -> dict[str, str]:
    """By the site's name."""
    warnings = {}
    for name in definitions.merged_names:
        try:
            site = definitions.site(name)
        except DefinitionError:
            continue
        is_deliberate = with_canonical_keys(definitions.written[name]).get("private") is not None
        if not site.private and not is_deliberate and (hidden := dict.fromkeys(_private_members(definitions, site))):
            members = ", ".join(f'"{member}"' for member in hidden)
            warnings[name] = (
                f'the merged feed "{name}" is public, and shows the items of the private {members}; '
                'set "private" to true, or set "private" to false if that is intended'
            )
    return warnings


def _private_members(definitions: Definitions, site: Site) -> Iterator[str]:
    for name in site.merge:
        try:
            member = definitions.site(name)
        except DefinitionError:
            if definitions.may_be_private(name):
                yield name
        else:
            yield from [name] if member.private else _private_members(definitions, member)
