"""html2rss's selectors: Nokogiri's dialect of CSS as standard CSS, and CSS over JSON as JMESPath.

html2rss turns JSON into elements: <object> holds an element for each key, and <array> holds its members.
JMESPath cannot search at every depth, so a key is read where the selector puts it.
"""

import re
from dataclasses import dataclass

from cssselect import HTMLTranslator, SelectorError

from feedspiders.extract.json_paths import json_key
from feedspiders.importers.dialects import css_members
from feedspiders.importers.translation import Untranslatable

_MAX_LENGTH = 2_000
_PART = re.compile(
    r"""\[(?:"[^"]*"|'[^']*'|[^\]])*\]|"[^"]*"|'[^']*'|\\.|:nth-(?:last-)?child\([^()]*\)"""
    r"|:(?P<position>first|last|only|nth|nth-last|eq|gt)(?:-of-type)?(?![\w-])(?:\((?P<number>[^()]*)\))?"
    r"|(?P<start>^|[\s>+~,]|(?<=:has)\()(?=(?P<tag>[A-Za-z])|)"
)
# parsel tests each class twice, for speed. The first test is taken out, so that the XPath is easier to read.
_CLASS_SHORTCUT = re.compile(r"contains\(@class, '([^']*)'\) and (?=contains\(concat\([^\]]*?' \1 '\))")
_TRANSLATOR = HTMLTranslator()

_STEP = re.compile(
    r"\s*(?P<child>>)?\s*(?P<name>[\w-]+|\*)"
    r"(?::has\(\s*>?\s*(?P<has>[\w-]+)\s*\)|:(?P<end>first|last)(?:-child|-of-type)?"
    r"|:(?:nth-child|nth-of-type|nth|eq)\((?P<number>[1-9][0-9]{0,8})\))?(?=[\s>]|$)"
)
# The members of the document, or of the lists at its top.
_TOP_LISTS = "([] || *[*][])"


def standard_css(css: str) -> str:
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


def css_taking(css: str, pseudo: str) -> str:
    """The selector with ` ::text` or `::attr(name)` after each of its members."""
    return ", ".join(member + pseudo for member in css_members(css)) or pseudo.strip()


def all_text_of(css: str) -> str:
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


@dataclass(slots=True)
class _Path:
    text: str = "@"
    is_list: bool = False
    # The kind of the last step: "", "key", "object" or "array".
    last: str = ""

    def step(self, name: str, is_child: bool) -> None:
        if self.last == "key" and name != "array" and not (is_child and name == "object"):
            # The key may hold an object or a list of them.
            self.text, self.is_list = self._piped("[]") if self.is_list else f"[{self.text}][]", True
        if name == "array":
            self.text = self._piped("[]") if self.is_list else self.text
            self.is_list, self.last = True, "array"
        elif name == "object" or (name == "*" and self.last != "object"):
            self.last = "object"
        elif name == "*":
            self.text = self._piped("[].* | []") if self.is_list else self._dotted("*")
            self.is_list, self.last = True, "key"
        else:
            self.text = self._piped(f"[].{json_key(name)}") if self.is_list else self._dotted(json_key(name))
            self.last = "key"

    def narrow(self, step: re.Match[str]) -> None:
        if not (step["has"] or step["end"] or step["number"]):
            return
        if not self.is_list or self.last != "object":
            raise Untranslatable(f"{step[0].strip()!r} has no counterpart in JMESPath")
        if step["has"]:
            self.text = self._piped(f"[?{json_key(step['has'])}]")
        else:
            index = -1 if step["end"] == "last" else int(step["number"] or 1) - 1
            self.text, self.is_list = self._piped(f"[{index}]"), False

    def _piped(self, following: str) -> str:
        return f"{self.text} | {following}"

    def _dotted(self, following: str) -> str:
        return following if self.text == "@" else f"{self.text}.{following}"


def json_items(css: str) -> str:
    paths = []
    for member in css_members(css):
        path = _translate(member, _Path(_TOP_LISTS if re.match(r"array\b(?!-)", member) else "@"))
        # A lone object would be taken for a list of its values.
        paths.append(path.text if path.is_list or path.text == "@" else f"[{path.text}][]")
    return json_union(paths)


def json_field(css: str) -> str:
    return json_union([_translate(member, _Path(last="object")).text for member in css_members(css)])


def json_union(paths: list[str]) -> str:
    return f"[{', '.join(paths)}][]" if len(paths) > 1 else next(iter(paths), "@")


def _translate(css: str, path: _Path) -> _Path:
    position = 0
    while position < len(css):
        step = _STEP.match(css, position) if len(css) <= _MAX_LENGTH else None
        if not step:
            raise Untranslatable(f"{css!r:.200} has no counterpart in JMESPath")
        path.step(step["name"], bool(step["child"]))
        path.narrow(step)
        position = step.end()
    return path
