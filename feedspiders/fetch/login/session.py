"""What a login leaves for the next crawl, in a file for each site that only its owner can read.

Sites that use one account read each other's files when they need a login, so they share its session and its wait.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from hashlib import pbkdf2_hmac
from pathlib import Path

import msgspec
from filelock import lock_descriptor

from feedspiders.errors import StoreError
from feedspiders.fetch.addresses import origin_of
from feedspiders.fetch.cookies import PlainCookie
from feedspiders.fetch.secrets import Secrets
from feedspiders.files import make_folder, names_in, open_or_create, replace_file
from feedspiders.markup.text import digest
from feedspiders.site import Site

_FIRST_WAIT, _LONGEST_WAIT = 15 * 60, 7 * 86400
_LOCK_POLL = 0.05


class StrangersView(msgspec.Struct, omit_defaults=True):
    """How a list differs between a member, who is logged in, and a stranger, who is not."""

    made: float
    # The stranger gets an error, a login form or another plain sign.
    is_refused: bool = False
    # Otherwise: checksums of texts that only the member saw, and that have been there at every crawl since.
    members_texts: frozenset[int] = frozenset()


class Session(msgspec.Struct, omit_defaults=True):
    # See `credentials_digest`. With other credentials, nothing here holds any longer.
    credentials: str
    # See `account_digest`.
    account: str = ""
    cookies: tuple[PlainCookie, ...] = ()
    # The names of the cookies that the login set. Without any of them, there is no session.
    login_cookies: tuple[str, ...] = ()
    # The names of the form's fields that hold a password, and of the one that holds the user's name.
    password_fields: tuple[str, ...] = ()
    user_field: str = ""
    # A script builds the form, so a login page without one says nothing.
    has_scripted_form: bool = False
    # What the site shows to a visitor who is logged in: a way to log out, and still a link to the login page.
    shows_logout: bool = False
    shows_login_link: bool = False
    # The list's address redirects even for a visitor who is logged in.
    leads_elsewhere: bool = False
    # By a digest of the list's address as it is written.
    comparisons: dict[str, StrangersView] = {}
    # How many logins in a row have not worked, when the last one was sent, and what came of it.
    failures: int = 0
    last_try: float = 0
    cause: str = ""
    # The last failure may not have been the password's fault, so it does not hold up a login that the list needs.
    is_excused: bool = False
    # The form was accepted, and only this site's list was then refused. That does not hold up the account's others.
    is_refused_alone: bool = False

    def wait_left(self, now: float) -> float:
        """The seconds until the next login may be tried. Each failure makes the wait four times as long."""
        if not self.failures or now < self.last_try:  # A clock that was once ahead must not block logins.
            return 0
        wait = min(_FIRST_WAIT << 2 * (self.failures - 1), _LONGEST_WAIT)
        return max(self.last_try + wait - now, 0)


def credentials_digest(site: Site, secrets: Secrets) -> str:
    """Changes when the user corrects the login."""
    return _slow_digest(
        (site.login and site.login.url, secrets.login_fields, secrets.cookies, secrets.headers), site.name
    )


def account_digest(login_url: str, secrets: Secrets) -> str:
    """The same for all sites that send the same values to one login page, wherever it leads afterwards."""
    return _slow_digest(sorted(secrets.login_fields.items()), login_url.partition("?")[0].rstrip("/"))


def _slow_digest(values: object, salt: str) -> str:
    """It is slow so that the password in it cannot be guessed from the file."""
    return pbkdf2_hmac("sha256", ascii(values).encode(), salt.encode(), 5_000).hex()


def read_session(path: Path | None) -> Session | None:
    """None for a file that is missing or damaged."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Session) if path else None
    except (OSError, msgspec.DecodeError):
        return None


def sessions_beside(path: Path | None, account: str) -> list[Session]:
    """The sessions of the account's other sites, the latest login first. Ties go to the file that was saved last."""
    found: list[tuple[float, float, Session]] = []
    for other in [path.with_name(name) for name in names_in(path.parent)] if path else ():
        if (
            other != path
            and other.suffix == ".json"
            and (session := read_session(other))
            and session.account == account
        ):
            with suppress(OSError):
                found.append((session.last_try, other.stat().st_mtime, session))
    return [session for *_, session in sorted(found, key=lambda one: one[:2], reverse=True)]


def write_session(path: Path, data: bytes) -> None:
    """A preview may save while a crawl does, so the folder is locked for the write."""
    with _opened(path.parent) as folder:
        lock_descriptor(folder)
        replace_file(str(path), data, mode=0o600)


@asynccontextmanager
async def turn_to_log_in(path: Path | None, login_url: str) -> AsyncIterator[None]:
    """One login at a time goes to a server, from all sites and processes, so that each sees how the last one went."""
    if path is None:
        yield
        return
    with _opened(path.with_name(f".{digest(origin_of(login_url))}.lock"), is_folder=False) as lock:
        while not lock_descriptor(lock, blocking=False):
            await asyncio.sleep(_LOCK_POLL)
        yield


@contextmanager
def _opened(path: Path, is_folder: bool = True) -> Iterator[int]:
    try:
        make_folder(path if is_folder else path.parent)
        descriptor = os.open(path, os.O_RDONLY) if is_folder else open_or_create(str(path))
    except OSError as error:
        raise StoreError(f"cannot open {path}: {error.strerror}; check its permissions") from None
    try:
        yield descriptor
    finally:
        os.close(descriptor)
