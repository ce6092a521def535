"""Finding a page's login form, and filling it in."""

import re
from collections.abc import Collection, Mapping
from urllib.parse import parse_qsl, urlencode, urlsplit

from form2request import form2request  # type: ignore[import-untyped]
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, resolve_encoding

from feedspiders.errors import CrawlError, did_you_mean
from feedspiders.extract.page import Page
from feedspiders.extract.wall_signs import LOGIN_WORDS
from feedspiders.fetch.addresses import Origin, is_same_server, origin_of
from feedspiders.fetch.secrets import FORM_TYPE
from feedspiders.fetch.sender import Call
from feedspiders.markup.links import web_url
from feedspiders.markup.text import Node, text_of

_POSTBACK = re.compile(r"""(?:__doPostBack|WebForm_PostBackOptions)\(["']([^"']+)""")


class LoginError(CrawlError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"login failed: {cause}")


class LoginForm:
    """A form on `page`, with the values to put into it."""

    def __init__(self, page: Page, form: Node, values: Mapping[str, str]) -> None:
        self._page, self._form, self._values = page, form, values
        controls = form.xpath(".//input[@name] | .//select[@name] | .//textarea[@name] | .//button[@name]")
        self._types: dict[str, str] = {node.get("name"): node.get("type", "text").lower() for node in controls}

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
            raise LoginError(
                f'the form on {page.url} has no field "{unknown[0]}"{did_you_mean(unknown[0], names)};'
                f" its fields are {', '.join(names)[:200]}"
            )
        form.getroottree().docinfo.URL = page.base_url
        form.set("action", form.get("action") or page.url)
        button, pressed = self._button()
        try:
            request = form2request(form, pressed | dict(self._values), click=button, enctype=FORM_TYPE)
        except (ValueError, NotImplementedError):
            request = None
        if request is None or request.method != "POST" or not (url := web_url(request.url, page.url)):
            raise LoginError(
                f"the form on {page.url} is not sent by POST, so a script probably sends it;"
                ' set "cookies" to those of a browser that is logged in'
            )
        if not is_same_server(origin_of(url), allowed):
            raise LoginError(
                f"the form on {page.url} posts to {_origin_text(url)}, which is the origin of neither login.url nor"
                " url, so nothing was sent; if that site is to get the password, set login.url to its form"
            )
        pairs = parse_qsl(request.body.decode(), keep_blank_values=True)
        body = urlencode(pairs, encoding=self._encoding, errors="xmlcharrefreplace")
        # Sites check these two against forged requests.
        headers = {"Content-Type": FORM_TYPE, "Referer": page.url, "Origin": _origin_text(page.url)}
        return Call(url, "POST", body.encode(), headers, may_retry=False)

    @property
    def _passwords(self) -> list[str]:
        return [name for name, kind in self._types.items() if kind == "password"]

    @property
    def _unknown(self) -> list[str]:
        return [name for name in self._values if name not in self._types]

    @property
    def _encoding(self) -> str:
        """A browser sends a form in the encoding that the form or its page declares."""
        declared = (
            resolve_encoding(self._form.get("accept-charset", "").strip() or "none")
            or http_content_type_encoding(self._page.headers.get("content-type"))
            or html_body_declared_encoding(self._page.text)
        )
        return declared if declared and not declared.startswith("utf") else "utf-8"

    def _fit(self) -> tuple[int, bool, bool, int]:
        says_log_in = any(map(_says_log_in, filter(_sends, self._form.iter("button", "input", "a"))))
        return -len(self._unknown), len(self._passwords) == 1, says_log_in, -len(self._types)

    def _button(self) -> tuple[Node | bool, dict[str, str]]:
        """The button to press, and the values that this adds. ASP.NET puts the whole page into one form."""
        nodes = list(self._form.iter("button", "input", "a"))
        password = next((at for at, node in enumerate(nodes) if node.get("name") in self.password_fields), 0)

        def fit(at: int) -> tuple[bool, bool, bool, bool]:
            node, name = nodes[at], nodes[at].get("name")
            is_named = name in self._values and self._values[name] == node.get("value")
            return is_named, at >= password, _says_log_in(node), node.tag != "a"

        best = max((at for at, node in enumerate(nodes) if _sends(node)), key=fit, default=None)
        if best is None:
            return False, {}
        button = nodes[best]
        if target := _postback_target(button):
            return False, {"__EVENTTARGET": target}
        if button.get("type", "").lower() == "image" and (name := button.get("name")):
            return button, {f"{name}.x": "0", f"{name}.y": "0"}
        return button, {}


def _sends(node: Node) -> bool:
    kind = node.get("type", "submit" if node.tag == "button" else "").lower()
    return kind in ("submit", "image") or bool(_postback_target(node))


def _postback_target(node: Node) -> str:
    """ASP.NET's links send the form by a script, which names the link in a hidden field."""
    is_submit = node.get("type", "").lower() in ("submit", "image")
    found = None if is_submit else _POSTBACK.search(node.get("href") or node.get("onclick", ""))
    return found[1] if found else ""


def _says_log_in(node: Node) -> bool:
    """Not "Log in with ...", which leads to another site."""
    label = f"{node.get('value', '')} {node.get('alt', '')} {text_of(node)}".lower()
    return bool(re.search(LOGIN_WORDS, label)) and not re.search(r" (with|mit|avec|con) ", label)


def _origin_text(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
