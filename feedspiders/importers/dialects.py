"""Translating other tools' XPath, CSS, patterns and PHP date formats into those of sites.json."""

import re

from feedspiders.importers.translation import Untranslatable

STRING = r"""("[^"]*"|'[^']*')"""

_ROOTED = re.compile(STRING + r"|(^|[|(,])(\s*)(?=/)")
_FIRST_STEP = re.compile(r"[\w*-]+(?![\w-]*\s*\()")
# The document, in a spelling that is not confined to the item.
_DOCUMENT = "ancestor-or-self::html/.."
_FUNCTION = re.compile(STRING + r"|([A-Za-z][\w:-]*)\s*\(")
# XPath 1.0's functions and node tests, the operators that may stand before a parenthesis, and EXSLT's patterns.
_XPATH_1 = re.compile(
    r"last|position|count|id|local-name|namespace-uri|name|string(-length)?|concat|starts-with|contains|not|true|false"
    r"|substring(-before|-after)?|normalize-space|translate|boolean|lang|number|sum|floor|ceiling|round"
    r"|([\w-]+::)?(text|node|comment|processing-instruction)|and|or|div|mod|re:(test|match|replace)"
)
_MAX_COMBINATIONS = 500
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
    """For a field's path. In other tools a leading slash reads the whole page, but here it would read the item."""
    path = path.strip()
    if path.startswith("/") and "|" not in path:
        return "page:" + path
    return marked(_ROOTED.sub(lambda found: found[1] or found[2] + found[3] + _DOCUMENT, path))


def marked(path: str) -> str:
    """With "xpath:" in front where it is needed. A path such as `a` would be taken for CSS, and match descendants."""
    return path if path.startswith(("/", "./", "..", "(", "@")) or path in ("", ".") else "xpath:" + path


def checked_xpath(path: str) -> str:
    """For a tool that knows later versions of XPath. Here an unknown function would fail only once it is reached."""
    for _, name in _FUNCTION.findall(path):
        if name and not _XPATH_1.fullmatch(name):
            raise Untranslatable(f"{name:.40}() is no function of XPath 1.0")
    return marked(path.strip())


def heeding_case(pattern: str) -> str:
    """Patterns here ignore case, unless they say otherwise."""
    if pattern.startswith("(?i)"):
        return pattern.removeprefix("(?i)")
    return f"(?-i:{pattern})" if pattern.lower() != pattern.upper() else pattern


def css_inside(outer: str, inner: str) -> list[str]:
    """For a tool that removes elements inside an article or an item, whereas remove_selector reads the whole page."""
    outers, inners = css_members(outer), css_members(inner)
    if len(outers) * len(inners) > _MAX_COMBINATIONS:
        raise Untranslatable("it has too many selectors")
    return [f"{one} {other}" for one in outers for other in inners]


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
