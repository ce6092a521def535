"""The same eight stories, in the shapes of front pages, job boards and sites made with today's tools."""

from training.made.parts import PROSE, each

CARD = '<li class="card"><h3><a href="{href}">{title}</a></h3><p>More on story {n}.</p></li>'
TILE = (
    '<div class="group relative flex flex-col rounded-lg bg-secondary md:w-1/3"><div class="aspect-video">'
    '<img src="/{n}.jpg" alt=""></div><div class="p-4"><span class="text-xs uppercase">Local</span>'
    '<p class="text-lg font-bold"><a href="{href}"><span class="absolute inset-0"></span>{title}</a></p>'
    '<p class="text-sm">Story {n}. ' + PROSE + "</p></div></div>"
)
JOB = '<div class="opening"><a href="{href}">{title}</a><br><span>Bergen</span></div>'
PARTS = {"Engineering": range(4), "Operations": range(4, 7), "Sales": range(7, 8)}
OLD = "".join(
    f'<li class="card"><h3><a href="/news/9{n}">An older story that many read, part {n}</a></h3></li>' for n in range(4)
)
SHARE = (
    '<a href="https://twitter.com/intent/tweet?url=https://example.org{href}">Tweet</a>'
    '<a href="https://www.facebook.com/sharer/sharer.php?u=https://example.org{href}">Share</a>'
    '<a href="/author/writer-{n}">Writer {n}</a><a href="/tag/t{n}">Topic {n}</a>'
)


def sections(template: str, item: str) -> str:
    return "".join(template.format(name=name, items=each(item, part)) for name, part in PARTS.items())


def grid(numbers: range = range(8)) -> str:
    return f'<ul class="grid">{each(CARD, numbers)}</ul>'


MODERN = {
    "a lead story": each('<section class="hero"><a href="{href}"><img src="/a.jpg"><h1>{title}</h1></a></section>', [0])
    + grid(range(1, 8)),
    "a lead story with a tag link ahead of its title": each(
        '<div class="lead"><a href="/tag/x">Harbour</a><h2>{title}</h2><p>'
        + PROSE
        + '</p><a href="{href}">Read on</a></div>',
        [0],
    )
    + grid(range(1, 8)),
    "a lead story under a section heading": each(
        '<section><h2>Featured article of the week</h2><div class="big"><a href="{href}"><img src="/a.jpg"></a>'
        '<h3><a href="{href}">{title}</a></h3></div></section>',
        [0],
    )
    + grid(range(1, 8)),
    "a lead story in utility classes": each(
        '<div class="mb-8 lg:flex"><a href="{href}"><img src="/a.jpg"></a><div class="p-8">'
        '<a class="text-3xl" href="{href}">{title}</a><p>' + PROSE + "</p></div></div>",
        [0],
    )
    + f'<div class="grid gap-4">{each(TILE, range(1, 8))}</div>',
    "three sizes of card": each('<div class="top"><a href="{href}"><h2>{title}</h2></a></div>', [0])
    + '<div class="pair">'
    + each('<div class="half"><img src="/{n}.jpg"><h4><a href="{href}">{title}</a></h4></div>', [1, 2])
    + "</div>"
    + grid(range(3, 8)),
    "a carousel above the grid": '<div class="swiper"><div class="swiper-wrapper">'
    + each('<div class="swiper-slide"><a href="{href}"><img src="/{n}.jpg"><h2>{title}</h2></a></div>', range(3))
    + '</div><div class="swiper-pagination"></div></div>'
    + grid(range(3, 8)),
    "a most-read box of the same cards": grid() + f"<section><h2>Most read</h2><ul>{OLD}</ul></section>",
    "a most-read box ahead of the list": f"<div><h2>Trending now</h2><ul>{OLD}</ul></div><div>{grid()}</div>",
    "the same cards after the pager": grid()
    + f'<div class="pagination"><a href="?page=2">2</a></div><section><ul>{OLD}</ul></section>',
    "the same cards in a sidebar": f"<main>{grid()}</main><div><ul>{OLD}</ul></div>",
    "a mega menu with teasers": f'<header><div class="panel"><ul>{OLD}</ul></div></header>{grid()}',
    "utility classes and a stretched link": f'<div class="grid gap-4 text-secondary">{each(TILE)}</div>',
    "hashed classes and deep wrappers": each(
        '<div class="css-1a2b3c"><div><div class="sc-9f8e7d-0 kXaGRR"><a class="css-9z8y7x" href="{href}"><div>'
        '<div><img src="/{n}.jpg"></div><div><span>Local</span><div class="css-4d5e6f">{title}</div>'
        "<span>{n} min read</span></div></div></a></div></div></div>"
    ),
    "a title for narrow and for wide screens": each(
        '<div class="row"><div class="md:hidden"><h3><a href="{href}">{title}</a></h3></div>'
        '<div class="hidden md:block"><h3><a href="{href}">{title}</a></h3><p>More on story {n}.</p></div></div>'
    ),
    "an overlay link with words for screen readers": each(
        '<div class="tile"><a href="{href}"><span class="sr-only">Read more about {title}</span></a>'
        '<img src="/{n}.jpg"><div class="font-bold">{title}</div><div>Local</div></div>'
    ),
    "custom elements": each('<story-card><a href="{href}"><h3>{title}</h3></a><x-tag>Local</x-tag></story-card>'),
    "items under departments": sections("<section><h3>{name}</h3>{items}</section>", JOB),
    "departments with ids": sections(
        '<section id="{name}" class="{name}"><h2>{name}</h2><div>{items}</div></section>', JOB
    ),
    "departments that link to their pages": sections(
        '<section class="desk"><h2><a href="/{name}">{name}</a></h2><ul>{items}</ul></section>', CARD
    ),
    "bare links under headings": sections("<h2>{name}</h2><ul>{items}</ul>", '<li><a href="{href}">{title}</a></li>'),
    "a table for each department": sections(
        "<div><h2>{name}</h2><table><tr><th>Role</th><th>Place</th></tr>{items}</table></div>",
        '<tr><td><a href="{href}">{title}</a></td><td>Bergen</td></tr>',
    ),
    "whole-row links under departments": sections(
        '<div class="mt-8"><h2 class="text-xl">{name}</h2><div class="divide-y">{items}</div></div>',
        '<a class="flex py-4" href="{href}"><span class="font-medium">{title}</span><span>Bergen</span></a>',
    ),
    "numbers as terms": "<dl>"
    + each(
        '<dt><a href="{href}">No:2603.0{n}</a> [<a href="/pdf/{n}">pdf</a>]</dt><dd><div class="list-title">'
        '<span class="label">Title:</span> {title}</div><div><a href="/search?author={n}">Writer {n}</a></div></dd>'
    )
    + "</dl>",
    "articles that unclosed tags nest": each(
        '<div class="row"><article><header><h1><a href="{href}">{title}</a></h1></header><p>' + PROSE + "</p></article>"
    ),
    "share links ahead of the item's": each(
        '<div class="post"><h3>{title}</h3>' + SHARE + '<a href="{href}">Read more</a></div>'
    ),
    "cards with onclick": each("<div onclick=\"location.href='{href}'\"><h3>{title}</h3><p>From port {n}.</p></div>"),
    "rows with data-href and an author": "<table>"
    + each('<tr data-href="{href}"><td>{title}</td><td><a href="/author/w{n}">Writer {n}</a></td></tr>')
    + "</table>",
    "a button that opens the item": each(
        '<div class="job"><h3>{title}</h3><p>From port {n}.</p>'
        "<button onclick=\"window.open('{href}')\">Apply</button></div>"
    ),
    "a page link and a file link": each(
        '<div class="talk"><h3>{title}</h3><a href="/{n}.mp3">Download</a> <a href="{href}">Notes</a> 42:1{n}</div>'
    ),
    "one card with a list of links inside": "".join(
        each('<div class="note"><h3>{title}</h3>' + inside + '<a href="{href}">Read more</a></div>', part)
        for inside, part in (("", range(3)), (f"<ul>{OLD}</ul>", [3]), ("", range(4, 8)))
    ),
    "a promotion among the cards": '<ul class="grid">'
    + each(CARD, range(4))
    + '<li class="promo"><h3><a href="/subscribe">Subscribe to our weekly letter</a></h3></li>'
    + each(CARD, range(4, 8))
    + "</ul>",
    "a filter list that is longer": '<div class="facets"><ul>'
    + "".join(f'<li><a href="/news?topic={n}">A topic of some length, number {n}</a> (1{n})</li>' for n in range(40))
    + f"</ul></div>{grid()}",
    "questions and answers below the list": grid()
    + "".join(
        f'<div class="faq"><h3>Question {n}?</h3><p>{PROSE * 3} <a href="/help/{n}">Help</a></p></div>'
        for n in range(9)
    ),
}
