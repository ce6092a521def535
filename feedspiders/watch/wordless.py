"""What a text says without a word of its own: by striking out, by an icon, or by the state of a control."""

from collections.abc import Collection

from lxml import etree

from feedspiders.markup.nodes import is_hidden
from feedspiders.markup.text import Node, clean_text, text_of
from feedspiders.watch.lines import UNSEEN
from feedspiders.watch.stock import LABEL, is_disabled

# A longer list to choose from is one of countries or years.
_MOST_CHOICES = 20
# The most characters of an icon's name, and of the label beside it.
_ICON = 25


def wordless_lines(root: Node, frame: Collection[Node]) -> list[str]:
    """A line for each, outside the page's frame."""
    lines = []
    walk = etree.iterwalk(root, events=("start",))
    for _, node in walk:
        if node.tag in UNSEEN or (node in frame and node.tag != "select"):
            walk.skip_subtree()
        elif (say := _SAYINGS.get(node.tag)) and not is_hidden(node) and (line := say(node)):
            lines.append(clean_text(line))
    return lines


def _struck_out(node: Node) -> str:
    text = text_of(node).strip()
    return text and f"Struck out: {text}"


def _button(node: Node) -> str:
    is_input = node.tag == "input"
    if is_input and node.get("type", "").lower() not in ("submit", "button"):
        return ""
    label = (node.get("value", "") if is_input else text_of(node)).strip()[:LABEL]
    return label and (f"Disabled: {label}" if is_disabled(node) else label if is_input else "")


def _choices(select: Node) -> str:
    labels = [text_of(option).strip() for option in select.iter("option") if option.get("disabled") is None]
    return f"To choose: {', '.join(sorted(labels))}" if 0 < len(labels) <= _MOST_CHOICES else ""


def _icon(image: Node) -> str:
    """One that follows a label, as in "Lift 2: <img alt=open>"."""
    box, name = image.getparent(), image.get("alt", "").strip()
    label = (box.text or "").strip() if len(box) == 1 and box.tag != "a" and not (image.tail or "").strip() else ""
    return f"{label} {name}" if 0 < len(label) <= _ICON and 0 < len(name) <= _ICON else ""


_SAYINGS = {"button": _button, "input": _button, "select": _choices, "img": _icon}
_SAYINGS |= dict.fromkeys(("s", "del", "strike"), _struck_out)
