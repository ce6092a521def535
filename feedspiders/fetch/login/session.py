"""What a login leaves for the next crawl, in a file that only its owner can read."""

import os
from hashlib import pbkdf2_hmac
from pathlib import Path

import msgspec
from filelock import lock_descriptor

from feedspiders.errors import StoreError
from feedspiders.fetch.cookies import PlainCookie
from feedspiders.fetch.secrets import Secrets
from feedspiders.files import make_folder, replace_file
from feedspiders.site import Site

_FIRST_WAIT, _LONGEST_WAIT = 15 * 60, 7 * 86400


class Session(msgspec.Struct, omit_defaults=True):
    # See `credentials_digest`. With other credentials, nothing here holds any longer.
    credentials: str
    cookies: tuple[PlainCookie, ...] = ()
    # The names of the cookies that the login set. Without any of them, there is no session.
    login_cookies: tuple[str, ...] = ()
    # The names of the form's fields that hold a password, and of the one that holds the user's name.
    password_fields: tuple[str, ...] = ()
    user_field: str = ""
    # What the site shows to a visitor who is logged in: a way to log out, and still a link to the login page.
    shows_logout: bool = False
    shows_login_link: bool = False
    # The list's address redirects even for a visitor who is logged in.
    leads_elsewhere: bool = False
    # How many logins in a row have not worked, when the last one was sent, and what came of it.
    failures: int = 0
    last_try: float = 0
    cause: str = ""
    # The last failure may not have been the password's fault, so it does not hold up a login that the list needs.
    is_excused: bool = False

    def wait_left(self, now: float) -> float:
        """The seconds until the next login may be tried. Each failure makes the wait four times as long."""
        if not self.failures or now < self.last_try:  # A clock that was once ahead must not block logins.
            return 0
        wait = min(_FIRST_WAIT << 2 * (self.failures - 1), _LONGEST_WAIT)
        return max(self.last_try + wait - now, 0)


def credentials_digest(site: Site, secrets: Secrets) -> str:
    """Changes when the user corrects the login. It is salted and slow, since a password goes into it."""
    values = (site.login and site.login.url, secrets.login_fields, secrets.cookies, secrets.headers)
    return pbkdf2_hmac("sha256", ascii(values).encode(), site.name.encode(), 5_000).hex()


def read_session(path: Path | None, credentials: str) -> Session:
    """A file that is missing, damaged or made with other credentials gives a new session."""
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=Session) if path else None
    except (OSError, msgspec.DecodeError):
        stored = None
    return stored if stored and stored.credentials == credentials else Session(credentials)


def write_session(path: Path, data: bytes) -> None:
    """A preview may save while a crawl does, so the folder is locked for the write."""
    try:
        make_folder(path.parent)
        folder = os.open(path.parent, os.O_RDONLY)
    except OSError as error:
        raise StoreError(f"cannot open {path.parent}: {error.strerror}; check its permissions") from None
    try:
        lock_descriptor(folder)
        replace_file(str(path), data, mode=0o600)
    finally:
        os.close(folder)
