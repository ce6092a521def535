"""Pages without a list, and lists that could be taken for a box beside a text."""

from training.made.parts import PROSE, TITLES, each, text

TEASER = (
    '<div class="card"><img src="/{n}.jpg"><h3><a href="/blog/story-number-{n}">{title}</a></h3><i>{date}</i></div>'
)
JOB = '<li><h3><a href="%s/{n}">{title}</a></h3><p>Bergen, full-time</p></li>'
CARD = '<div class="card"><img src="/{n}.jpg"><h3><a href="/things/{n}">{title}</a></h3><b>%s</b></div>'
COMMENT = '<li id="c{n}"><b>Reader no. {n}</b> <a href="/p#c{n}">{date}</a><p>{title}, I hear.</p></li>'
SOURCE = '<li><a href="https://paper{n}.example/{n}">{title}</a> <i>{date}</i></li>'
CHAPTER = "<section><h2>{title}</h2>" + f"<p>{PROSE}</p>" * 5 + '<a href="/guides/{n}">More</a></section>'
ARTICLE = '<meta property="og:type" content="article">'
PRODUCT = '<script type="application/ld+json">{"@type": "Product", "name": "Bell"}</script>'


def teasers(count: int) -> str:
    return f"<div>{each(TEASER, range(count))}</div>"


# Each with its path. They follow the title of their page.
BOXES = {
    "related stories": ("/p", f"{text(3)}<h2>You may also like</h2>{teasers(8)}"),
    "stories like the one that is open": ("/blog/ferry-fares-go-up", text(5) + teasers(8)),
    "teasers on a page about the company": ("/about", f"{text(8)}<h2>From the blog</h2>{teasers(5)}"),
    "a few related things under a short text": ("/p", f"<p>Brass.</p><h2>Related</h2>{teasers(5)}"),
    "comments": ("/p", f"{text(5)}<h2>8 thoughts on the harbour</h2><ol>{each(COMMENT)}</ol>"),
    "references": ("/p", f"{text(5)}<h2>References</h2><ol>{each(SOURCE)}</ol>"),
    "undated cards in one part of a page": ("/p", f"{text(9)}<h2>Our work</h2><div>{each(CARD % '')}</div>"),
    "the chapters of an article": ("/p", ARTICLE + each(CHAPTER)),
    "other products": ("/bell", PRODUCT + text(1) + teasers(8)),
    "teasers beside a list that is loading": (
        "/",
        f"<div>Loading…</div><section><h2>Life here</h2>{teasers(3)}</section>",
    ),
}
_OPENING = '<li><a href="/careers/{n}"><h3>{title}</h3></a><span>Leith</span></li>'
_STORY_CARD = '<div><h3><a href="/blog/{n}">{title}</a></h3><p>Read how we work, in our own words.</p></div>'
_STORY = "/blog/story-number-{n}"
# With the items' links, and their number.
OWN_LISTS = {
    "a category that calls itself a product": ("/collections/bells", PRODUCT + text(1) + teasers(8), _STORY, 8),
    "a list with a second page": (
        "/p",
        f'{text(3)}<h2>Related</h2>{teasers(4)}<a href="/p?page=2">Next</a>',
        _STORY,
        4,
    ),
    "goods under a long introduction": (
        "/p",
        f"{text(16)}<h2>Our range</h2><div>{each(CARD % '$12.00')}</div>",
        "/things/{n}",
        8,
    ),
    "openings on a page about the company": (
        "/company",
        f"{text(12)}<h2>Open positions</h2><ul>{each(JOB % 'https://apply.example/x', range(4))}</ul>",
        "https://apply.example/x/{n}",
        4,
    ),
    "openings with short titles above wordy teasers": (
        "/",
        f"<ul>{each(_OPENING, range(6))}</ul><section><h2>Life here</h2>{each(_STORY_CARD, range(3))}</section>",
        "/careers/{n}",
        6,
    ),
    "a short introduction": ("/", text(2) + teasers(3), _STORY, 3),
    "a long text below the list": ("/", teasers(6) + text(12), _STORY, 6),
    "pages below this one": ("/blog/", text(9) + teasers(4), _STORY, 4),
    "a few openings under a long text": (
        "/careers",
        f"{text(6)}<ul>{each(JOB % 'https://jobs.example/x', range(4))}</ul>",
        "https://jobs.example/x/{n}",
        4,
    ),
    "a popular list that is all there is": ("/", f"<h2>Popular this week</h2>{teasers(8)}", _STORY, 8),
    "a spinner below the list": ("/", f"<h2>News</h2>{teasers(3)}<div>Loading…</div>", _STORY, 3),
}
_WEEK = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Their rows stay, and their values change. So the page is to be watched as a text.
FACTS = {
    "opening hours": "<table>"
    + "".join(f"<tr><td>{day}</td><td>8:30 to 16:00</td></tr>" for day in _WEEK)
    + "</table>",
    "fees": "<table>" + each("<tr><td>Berth {n}</td><td>€{day}.00 a night</td></tr>") + "</table>",
    "questions": each(
        '<div class="entry"><h3>Is there a ferry on day {day} to {place}?</h3><p>' + PROSE + "</p></div>"
    ),
    "plans": "".join(
        f'<div class="tier"><h3>{name}</h3><p>€{len(name)}0 a year</p></div>' for name in ("Basic", "Family", "Patron")
    ),
    "two sections": "<section><h2>Tides</h2><p>High water is at six.</p></section>"
    "<section><h2>Prices</h2><p>A berth costs nine euros.</p><p>Welcome!</p></section>",
    "two boxes": '<div class="box"><h3>How the harbour began</h3><p>' + PROSE + "</p></div>"
    '<div class="box"><h3>Find us at the old quay</h3><p>Quay Street 4, Leith</p></div>',
    "two articles": "<article><h2>Moorings for the winter</h2><p>Booking is closed.</p></article>"
    "<article><h2>Fees and how to pay</h2><p>Ask at the office.</p></article>",
    "advice": "<ul>" + each("<li>Please do not swim at pier {day}, near {place}.</li>", range(5)) + "</ul>",
}
NO_LISTS = {
    "about us": "<h1>About us</h1><p>We are a town.</p>",
    "an article": f"<article><h1>{TITLES[0]}</h1><time>2026-03-01</time>"
    + each("<h2>Part {n}</h2><p>" + PROSE + ' As told in <a href="{href}">{title}</a>, it went well.</p>')
    + "</article>",
    "an article with further reading": f"<h1>{TITLES[0]}</h1>{f'<p>{PROSE}</p>' * 12}<ul>"
    + each('<li><a href="{href}">{title}</a></li>', range(3))
    + "</ul>",
    "an article with comments": f'<h1>{TITLES[0]}</h1>{f"<p>{PROSE}</p>" * 5}<ol id="comments">'
    + each('<li><a href="/u/{n}">Reader {n}</a> <a href="#c{n}">{date}</a><p>I agree with it.</p></li>')
    + "</ol>",
    "numbered sections": each("<h2>2.{n} Scope of the terms</h2><p>" + PROSE + "</p>"),
    "a table of contents": "<ul>" + each('<li><a href="#s{n}">{title}</a></li>') + f"</ul><p>{PROSE}</p>",
    "a tag cloud": "<div>" + each('<a href="/tag/t{n}">topic{n}</a> ') + "</div>",
    "pagination": "<div>" + each('<a href="?page={n}">{n}</a> ') + "</div>",
    "a language picker": "<ul>"
    + "".join(f'<li><a href="/{name[:2].lower()}/">{name}</a></li>' for name in ("English", "Deutsch", "Français"))
    + "</ul>",
    "an unnamed menu": "<ul>"
    + "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "About", "Services", "Contact"))
    + "</ul><h1>Welcome</h1><p>We are a town.</p>",
    "a login form": '<form><input type="password"></form><p><a href="/forgot">Have you forgotten your password?</a></p>'
    '<p><a href="/join">Create a new account for free</a></p>',
    "a consent wall": f"<h1>Before you go on</h1><p>{PROSE}</p><ul>"
    '<li><a href="/privacy">Read our privacy policy</a></li><li><a href="/cookies">Manage your cookie settings</a></li>'
    "</ul><button>Accept all</button>",
    "recent posts in the footer": "<h1>Back soon</h1><footer><ul>"
    + each('<li><a href="{href}">{title}</a> {date}</li>', range(4))
    + "</ul></footer>",
    "links above the title": "<ul>"
    + each('<li><a href="/products/{n}">{title}</a> and all that goes with it</li>')
    + f"</ul><h1>Harbour</h1>{text(5)}",
    "downloads under a text": text(2)
    + "<table>"
    + each('<tr><td>2.{day}.10</td><td><a href="https://files.example/{n}.tgz">tarball</a></td></tr>')
    + "</table>",
    "nothing": "",
}
