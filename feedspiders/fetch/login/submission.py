"""What a browser sends for a form, by the HTML standard's "form submission algorithm"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from secrets import token_hex
from urllib.parse import urlencode

from w3lib.encoding import resolve_encoding

from feedspiders.extract.page import Page
from feedspiders.fetch.secrets import FORM_TYPE
from feedspiders.markup.text import Node

# A field's name and value. None stands for a file field in which no file is chosen.
Entry = tuple[str, str | None]

_CONTROLS = (
    "//*[self::input or self::select or self::textarea or self::button][not(ancestor::template or ancestor::datalist)]"
)
_FORM_IN_SOURCE = re.compile(r"<form\b(?:[^<]++|<(?!/?form\b))*+", re.IGNORECASE)
_LINE_BREAK = re.compile(r"\r\n|\r|\n")


def controls_of(form: Node, page: Page) -> list[Node]:
    """Those inside the form, and those anywhere on the page that name it in `form`."""

    def belongs(node: Node) -> bool:
        if (named := node.get("form")) is not None:
            return bool(named == form.get("id"))
        around = next(node.iterancestors("form"), None)
        return around is form or (around is None and _was_left_out(node, form, page))

    return list(filter(belongs, form.xpath(_CONTROLS)))


def _was_left_out(node: Node, form: Node, page: Page) -> bool:
    """The parser ends a form with the cell or box that it began in. For a browser it lasts until its end tag."""
    if node.xpath("preceding::form[1]") != [form] or not (name := node.get("name")):
        return False
    number = int(form.xpath("count(preceding::form)"))
    written = _FORM_IN_SOURCE.findall(page.text)[number : number + 1]
    return any(re.search(rf"""(?i:name)\s*=\s*["']?{re.escape(name)}["'\s/>]""", source) for source in written)


def type_of(node: Node) -> str:
    kind: str = node.get("type", "").strip().lower()
    if node.tag == "button":
        return kind if kind in ("reset", "button") else "submit"
    return (kind or "text") if node.tag == "input" else str(node.tag)


def is_disabled(node: Node) -> bool:
    """A disabled <fieldset> disables all that it holds, except in its first <legend>."""
    around = [node, *node.iterancestors()]
    fieldsets = (one for one in around if one.tag == "fieldset" and one.get("disabled") is not None)
    return node.get("disabled") is not None or any(one.find("legend") not in around for one in fieldsets)


def setting_of(form: Node, button: Node | None, name: str) -> str:
    """The form's action, method or enctype, unless the pressed button has its own."""
    own = None if button is None else button.get(f"form{name}")
    return str(form.get(name, "") if own is None else own).strip()


def encoding_of(form: Node, page: Page) -> str:
    labels = re.split(r"[\s,]+", form.get("accept-charset", ""))
    encoding = next(filter(None, map(resolve_encoding, filter(None, labels))), page.encoding)
    return "utf-8" if encoding.lower().startswith("utf") else encoding


def entries_of(controls: Sequence[Node], button: Node | None, typed: Mapping[str, str], encoding: str) -> list[Entry]:
    """In the page's order. A typed value is sent once, in place of whatever the fields of its name hold."""
    entries: list[Entry] = []
    unsent = dict(typed)
    for node in controls:
        if (name := node.get("name", "")) in unsent:
            entries.append((name, unsent.pop(name)))
        # A page may disable its button until a script has seen the fields filled in.
        elif name not in typed and (node is button or not is_disabled(node)):
            entries += _entries_of_control(node, name, node is button, encoding)
    return [*entries, *unsent.items()]


def _entries_of_control(node: Node, name: str, is_pressed: bool, encoding: str) -> Iterator[Entry]:
    kind = type_of(node)
    if kind == "image" and is_pressed:
        yield from ((f"{name}.{axis}".removeprefix("."), "0") for axis in "xy")
    elif not name or kind in ("image", "reset", "button") or (kind == "submit" and not is_pressed):
        return
    elif kind == "select":
        yield from ((name, option.get("value", " ".join(option.text_content().split()))) for option in _chosen(node))
    elif kind == "textarea":
        yield name, node.text_content().removeprefix("\n")
    elif kind in ("checkbox", "radio"):
        if node.get("checked") is not None:
            yield name, node.get("value", "on")
    elif kind == "file":
        yield name, None
    elif kind == "hidden" and name.lower() == "_charset_":
        yield name, encoding.replace("cp125", "windows-125").replace("utf-8", "UTF-8")
    else:
        # Browsers send the label that they give to an <input> without one.
        yield name, node.get("value", "Submit" if (node.tag, kind) == ("input", "submit") else "")


def _chosen(select: Node) -> list[Node]:
    options = list(select.iter("option"))
    usable = [one for one in options if not one.xpath("@disabled | parent::optgroup/@disabled")]
    selected = [one for one in options if one.get("selected") is not None]
    if select.get("multiple") is None:
        is_drop_down = select.get("size", "1").strip() in ("", "0", "1")
        selected = selected[-1:] or usable[:is_drop_down]
    return [one for one in selected if one in usable]


def encoded(entries: Sequence[Entry], enctype: str, encoding: str) -> tuple[str, bytes]:
    """The request's Content-Type and body."""

    def as_bytes(text: str | None) -> bytes:
        return _LINE_BREAK.sub("\r\n", text or "").encode(encoding, "xmlcharrefreplace")

    pairs = [(as_bytes(name), as_bytes(value)) for name, value in entries]
    if enctype.lower() == "text/plain":
        return "text/plain", b"".join(b"%s=%s\r\n" % pair for pair in pairs)
    if enctype.lower() != "multipart/form-data":
        return FORM_TYPE, urlencode(pairs, safe="*").encode()
    boundary, body = f"----FormBoundary{token_hex(12)}", b""
    for (name, value), (_, text) in zip(pairs, entries, strict=True):
        name = re.sub(rb'["\r\n]', lambda found: b"%%%02X" % ord(found[0]), name)
        file = b'; filename=""\r\nContent-Type: application/octet-stream' if text is None else b""
        head = b'--%s\r\nContent-Disposition: form-data; name="%s"%s' % (boundary.encode(), name, file)
        body += head + b"\r\n\r\n" + value + b"\r\n"
    return f"multipart/form-data; boundary={boundary}", body + f"--{boundary}--\r\n".encode()
