"""Text such as "{title} at {company}", filled from an item's fields."""

import re
from collections.abc import Callable

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{\s*([\w:.-]+)\s*\}")


def placeholders(template: str) -> list[str]:
    return [name for name in _PLACEHOLDER.findall(template) if name]


def fill(template: str, value_of: Callable[[str, str], str]) -> str:
    """`value_of` gets each field's name and the template's text before it. A doubled brace stands for itself."""
    return _PLACEHOLDER.sub(
        lambda found: value_of(found[1], template[: found.start()]) if found[1] else found[0][0], template
    )
