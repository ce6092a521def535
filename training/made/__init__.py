"""Pages that were written for training. Real pages are large and few, so these show the small and the rare ones.

They count in no figure. The tests read many of them too, to keep a refit from losing a kind of list.
"""

import random
from collections.abc import Iterator, Sequence

from training.labels import Kind, Label, LabelledPage
from training.made import boxes, rare
from training.made.classic import DATED, UNDATED
from training.made.modern import MODERN
from training.made.parts import PLACES, TITLES, each, framed, text

_PATHS = ("/", "/news", "/p", "/about/notices.html", "/town/latest/", "/whats-on")
_LINKS = ("/news/{n}", "/p/{slug}", "/read?id={n}", "#!/app/{n}", "/doc/{n}?lang=en", "https://paper{n}.example/{slug}")
_HEADINGS = (
    "",
    "",
    "<h2>Latest</h2>",
    "<h2>Recommendations</h2>",
    "<h2>Work-related notices</h2>",
    "<h2>Popular science</h2>",
)


def made_pages() -> Iterator[LabelledPage]:
    chance = random.Random(1)
    for name, content in (DATED | UNDATED | MODERN).items():
        yield _page(name, "/news", framed(content), _labels("{href}", 8))
    for name, content in boxes.NO_LISTS.items():
        yield _page(name, "/news", framed(content))
        yield _page(f"{name}, unframed", chance.choice(_PATHS), content)
    for name, (path, content) in boxes.BOXES.items():
        html = f"<h1>Harbour</h1>{content}"
        yield _page(name, path, html)
        yield _page(f"{name}, framed", path, framed(html))
        yield _page(f"{name}, with more text", path, f"<main>{html}{text(1)}</main>")
    for name, (path, content, link, count) in boxes.OWN_LISTS.items():
        yield _page(name, path, f"<h1>Harbour</h1>{content}", _labels(link, count))
    yield from _short_lists(chance)
    yield from _numbered_titles(chance)
    yield from _twins(chance)
    yield from _meetings(chance)
    yield from _facts(chance)
    yield from _career_pages(chance)
    yield from _without_links(chance)
    yield from _under_headings(random.Random(2))
    yield from _long_beside_short()
    for name, template in rare.POSTS.items():
        for count, path in ((2, "/t/7"), (3, "/p"), (5, "/threads/firmware.7/"), (8, "/view?t=7")):
            html = _dressed(chance, rare.posts(template, count), 0)
            yield _page(f"{count} posts: {name}", path, html, phrases=TITLES[:count])


def _short_lists(chance: random.Random) -> Iterator[LabelledPage]:
    for name, (around, item) in rare.LINKED.items():
        for count in (2, 3, 5, 8):
            link = chance.choice(_LINKS)
            content = around % each(item.replace("{href}", link), range(count))
            html = _dressed(chance, chance.choice(_HEADINGS) + content, chance.randrange(count // 2))
            yield _page(f"{count} of {name}", chance.choice(_PATHS), html, _labels(link, count))
        content = around % each(item, range(chance.randrange(2, 6)))
        heading = chance.choice(("<h2>See also</h2>", "<h2>Related</h2>", "<h2>More</h2>"))
        yield _page(f"a text above {name}", "/town/the-harbour", _dressed(chance, heading + content, 9))
    for count in (2, 3, 4, 6):
        for names in ("ABCDEF", ("One", "Two", "Three", "Four", "Five", "Six"), [f"Post {n}" for n in range(6)]):
            labels = [{"title": name, "href": "/p/" + name.lower().replace(" ", "-")} for name in names[:count]]
            rows = "".join('<li class="post"><a href="{href}">{title}</a></li>'.format(**one) for one in labels)
            yield _page(
                f"{count} like {names[0]}", chance.choice(_PATHS), _dressed(chance, f"<ul>{rows}</ul>", 0), labels
            )


def _numbered_titles(chance: random.Random) -> Iterator[LabelledPage]:
    """Titles that differ only in a number, beside a text that differs more."""
    links = ('<a href="{href}">%s</a>', '<h3><a href="{href}">%s</a></h3>', '<a href="{href}"><b>%s</b></a>')
    for title in ("Issue {day}", "Weekly notes, part {n}", "Editor 4.{day}.0"):
        for link in links:
            rest = chance.choice(("<p>{title}</p>", "<div>{title}, at {place}.</div>", " <span>{place}</span>"))
            html = _dressed(chance, f"<ul>{each(f'<li>{link % title}{rest}</li>', range(5))}</ul>", 0)
            labels = [{"title": each(title, [n]), "href": each("{href}", [n])} for n in range(5)]
            yield _page(f"{title} as {link}", chance.choice(_PATHS), html, labels)


def _twins(chance: random.Random) -> Iterator[LabelledPage]:
    """Two lists that are alike. Either may be meant, so each page is there twice."""
    for name, (around, item) in list(rare.LINKED.items())[1:5]:
        links = ("/notices/{n}", "/events/{n}")
        first, second = (around % each(item.replace("{href}", link), range(6)) for link in links)
        html = _dressed(chance, f"<div>{first}</div><section>{second}</section>", 0)
        yield from (_page(f"twins of {name}: {link}", "/", html, _labels(link, 6)) for link in links)


def _under_headings(chance: random.Random) -> Iterator[LabelledPage]:
    """Two short lists, each under its heading, of which the longer is meant."""
    for name, (around, item) in list(rare.LINKED.items())[:3]:
        first = around % each(item.replace("{href}", "/{slug}"), range(5))
        second = around % each(item.replace("{href}", "/events/{n}"), range(5, 8))
        html = f"<h2>Notices</h2><div>{first}</div><h2>Events</h2><section>{second}</section>"
        yield _page(f"{name} under headings", chance.choice(_PATHS), html, _labels("/{slug}", 5))


def _long_beside_short() -> Iterator[LabelledPage]:
    """A long list is meant rather than three cards beside it, though each of those has more to it."""
    cards = f"<section>{each(rare.LINKED['articles'][1].replace('{href}', '/about/{n}'), range(3))}</section>"
    labels = [{"title": f"{title}, part {n}", "href": f"/notices/{n}"} for n, title in enumerate(TITLES * 3)]
    for name in ("tiles", "named rows", "bare links"):
        around, item = rare.LINKED[name]
        rows = f"<div>{around % ''.join(item.format(**label) for label in labels)}</div>"
        for order, html in (("above", rows + cards), ("below", cards + rows)):
            yield _page(f"many {name} {order} three cards", "/", f"<main><h1>Harbour</h1>{html}</main>", labels)


def _meetings(chance: random.Random) -> Iterator[LabelledPage]:
    """The name of a committee is a better title than a date or "Agenda", though it is the same in every row."""
    cells = ("<td>{day} March 2026</td>", "<td>%s</td>", '<td><a href="{href}">Agenda</a></td>')
    for name, order in (("Harbour board", (0, 1, 2)), ("Planning committee", (1, 0, 2)), ("Trustees", (0, 1, 2))):
        for count in (3, 8):
            row = "<tr>" + "".join(cells[at] for at in order) % name + "</tr>"
            joined = [each(f"{name} {{day}} March 2026", [n]) for n in range(count)]
            labels = [
                one | {"title": name, "alt_title": both}
                for one, both in zip(_labels("{href}", count), joined, strict=True)
            ]
            html = _dressed(chance, f"<table>{each(row, range(count))}</table>", 0)
            yield _page(f"{count} meetings of {name}", chance.choice(_PATHS), html, labels)


def _facts(chance: random.Random) -> Iterator[LabelledPage]:
    for name, content in boxes.FACTS.items():
        for path in ("/", "/visit", "/town/info.html"):
            yield _page(f"{name} at {path}", path, _dressed(chance, content, chance.randrange(2)))
    rows = "".join(f"<tr><td>{job}</td><td>{place}</td></tr>" for job, place in zip(rare.JOBS, PLACES, strict=False))
    for path in ("/jobs", "/careers", "/about/vacancies"):
        labels = [{"title": job} for job in rare.JOBS]
        yield _page(f"short jobs at {path}", path, _dressed(chance, f"<table>{rows}</table>", 0), labels)


def _career_pages(chance: random.Random) -> Iterator[LabelledPage]:
    for name, (around, item) in list(rare.LINKED.items())[:7]:
        for count in (1, 1, 2, 5):
            path = chance.choice(("/jobs", "/careers", "/about/vacancies"))
            link = chance.choice((path + "/{n}", path + "/{slug}", "https://jobs.example/harbour/{n}"))
            content = chance.choice(("", "<h2>Open positions</h2>")) + around % each(
                item.replace("{href}", link), range(count)
            )
            html = _dressed(chance, content + rare.PERKS * chance.randrange(2), chance.choice((0, 0, 2, 6)))
            yield _page(f"{count} jobs as {name}, {len(html)}", path, html, _labels(link, count))
    for intro in (0, 2, 6):
        none = "<p>There are no open positions at the moment.</p>"
        yield _page(f"no jobs after {intro}", "/jobs", _dressed(chance, none + rare.PERKS, intro))
        more = '<p><a href="/jobs/benefits">Benefits</a></p>'
        yield _page(f"no jobs but a link after {intro}", "/jobs", _dressed(chance, none + more, intro))


def _without_links(chance: random.Random) -> Iterator[LabelledPage]:
    kinds = {name: (*markup, "{title}") for name, markup in rare.UNLINKED.items()}
    kinds |= {name: ("%s", *markup) for name, markup in rare.HEADED.items()}
    for name, (around, item, title) in kinds.items():
        for count in (3, 5, 8):
            html = _dressed(chance, around % each(item, range(count)), chance.randrange(count // 2))
            labels = [{"title": each(title, [n])} for n in range(count)]
            yield _page(f"{count} unlinked: {name}", chance.choice(_PATHS), html, labels)
        if name in rare.UNLINKED and "date" not in name:
            html = _dressed(chance, around % each(item, range(4)) + text(3), 6)
            yield _page(f"a text around {name}", chance.choice(_PATHS), html)


def _dressed(chance: random.Random, content: str, paragraphs: int) -> str:
    """In one of several frames, after an introduction of so many paragraphs."""
    content = text(paragraphs) + content
    titled = f"<h1>Harbour</h1>{content}"
    return chance.choice((f"<body>{content}</body>", f"<main>{titled}</main>", framed(titled)))


def _labels(link: str, count: int) -> list[Label]:
    return [{"title": TITLES[n], "href": each(link, [n])} for n in range(count)]


def _page(name: str, path: str, html: str, items: Sequence[Label] = (), phrases: Sequence[str] = ()) -> LabelledPage:
    kind: Kind = "list" if items else "thread" if phrases else "none"
    return LabelledPage(name, f"https://example.org{path}", html, kind, items, phrases=phrases, is_made=True)
