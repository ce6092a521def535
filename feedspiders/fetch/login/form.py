"""Finding a page's login form, filling it in, and sending it as a browser would.

What is sent follows the HTML standard's "form submission algorithm".
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from secrets import token_hex
from urllib.parse import urlencode, urlsplit

from w3lib.encoding import resolve_encoding

from feedspiders.errors import CrawlError, did_you_mean
from feedspiders.extract.page import Page
from feedspiders.fetch.addresses import Origin, is_same_server, origin_of
from feedspiders.fetch.secrets import FORM_TYPE
from feedspiders.fetch.sender import Call
from feedspiders.markup.links import web_url
from feedspiders.markup.text import Node, text_of
from feedspiders.markup.vocabulary import wording, words
from feedspiders.problems import Reason, as_problem, problem

_POSTBACK = re.compile(r"""(?:__doPostBack|WebForm_PostBackOptions)\(["']([^"']+)""")

# A field's name and value. None stands for a file field in which no file is chosen.
_Sent = tuple[str, str | None]

_CONTROLS = (
    "//*[self::input or self::select or self::textarea or self::button][not(ancestor::template or ancestor::datalist)]"
)
_FORM_IN_SOURCE = re.compile(r"<form\b(?:[^<]++|<(?!/?form\b))*+", re.IGNORECASE)
_LINE_BREAK = re.compile(r"\r\n|\r|\n")


class LoginError(CrawlError):
    def __init__(self, cause: Reason) -> None:
        super().__init__(problem("login-failed", "login failed: {error}", error=as_problem(cause)))


class LoginForm:
    """A form on `page`, with the values to put into it."""

    def __init__(self, page: Page, form: Node, values: Mapping[str, str]) -> None:
        self._page, self._form, self._values = page, form, values
        self._controls = controls = _controls_of(form, page)
        self._types = {node.get("name"): _type_of(node) for node in controls if node.get("name")}
        # ASP.NET's links can send a form too.
        own = {*controls, *form.iter("a")}
        self._nodes = [node for node in page.root.iter("button", "input", "a") if node in own]

    @classmethod
    def find(cls, page: Page, values: Mapping[str, str]) -> "LoginForm | None":
        """The form that has the most of the named fields. A form to register has them too, and a second password."""
        forms = (cls(page, form, values) for form in page.root.iter("form"))
        return max((form for form in forms if form._passwords or not form._unknown), key=cls._fit, default=None)

    @property
    def password_fields(self) -> tuple[str, ...]:
        """Some forms take a password or a code in a plain text field, which is then known by its name."""
        named = (name for name in self._values if wording("markup_password").search(name))
        return tuple(name for name in self._passwords if name in self._values) or tuple(named)

    @property
    def user_field(self) -> str:
        """The first field that is typed in the clear, if another one holds the password."""
        typed = (name for name, kind in self._types.items() if kind in ("text", "email", "tel", "number"))
        others = (name for name in typed if name in self._values and name not in self.password_fields)
        return next(others, "") if self.password_fields else ""

    @property
    def has_all_fields(self) -> bool:
        return not self._unknown

    def filled_in(self, allowed: Collection[Origin]) -> Call:
        """The request that sends the form. Raises LoginError unless it is safe to send."""
        page, form = self._page, self._form
        if unknown := self._unknown:
            names = [name for name, kind in self._types.items() if kind != "hidden"]
            cause, advice = 'the form on {url} has no field "{name}"{hint}', "its fields are {names}"
            hint, listed = did_you_mean(unknown[0], names), ", ".join(names)[:200]
            raise LoginError(
                problem("no-such-field", cause, advice, url=page.url, name=unknown[0], hint=hint, names=listed)
            )
        button, added = self._button()
        action = _setting_of(form, button, "action")
        url = page.url if action in ("", "#") else web_url(action, page.base_url, page.encoding)
        if url is None or _setting_of(form, button, "method").lower() != "post":
            cause = "the form on {url} is not sent by POST, so a script probably sends it"
            advice = "set {key.cookies!r} to those of a browser that is logged in"
            raise LoginError(problem("scripted-login", cause, advice, url=page.url))
        if not is_same_server(origin_of(url), allowed):
            cause = (
                "the form on {url} posts to {target}, which is the origin of neither {key.login}.url nor {key.url},"
                " so nothing was sent"
            )
            advice = "if that site is to get the password, set {key.login}.url to its form"
            raise LoginError(problem("login-elsewhere", cause, advice, url=page.url, target=_origin_text(url)))
        encoding = _encoding_of(form, page)
        entries = _entries_of(self._controls, button, added | dict(self._values), encoding)
        content_type, body = _encoded(entries, _setting_of(form, button, "enctype"), encoding)
        # Sites check these two against forged requests.
        headers = {"Content-Type": content_type, "Referer": page.url, "Origin": _origin_text(page.url)}
        return Call(url, "POST", body, headers, may_retry=False)

    @property
    def _passwords(self) -> list[str]:
        return [name for name, kind in self._types.items() if kind == "password"]

    @property
    def _unknown(self) -> list[str]:
        return [name for name in self._values if name not in self._types]

    def _fit(self) -> tuple[int, bool, bool, int]:
        says_log_in = any(map(_says_log_in, filter(_sends, self._nodes)))
        return -len(self._unknown), len(self._passwords) == 1, says_log_in, -len(self._types)

    def _button(self) -> tuple[Node | None, dict[str, str]]:
        """The button to press, and the values that this adds. ASP.NET puts the whole page into one form."""
        nodes = self._nodes
        password = next((at for at, node in enumerate(nodes) if node.get("name") in self.password_fields), 0)

        def fit(at: int) -> tuple[bool, ...]:
            node, name = nodes[at], nodes[at].get("name")
            is_named = name in self._values and self._values[name] == node.get("value")
            return is_named, at >= password, _says_log_in(node), not _is_disabled(node), node.tag != "a"

        best = max((at for at, node in enumerate(nodes) if _sends(node)), key=fit, default=None)
        if best is None:
            return None, {}
        target = _postback_target(nodes[best])
        return (None, {"__EVENTTARGET": target}) if target else (nodes[best], {})


def _sends(node: Node) -> bool:
    return _type_of(node) in ("submit", "image") or bool(_postback_target(node))


def _postback_target(node: Node) -> str:
    """ASP.NET's links send the form by a script, which names the link in a hidden field."""
    is_submit = node.get("type", "").lower() in ("submit", "image")
    found = None if is_submit else _POSTBACK.search(node.get("href") or node.get("onclick", ""))
    return found[1] if found else ""


def _says_log_in(node: Node) -> bool:
    """Not "Log in with ...", which leads to another site."""
    label = f"{node.get('value', '')} {node.get('alt', '')} {text_of(node)}".lower()
    return bool(wording("login").search(label)) and not re.search(f" {words('login_with')} ", label)


def _origin_text(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


# What a browser sends for a form.


def _controls_of(form: Node, page: Page) -> list[Node]:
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


def _type_of(node: Node) -> str:
    kind: str = node.get("type", "").strip().lower()
    if node.tag == "button":
        return kind if kind in ("reset", "button") else "submit"
    return (kind or "text") if node.tag == "input" else str(node.tag)


def _is_disabled(node: Node) -> bool:
    """A disabled <fieldset> disables all that it holds, except in its first <legend>."""
    around = [node, *node.iterancestors()]
    fieldsets = (one for one in around if one.tag == "fieldset" and one.get("disabled") is not None)
    return node.get("disabled") is not None or any(one.find("legend") not in around for one in fieldsets)


def _setting_of(form: Node, button: Node | None, name: str) -> str:
    """The form's action, method or enctype, unless the pressed button has its own."""
    own = None if button is None else button.get(f"form{name}")
    return str(form.get(name, "") if own is None else own).strip()


def _encoding_of(form: Node, page: Page) -> str:
    labels = re.split(r"[\s,]+", form.get("accept-charset", ""))
    encoding = next(filter(None, map(resolve_encoding, filter(None, labels))), page.encoding)
    return "utf-8" if encoding.lower().startswith("utf") else encoding


def _entries_of(controls: Sequence[Node], button: Node | None, typed: Mapping[str, str], encoding: str) -> list[_Sent]:
    """In the page's order. A typed value is sent once, in place of whatever the fields of its name hold."""
    entries: list[_Sent] = []
    unsent = dict(typed)
    for node in controls:
        if (name := node.get("name", "")) in unsent:
            entries.append((name, unsent.pop(name)))
        # A page may disable its button until a script has seen the fields filled in.
        elif name not in typed and (node is button or not _is_disabled(node)):
            entries += _entries_of_control(node, name, node is button, encoding)
    return [*entries, *unsent.items()]


def _entries_of_control(node: Node, name: str, is_pressed: bool, encoding: str) -> Iterator[_Sent]:
    kind = _type_of(node)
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


def _encoded(entries: Sequence[_Sent], enctype: str, encoding: str) -> tuple[str, bytes]:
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
