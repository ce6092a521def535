"""Nokogiri's dialect of CSS."""

import re

from cssselect import HTMLTranslator, SelectorError

from feedspiders.importers.dialects import css_members
from feedspiders.importers.translation import Untranslatable

_MAX_LENGTH = 2_000
_PART = re.compile(
    r"""\[(?:"[^"]*"|'[^']*'|[^\]])*\]|"[^"]*"|'[^']*'|\\.|:nth-(?:last-)?child\([^()]*\)"""
    r"|:(?P<position>first|last|only|nth|nth-last|eq|gt)(?:-of-type)?(?![\w-])(?:\((?P<number>[^()]*)\))?"
    r"|(?P<start>^|[\s>+~,]|(?<=:has)\()(?=(?P<tag>[A-Za-z])|)"
)
# A test that only saves time, and doubles what the user has to read.
_CLASS_SHORTCUT = re.compile(r"contains\(@class, '([^']*)'\) and (?=contains\(concat\([^\]]*?' \1 '\))")
_TRANSLATOR = HTMLTranslator()


def standard(css: str) -> str:
    """Nokogiri's `a:first` is each first <a> among its siblings, and without a tag it counts all siblings."""
    if len(css) > _MAX_LENGTH:
        raise Untranslatable(f"a selector may have at most {_MAX_LENGTH:,} characters")
    has_tag = False

    def respell(part: re.Match[str]) -> str:
        nonlocal has_tag
        if part["position"]:
            return _position(part["position"], part["number"], "of-type" if has_tag else "child")
        if part["start"] is not None:
            has_tag = bool(part["tag"])
        return part[0]

    respelled = _PART.sub(respell, " ".join(css.splitlines()).strip())
    for member in css_members(respelled):
        _xpath(member)
    return respelled


def _position(name: str, number: str | None, among: str) -> str:
    if number is None:
        return f":{name}-{among}"
    if name == "gt" and number.strip().isdecimal():
        return f":nth-{among}(n+{int(number) + 1})"
    return f":nth-last-{among}({number})" if "last" in name else f":nth-{among}({number})"


def taking(css: str, pseudo: str) -> str:
    """The selector with ` ::text` or `::attr(name)` after each of its members."""
    return ", ".join(member + pseudo for member in css_members(css)) or pseudo.strip()


def all_text(css: str) -> str:
    """The text of all matches joined, which takes XPath: a CSS selector gives a field its first match."""
    if not (paths := [_xpath(member) for member in css_members(css)]):
        return "."
    return (paths[0] if len(paths) == 1 else f"({' | '.join(paths)})") + "/descendant::text()"


def _xpath(member: str) -> str:
    try:
        if member.startswith((">", "+", "~")):
            path = "." + _TRANSLATOR.css_to_xpath("* " + member, prefix="").removeprefix("*")
        else:
            path = _TRANSLATOR.css_to_xpath(member, prefix=".//")
    except (SelectorError, RecursionError, ValueError) as error:
        raise Untranslatable(f"{member!r} is not standard CSS ({error})") from None
    return _CLASS_SHORTCUT.sub("", path)
