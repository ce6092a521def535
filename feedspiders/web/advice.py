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

_COMMAND = r"`(?:feedspiders|scrapy) (?P<command>\w+)[^`]*`"
_COMPOUND_KEYS = "|".join(key for key in FIELDS if "_" in key)
# A key that is a plain word is known by its place: before a colon that opens a clause, or after a verb of advice.
_PLAIN_KEYS = "|".join(key for key in FIELDS if "_" not in key)
_LEADS = ("set", "raise", "lower", "needs", "use", "does", "add it to", "out of", "in", "or", "with", "see")
_AFTER_LEAD = "|".join(rf"(?<=\b{lead} )" for lead in _LEADS)
_PARTS = re.compile(
    rf"""
      (?P<address>https?://[^\s"']*[^\s"';,.])
    | (?P<verb>\b(?:run|try)\ )?{_COMMAND.replace(" ", "[ ]")}
    | `(?P<code>[^`]+)`
    | (?: (?<![\w./=-])(?P<quote>"?)(?P<compound>{_COMPOUND_KEYS})(?P=quote)(?![\w/=-])
        | (?:{_AFTER_LEAD.replace(" ", "[ ]")})"(?P<quoted>{_PLAIN_KEYS})"
        | (?:(?<=\bset\ )|(?<=\braise\ ))(?P<bare>{_PLAIN_KEYS})\b
        | ^(?P<opening>{_PLAIN_KEYS})(?=:\ )
      )
      (?: (?::|\ to)\ (?P<values>(?:true|false|"\w+")(?:\ or\ "\w+")*) )?
    | "[^"]*"
    """,
    re.VERBOSE,
)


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
    cause, *advice = message.split("; ")
    kept = [clause for clause in advice if all(name in CONTROLS for name in re.findall(_COMMAND, clause))]
    return Markup("; ").join(_clause(clause, site_path, here) for clause in (cause, *kept))


def _clause(text: str, site_path: str, here: str) -> Markup:
    def control(label: str, below_site: str) -> Markup:
        page, _, anchor = (site_path + below_site).partition("#")
        is_here = not site_path or page == here
        if is_here and not anchor:
            return Markup("<strong>{}</strong>").format(label)
        return Markup('<a href="{}">{}</a>').format(f"#{anchor}" if is_here else site_path + below_site, label)

    def part(found: re.Match[str]) -> Markup:
        if found["command"] in CONTROLS:
            return ("press " if found["verb"] else "") + control(*CONTROLS[found["command"]])
        if key := found["compound"] or found["quoted"] or found["bare"] or found["opening"]:
            return control(FIELDS[key].label, f"/edit#{key}") + _values_in_words(key, found["values"] or "")
        if found["code"]:
            return Markup("<code>{}</code>").format(found["code"])
        return escape(_shortened(found[0]) if found["address"] else found[0])

    told, end = Markup(), 0
    for found in _PARTS.finditer(text):
        told += text[end : found.start()] + part(found)
        end = found.end()
    return told + text[end:]


def _values_in_words(key: str, values: str) -> str:
    labels = getattr(FIELDS[key].kind, "options", {})
    words = [labels.get(word, word) for word in values.replace('"', "").split(" or ") if word]
    return " to " + " or ".join(f"“{word}”" for word in words) if words else ""


def _shortened(address: str) -> str:
    """So that a very long address does not bury the cause that follows it."""
    return address if len(address) <= _LONGEST_ADDRESS else f"{address[:60]}…{address[-20:]}"
