"""What kind of document a body is. Servers mislabel much, so its first bytes go ahead of its content type."""

import codecs
import re
from typing import Literal

Kind = Literal["html", "xml", "json", "pdf", "calendar", "text", "binary"]

# The bytes that are looked at. A page's first tag may follow a long comment.
HEAD = 8_000

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BINARY_TYPE = re.compile(
    r"(image|audio|video|font)/(?!svg)|application/(zip|msword|vnd\.(ms-(?!excel)|openxml|oasis))"
)
_TEXT_TYPE = re.compile(r"text/(plain|csv|markdown)")
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19]")
_ROOT = re.compile(r"(?:\s|<\?[^>]*>|<!--.*?-->|<!doctype[^>\[]*(?:\[.*?\]\s*)?>)*+<([a-z_][\w:.-]*)[\s/>]", re.DOTALL)
# A piece of a page, as a script would fetch it, starts with one of these.
_HTML_ROOT = re.compile(r"html|head|body|meta|title|script|style|div|span|section|article|main|p|a|h\d|[uod]l|li|table")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:[\[\]{"]|(?:-?[\d.]+|true|false|null)\s*(?:,|\]\s*$))')


def kind_of(body: bytes, content_type: str = "") -> Kind:
    label = content_type.partition(";")[0].strip().lower()
    is_wide = body.startswith(_UTF_16) or "utf-16" in content_type.lower()
    start = body[:HEAD].decode("utf-16" if is_wide else "utf-8-sig", errors="replace").lstrip().lower()
    if start.startswith("%pdf-") or (label == "application/pdf" and "%pdf-" in start):
        return "pdf"
    if start.startswith("begin:vcalendar"):
        return "calendar"
    if not start.startswith("<") and (_BINARY_TYPE.match(label) or (_CONTROL.search(start) and "html" not in label)):
        return "binary"
    if _JSON_START.match(start):
        return "json"
    root = found[1] if (found := _ROOT.match(start)) else ""
    is_html = bool(_HTML_ROOT.fullmatch(root)) or "<!doctype html" in start[:100]
    if root and not is_html and (start.startswith("<?xml") or ("xml" in label and "html" not in label)):
        return "xml"
    if "html" in label or not label:
        return "html" if re.search(r"<[a-z!]", start) or not start else "text"
    return "html" if is_html and not _TEXT_TYPE.match(label) else "text"
