"""Finding a page's login form, and filling it in."""

import re
from collections.abc import Collection, Mapping
from urllib.parse import urlsplit

from feedspiders.errors import CrawlError, did_you_mean
from feedspiders.extract.page import Page
from feedspiders.fetch.addresses import Origin, is_same_server, origin_of
from feedspiders.fetch.login.submission import (
    controls_of,
    encoded,
    encoding_of,
    entries_of,
    is_disabled,
    setting_of,
    type_of,
)
from feedspiders.fetch.sender import Call
from feedspiders.markup.links import web_url
from feedspiders.markup.text import Node, text_of
from feedspiders.markup.vocabulary import wording
from feedspiders.problems import Reason, as_problem, problem

_POSTBACK = re.compile(r"""(?:__doPostBack|WebForm_PostBackOptions)\(["']([^"']+)""")


class LoginError(CrawlError):
    def __init__(self, cause: Reason) -> None:
        super().__init__(problem("login-failed", "login failed: {error}", error=as_problem(cause)))


class LoginForm:
    """A form on `page`, with the values to put into it."""

    def __init__(self, page: Page, form: Node, values: Mapping[str, str]) -> None:
        self._page, self._form, self._values = page, form, values
        self._controls = controls = controls_of(form, page)
        self._types = {node.get("name"): type_of(node) for node in controls if node.get("name")}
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
        """Some forms take a password or a code in a plain field, which then only its name gives away."""
        named = (name for name in self._values if re.search(r"(?i)pass|pwd|secret", name))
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
        action = setting_of(form, button, "action")
        url = page.url if action in ("", "#") else web_url(action, page.base_url, page.encoding)
        if url is None or setting_of(form, button, "method").lower() != "post":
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
        encoding = encoding_of(form, page)
        entries = entries_of(self._controls, button, added | dict(self._values), encoding)
        content_type, body = encoded(entries, setting_of(form, button, "enctype"), encoding)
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
            return is_named, at >= password, _says_log_in(node), not is_disabled(node), node.tag != "a"

        best = max((at for at, node in enumerate(nodes) if _sends(node)), key=fit, default=None)
        if best is None:
            return None, {}
        target = _postback_target(nodes[best])
        return (None, {"__EVENTTARGET": target}) if target else (nodes[best], {})


def _sends(node: Node) -> bool:
    return type_of(node) in ("submit", "image") or bool(_postback_target(node))


def _postback_target(node: Node) -> str:
    """ASP.NET's links send the form by a script, which names the link in a hidden field."""
    is_submit = node.get("type", "").lower() in ("submit", "image")
    found = None if is_submit else _POSTBACK.search(node.get("href") or node.get("onclick", ""))
    return found[1] if found else ""


def _says_log_in(node: Node) -> bool:
    """Not "Log in with ...", which leads to another site."""
    label = f"{node.get('value', '')} {node.get('alt', '')} {text_of(node)}".lower()
    return bool(wording("login").search(label)) and not re.search(r" (with|mit|avec|con) ", label)


def _origin_text(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
