"""A problem in the words of the web pages.

Each command becomes the control that does the same, and each key the form's field for it. Advice whose command has no
control is left out.
"""

import re

from markupsafe import Markup, escape

from feedspiders.problems import Argument, Clause, Reason, as_problem
from feedspiders.web.fields import FIELDS

# The label of each command's control, and the page that has it, below the site's own.
CONTROLS = {
    "crawl": ("Update now", ""),
    "repair": ("Repair", ""),
    "choose": ("Choose", ""),
    "reset": ("Start afresh", "/reset"),
    "remove": ("Delete", "/delete"),
    "preview": ("Preview", "/edit"),
    "notify": ("Send a test", "/edit#notify"),
}
# Of a longer address, only so many characters of its start and its end are shown.
_LONGEST_ADDRESS, _ADDRESS_START, _ADDRESS_END = 90, 60, 20


def in_page_words(reason: Reason, site_path: str = "", here: str = "") -> Markup:
    """`site_path` is the page of the site that the problem is about, if any, and `here` the page that shows it."""
    told = str(_worded(reason, site_path, here))
    return Markup(told[0].upper() + told[1:] if re.match(r"[a-z]+ ", told) else told)


def in_plain_words(reason: Reason) -> str:
    """Without markup or a capital, for the note beside a field."""
    return _worded(reason, "", "").striptags()


def in_form_words(reason: Reason) -> Markup:
    """For the form itself, whose links to fields need no path."""
    return in_page_words(reason, ".", "./edit")


def _worded(reason: Reason, site_path: str, here: str) -> Markup:
    clauses, told = as_problem(reason).clauses, []
    for clause in (*clauses[:1], *filter(_can_be_followed, clauses[1:])):
        words = Markup()
        for part in clause:
            if isinstance(part, Argument) and part.role == "site" and site_path:
                # From here on, a merged feed's problem is about that member and its controls.
                site_path = f"{site_path.rpartition('/')[0]}/{part.text}"
            words += _argument(part, site_path, here) if isinstance(part, Argument) else part
        told.append(words)
    return Markup("; ").join(told)


def _can_be_followed(advice: Clause) -> bool:
    return all(part.text in CONTROLS for part in advice if isinstance(part, Argument) and part.is_command)


def _argument(part: Argument, site_path: str, here: str) -> Markup:
    if part.is_command and part.text in CONTROLS:
        return ("press " if part.role == "run" else "") + _control(*CONTROLS[part.text], site_path, here)
    if part.role in ("key", "quoted-key") and part.text in FIELDS:
        field = _control(FIELDS[part.text].label, f"/edit#{part.text}", site_path, here)
        value = part.detail.strip('"')
        return field + (f" to “{getattr(FIELDS[part.text].kind, 'options', {}).get(value, value)}”" if value else "")
    if part.role == "address" and len(part.text) > _LONGEST_ADDRESS:
        # It would bury the cause that follows it.
        return escape(f"{part.text[:_ADDRESS_START]}…{part.text[-_ADDRESS_END:]}")
    return escape(str(part))


def _control(label: str, below_site: str, site_path: str, here: str) -> Markup:
    page, _, anchor = (site_path + below_site).partition("#")
    is_here = page == here
    if not site_path or (is_here and not anchor):
        return Markup("<strong>{}</strong>").format(label)
    return Markup('<a href="{}">{}</a>').format(f"#{anchor}" if is_here else site_path + below_site, label)
