"""Plain XPath, as other tools evaluate it, in the selector language of sites.json."""

import re

STRING = r"""("[^"]*"|'[^']*')"""

_ROOTED = re.compile(STRING + r"|(^|[|(,])(\s*)(?=/)")
_FIRST_STEP = re.compile(r"[\w*-]+(?![\w-]*\s*\()")
# The document, in a spelling that is not confined to the item.
_DOCUMENT = "ancestor-or-self::html/.."


def from_document(path: str) -> str:
    """For a tool whose relative paths start above <html>. Here they start at it."""
    path = path.strip()
    if path.startswith("./"):
        path = path[1:]
    return marked("/" + path if _FIRST_STEP.match(path) else path)


def from_item(path: str) -> str:
    """A leading slash reads the whole page there, and the item here."""
    path = path.strip()
    if path.startswith("/") and "|" not in path:
        return "page:" + path
    return marked(_ROOTED.sub(lambda found: found[1] or found[2] + found[3] + _DOCUMENT, path))


def marked(path: str) -> str:
    """A path such as `a` would be taken for CSS, which also reads deeper."""
    return path if path.startswith(("/", "./", "..", "(", "@")) or path in ("", ".") else "xpath:" + path
