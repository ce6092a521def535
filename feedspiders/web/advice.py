"""A message in the words of the web pages.

Messages are stored as text, in the words of the command line and sites.json: clauses with "; " between them, which may
name a command in backticks or a key. Here each command becomes the control that does the same, and each key the
form's field for it. A clause whose command has no control is left out.
"""

import re

from markupsafe import Markup, escape

from feedspiders.web.fields import FIELDS

# The label of each command's control, and the page that has it, below the site's own.
CONTROLS = {
    "crawl": ("Update now", ""),
    "repair": ("Repair", ""),
    "reset": ("Start afresh", "/reset"),
    "remove": ("Delete", "/delete"),
    "preview": ("Preview", "/edit"),
    "notify": ("Send a test", "/edit#notify"),
}
_LONGEST_ADDRESS = 90

_COMMAND = r"`(?:feedspiders|scrapy)\s(?P<command>\w+)[^`]*`"
_MEMBER = re.compile(r'its member "([\w.-]+)"', re.IGNORECASE)
_COMPOUND_KEY = "|".join(key for key in FIELDS if "_" in key)
_PLAIN_KEY = "|".join(key for key in FIELDS if "_" not in key)
_PARTS = re.compile(
    rf"""
      (?P<address>https?://[^\s"']*[^\s"';,.])
    | (?P<verb>\b(?:run|try)\s)?{_COMMAND}
    | `(?P<code>[^`]+)`
    | (?<![\w./=-])(?P<quote>"?)(?:(?P<compound>{_COMPOUND_KEY})|(?P<plain>{_PLAIN_KEY}))(?P=quote)(?![\w/=-])
      (?:(?::|\sto)\s(?P<values>(?:true|false|"\w+")(?:\sor\s"\w+")*))?
    | "[^"]*"  # Other quoted text is the page's or the user's, and stays as it is.
    """,
    re.VERBOSE,
)
# A key such as "title" is an ordinary word too. It is taken for the key where advice leads up to it.
_BEFORE_BARE_KEY = re.compile(r"\b(set|raise|lower) (\S+ or )?$")
_BEFORE_QUOTED_KEY = re.compile(r"\b(set|raise|lower|needs|use|does|it|to|of|in|or|and|with|no) $")


def in_page_words(message: str, site_path: str = "", here: str = "") -> Markup:
    """`site_path` is the page of the site that the message is about, if any, and `here` the page that shows it."""
    told = str(_translated(message, site_path, here))
    return Markup(told[0].upper() + told[1:] if re.match(r"[a-z]+ ", told) else told)


def in_plain_words(message: str) -> str:
    """Without markup or a capital, for the note beside a field."""
    return _translated(message, "", "").striptags()


def in_form_words(message: str) -> Markup:
    """For the form itself, whose links to fields need no path."""
    return in_page_words(message, ".", "./edit")


def _translated(message: str, site_path: str, here: str) -> Markup:
    cause, *advice = str(message).split("; ")
    kept = [clause for clause in advice if all(name in CONTROLS for name in re.findall(_COMMAND, clause))]
    told = []
    for clause in (cause, *kept):
        # From here on, a merged feed's message is about that member and its controls.
        if site_path and (member := _MEMBER.match(clause)):
            site_path = f"{site_path.rpartition('/')[0]}/{member[1]}"
        told.append(_clause(clause, site_path, here))
    return Markup("; ").join(told)


def _clause(text: str, site_path: str, here: str) -> Markup:
    def control(label: str, below_site: str) -> Markup:
        page, _, anchor = (site_path + below_site).partition("#")
        is_here = page == here
        if not site_path or (is_here and not anchor):
            return Markup("<strong>{}</strong>").format(label)
        return Markup('<a href="{}">{}</a>').format(f"#{anchor}" if is_here else site_path + below_site, label)

    def part(found: re.Match[str]) -> Markup:
        if found["command"] in CONTROLS:
            return ("press " if found["verb"] else "") + control(*CONTROLS[found["command"]])
        if key := _key_in(found):
            return control(FIELDS[key].label, f"/edit#{key}") + _values_in_words(key, found["values"] or "")
        if found["code"]:
            return Markup("<code>{}</code>").format(found["code"])
        return escape(_shortened(found[0]) if found["address"] else found[0])

    told, end = Markup(), 0
    for found in _PARTS.finditer(text):
        told += text[end : found.start()] + part(found)
        end = found.end()
    return told + text[end:]


def _key_in(found: re.Match[str]) -> str | None:
    if not found["plain"]:
        return found["compound"]
    before, after = found.string[: found.start()], found.string[found.end() :]
    leading = _BEFORE_QUOTED_KEY if found["quote"] else _BEFORE_BARE_KEY
    is_key = leading.search(before) or (found["quote"] and found["values"]) or (not before and after.startswith(": "))
    return found["plain"] if is_key else None


def _values_in_words(key: str, values: str) -> str:
    labels = getattr(FIELDS[key].kind, "options", {})
    words = [labels.get(word, word) for word in values.replace('"', "").split(" or ") if word]
    return " to " + " or ".join(f"“{word}”" for word in words) if words else ""


def _shortened(address: str) -> str:
    """So that a very long address does not bury the cause that follows it."""
    return address if len(address) <= _LONGEST_ADDRESS else f"{address[:60]}…{address[-20:]}"
