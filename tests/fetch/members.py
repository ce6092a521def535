"""A members' area behind a login form, for the tests of `login`."""

from secrets import token_hex
from urllib.parse import parse_qsl

from feedspiders.site.values import cookie_pairs
from tests.support.pages import html, stories

USER, PASSWORD = "marina", "tide & time=7é"
INPUTS = '<input name="who"><input type="password" name="word">'


class Members:
    """/news and the pages added with `guard` need the session that /login gives."""

    def __init__(self, web):
        self.web, self.session, self.password = web, token_hex(12), PASSWORD
        self.news = stories("A")
        self.form = f'<form method="post">{{token}}{INPUTS}<button>Enter</button></form>'
        # What a visitor without a session gets for a guarded page.
        self.refusal = (302, {"Location": "/login"}, "")
        self.url = self.guard("/news", lambda: self.news)
        self.login = {"url": web.serve_by("/login", self._login), "fields": {"who": USER, "word": PASSWORD}}

    def guard(self, path, content):
        return self.web.serve_by(path, lambda call: (200, {}, content()) if self._is_member(call) else self.refusal)

    def end_session(self):
        self.session = token_hex(12)

    @property
    def logins(self):
        return [call for call in self.web.calls_to("/login") if call.method == "POST"]

    def _is_member(self, call):
        return _cookies(call).get("member") == self.session

    def _login(self, call):
        sent = dict(parse_qsl(call.body.decode()))
        expected = {"who": USER, "word": self.password, "once": _cookies(call).get("once")}
        if expected.items() <= sent.items():
            return 303, {"Location": "/news", "Set-Cookie": f"member={self.session}; HttpOnly"}, ""
        once = token_hex(4)
        form = self.form.format(token=f'<input type="hidden" name="once" value="{once}">')
        return 200, {"Set-Cookie": f"once={once}"}, html(f'<form action="/find"><input name="q"></form>{form}')


def _cookies(call):
    return dict(cookie_pairs(call.headers.get("cookie", "")))
