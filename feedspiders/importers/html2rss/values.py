"""What a selector's value is made of, and what post-processing does to it."""

import re
from dataclasses import dataclass, field, replace

from feedspiders.importers.translation import Untranslatable

# Ruby's format strings: %{name}, %<name>s and %%.
PLACEHOLDER = re.compile(r"%(?:\{(\w+)\}|<(\w+)>[sd]|%)")

_REGEX_PART = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\(\?<\w+>|\(\??|.", re.DOTALL)
# Parentheses around a wildcard, or around everything.
_PLAIN_GROUP = re.compile(r"(?<!\\)\((?:\?:)?(\.[*+]\??)\)(?![?*+{])|^\((?:\?:)?([^()|?][^()|]*)\)$")
_ANCHORS = re.compile(r"^(\^|\\A)|(?<!\\)(\$|\\[zZ])\Z")
_FROM_START = re.compile(r"\^|\\A|(?=\.[*+])")
_TO_END = re.compile(r"(?<!\\)(?:\$|\\[zZ]|(?<=(?<!\\)\.[*+]))\Z")
_MARKDOWN_SLOT = re.compile(r"feedspidersslot(\d{1,4})x")


@dataclass(frozen=True, slots=True)
class Read:
    """A value from the page. The regular expressions say what is cut from it."""

    css: str
    # "text", "html", "href", or "@" and an attribute's name.
    take: str
    head: str = ""
    tail: str = ""
    # What is left between the two, with one group.
    kept: str = ""
    # The selector's name in the configuration.
    name: str = field(default="", compare=False)

    @property
    def pattern(self) -> str:
        return f"^{self.head}{self.kept or '(.*?)'}{self.tail}$" if self.head or self.tail or self.kept else ""


# Fixed texts and values from the page, in order.
Value = list[str | Read]


def substring(value: Value, start: int, end: int | None) -> Value:
    """Ruby's ranges include their end."""
    if all(isinstance(part, str) for part in value):
        return ["".join(map(str, value))[start : None if end in (None, -1) else (end or 0) + 1]]
    read, end = _cuttable(value, "substring"), -1 if end is None else end
    if end < 0:
        read = replace(read, tail=_any(-end - 1) + read.tail)
        if start >= 0:
            return [replace(read, head=read.head + _any(start))]
        return [replace(read, kept=f".*?({_any(max(end - start + 1, 0))})")]
    if start < 0 or read.tail:
        raise Untranslatable("this substring has no counterpart in patterns")
    return [replace(read, head=read.head + _any(start), kept=f"(.{{0,{max(end - start + 1, 0)}}}).*")]


def _any(count: int) -> str:
    return f".{{{count}}}" if count else ""


def gsub(value: Value, pattern: str, replacement: object) -> Value:
    """A pattern keeps one stretch of a text, so it can stand for cutting off an end, or for keeping a group."""
    read = _cuttable(value, "gsub")
    source = pattern[1:-1] if len(pattern) > 2 and pattern[0] == pattern[-1] == "/" else pattern
    refusal = Untranslatable(f"gsub of {pattern!r} by {replacement!r} does more than cut off the ends of a text")
    group = re.fullmatch(r"\\([1-9])", str(replacement))
    if re.search(r"\\[1-9kgKGh]|\(\?[a-z-]+\)", source) or (replacement and not group):
        raise refusal
    choices = _choices(source, int(group[1]) if group else 0)
    heads, tails = [], []
    for choice in choices:
        bare = _PLAIN_GROUP.sub(lambda found: found[1] or found[2], choice)
        starts, ends = _FROM_START.match(bare), _TO_END.search(bare)
        unanchored = _ANCHORS.sub("", choice if group else bare)
        if group and starts and ends and len(choices) == 1 and not read.pattern:
            # Where the pattern does not match, gsub leaves the text whole.
            return [replace(read, kept=f"(?:{unanchored}|(.*))")]
        if group or not (starts or ends) or bare.startswith((".*?", ".+?")):
            raise refusal
        if starts:
            heads.append(unanchored + ("$" if ends else ""))
        else:
            tails.append(unanchored)
    # One pattern cuts the start first, so a wildcard there could reach into what an earlier step cut from the end.
    if read.tail and re.search(r"\.[*+](?!\?)|\$", "".join(heads)):
        raise refusal
    head, tail = f"(?:{'|'.join(heads)})?+" if heads else "", f"(?:{'|'.join(tails)})?" if tails else ""
    return [replace(read, head=read.head + head, tail=tail + read.tail)]


def _choices(source: str, kept_group: int) -> list[str]:
    """The alternatives of a regular expression, in which only the group of that number still captures."""
    choices, depth, groups = [""], 0, 0
    for part in _REGEX_PART.findall(source):
        depth += part.startswith("(") - (part == ")")
        if part == "(" or part.startswith("(?<"):
            groups += 1
            part = "(" if groups == kept_group else "(?:"
        if part == "|" and not depth:
            choices.append("")
        else:
            choices[-1] += part
    if groups < kept_group:
        raise Untranslatable(f"gsub keeps group {kept_group}, which {source!r} lacks")
    return choices


def _cuttable(value: Value, step: str) -> Read:
    read = value[0] if len(value) == 1 else None
    if not isinstance(read, Read) or read.take in ("html", "href") or read.kept:
        raise Untranslatable(f"{step} has a counterpart only on a text or an attribute, before any template")
    return read


def markdown_to_html(value: Value) -> Value:
    """The fixed texts are rendered now, around stand-ins for the page's values."""
    from markdown_it import MarkdownIt

    source = "".join(part if isinstance(part, str) else f"feedspidersslot{slot}x" for slot, part in enumerate(value))
    if sum(isinstance(part, Read) for part in value) != len(_MARKDOWN_SLOT.findall(source)):
        raise Untranslatable("its Markdown cannot be rendered")
    pieces = _MARKDOWN_SLOT.split(MarkdownIt().enable("table").render(source).strip())
    return [value[int(piece)] if position % 2 else piece for position, piece in enumerate(pieces)]
