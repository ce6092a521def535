"""The small languages that several tools share, in those of sites.json: XPath, lists of CSS and PHP's dates."""

import re

from feedspiders.importers.translation import Untranslatable

STRING = r"""("[^"]*"|'[^']*')"""

_ROOTED = re.compile(STRING + r"|(^|[|(,])(\s*)(?=/)")
_FIRST_STEP = re.compile(r"[\w*-]+(?![\w-]*\s*\()")
# The document, in a spelling that is not confined to the item.
_DOCUMENT = "ancestor-or-self::html/.."
_CSS_PART = re.compile(r""""[^"]*"|'[^']*'|\\.|[(),]|[^"'\\(),]+|.""", re.DOTALL)

_DIRECTIVES = {"dj": "%d", "Dl": "%a", "mn": "%m", "M": "%b", "F": "%B", "Y": "%Y", "y": "%y", "HG": "%H", "hg": "%I"}
_DIRECTIVES |= {"i": "%M", "s": "%S", "uv": "%f", "aA": "%p", "OPp": "%z", "l": "%A", "!|": "", "%": "%%"}
_STRPTIME = {letter: directive for letters, directive in _DIRECTIVES.items() for letter in letters}
# Timestamps, ordinals, zone names and wildcards.
_BEYOND_STRPTIME = set("USTez#?*+xX")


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


def css_members(css: str) -> list[str]:
    """The selectors of a list with commas."""
    members, depth = [""], 0
    for part in _CSS_PART.findall(css):
        depth += (part == "(") - (part == ")")
        if part == "," and not depth:
            members.append("")
        else:
            members[-1] += part
    return [member.strip() for member in members if member.strip()]


def php_date_format(php: str) -> str:
    """The strptime format, or "" where dates need none."""
    pieces = re.findall(r"\\.|.", php)
    if _BEYOND_STRPTIME.isdisjoint(pieces):
        return "".join(_STRPTIME.get(piece, piece[-1].replace("%", "%%")) for piece in pieces)
    # Timestamps, months in words and dates that start with the year are read without a format.
    if {"U", "M", "F"}.isdisjoint(pieces) and not re.match(r"!?Y.m.d", php):
        raise Untranslatable(f"{php!r} has no counterpart in strptime; set date_format or date_order")
    return ""
