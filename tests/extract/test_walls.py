import pytest

from feedspiders.extract.page import Page
from feedspiders.extract.walls import wall_on

LOGIN_FORM = '<form><input name="user"><input type="password" name="pass"><button>Go</button></form>'
BANNER = '<div class="cookie-banner"><p>We use cookies.</p><button>Accept all</button></div>'
LIST = '<ul><li><a href="/1">Tides</a></li><li><a href="/2">Ferries</a></li></ul>'
STORY = "<h1>The quay</h1><p>" + "The stones were laid again by hand. " * 12 + "</p>"


def wall(body, title="Harbour", url="https://example.org/news"):
    return wall_on(Page(url, f"<html><head><title>{title}</title></head><body>{body}</body></html>"))


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("login", LOGIN_FORM),
        ("login", f'<nav>{LIST}</nav><h1>Anmelden</h1>{LOGIN_FORM}<a href="/new">Passwort vergessen?</a>'),
        ("login", '<h1>Sign in</h1><form><input type="email"><button>Next</button></form>'),
        ("login", "<p>You must be logged in to see this page.</p>"),
        ("browser check", "<h1>Checking your browser</h1>"),
        ("browser check", "<script>window._cf_chl_opt = {}</script>"),
        ("browser check", "<p>Bitte bestätigen Sie, dass Sie ein Mensch sind.</p>"),
        ("browser check", "<h1>Access denied</h1><table><tr><td>Your IP</td></tr><tr><td>Block ID</td></tr></table>"),
        ("maintenance", "<h1>502 Bad Gateway</h1>"),
        ("browser check", '<meta http-equiv="refresh" content="5"><p>Please wait while we look at your request.</p>'),
        ("maintenance", '<h1>Maintenance</h1><ul><li><a href="/f">Facebook</a></li><li><a href="/x">X</a></li></ul>'),
        ("consent", BANNER),
        (
            "consent",
            f"<h1>Before you continue</h1><p>{'We and our partners use data. ' * 60}</p><button>I agree</button>",
        ),
        ("consent", "<p>Ce site utilise des cookies.</p><button>Tout accepter</button>"),
        ("maintenance", "<h1>Down for maintenance</h1><p>Please try later.</p>"),
        ("maintenance", "<p>Our website is currently undergoing scheduled maintenance.</p>"),
        ("maintenance", "<p>Back soon</p>"),
        ("maintenance", "<p>There has been a critical error on this website.</p>"),
        ("maintenance", "<h1>Sorry</h1><p>We are upgrading our systems.</p>"),
        ("browser check", "<h1>You are now in line</h1><p>Thank you for waiting.</p>"),
        ("login", '<h1>Sign in</h1><a href="/sso">Continue with your organisation</a>'),
        ("login", '<form method="post"><input type="hidden" name="SAMLRequest"></form>'),
        ("consent", '<h1>Your privacy</h1><p>We and our 90 partners store data.</p><a href="?ok">Accept all</a>'),
        ("maintenance", "<p>ただいまメンテナンス中です。</p>"),
    ],
)
def test_a_wall_is_known_by_its_kind(kind, body):
    assert wall(body).kind == kind


@pytest.mark.parametrize(
    "body",
    [
        f"<header><h1>Harbour</h1>{LOGIN_FORM}</header>{LIST}",
        f"<div>{LOGIN_FORM}</div>{LIST}",
        f"<div>{LOGIN_FORM}</div>{STORY}",
        f"<div><h2>Log in</h2>{LOGIN_FORM}</div>{LIST * 2}",
        "<p>We are carrying out maintenance on the lock.</p>",
        BANNER + LIST,
        f"<h1>Consent</h1>{STORY}{BANNER}",
        BANNER + "<p>The office closes at six on all weekdays.</p>",
        BANNER + '<div id="app"></div><script src="/app.js"></script>',
        "<h1>Scheduled maintenance</h1><ul><li>Monday: the lock</li><li>Friday: the crane</li></ul>",
        "<h1>Service status</h1><p>The portal is under maintenance.</p>",
        "<h1>Maintenance of the quay</h1><p>Work starts on Monday.</p>",
        "<p>The bridge is closed for maintenance.</p>",
        "<p>The library catalogue will be back online on Monday.</p>",
        STORY + '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>',
        '<h1>Write to us</h1><form><input name="a"><input type="email">Confirm that you are not a robot</form>',
        "",
    ],
)
def test_a_page_with_something_of_its_own_is_no_wall(body):
    assert wall(body) is None


@pytest.mark.parametrize(
    ("top", "kind"),
    [
        ("<h1>We are down for maintenance</h1>", "maintenance"),
        ("<h1>Back soon</h1><p>The site is undergoing maintenance.</p>", "maintenance"),
        ("<h1>town.example</h1><p>This domain may be for sale.</p>", "parked"),
        ("<h1>Notices</h1><p>The site is undergoing maintenance on Friday.</p>", None),
    ],
)
def test_a_notice_may_come_with_links(top, kind):
    found = wall(top + "".join(f'<li><a href="/{n}">Something else to read, part {n}</a></li>' for n in range(6)))
    assert (found and found.kind) == kind


def test_a_notice_in_plain_text_is_a_wall():
    assert wall_on(Page("https://example.org/", "Service Unavailable")).kind == "maintenance"


def test_json_that_quotes_a_wall_is_none():
    assert wall_on(Page("https://example.org/", '{"html": "<h1>Checking your browser</h1>"}')) is None


def test_a_login_wall_points_to_the_key():
    assert '"login" key' in str(wall(LOGIN_FORM).phrase)
