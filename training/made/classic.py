"""The same eight stories, in the common shapes of listing pages."""

from training.made.parts import PROSE, each

DATED = {
    "cards": each(
        '<div class="card"><a href="/tag/local">Local</a><h2><a href="{href}">{title}</a></h2>'
        '<time datetime="{date}">in March</time><p>A short summary of story {n}, in a sentence.</p></div>'
    ),
    "whole-card links": each(
        '<a class="card" href="{href}"><img src="/{n}.jpg"><span>March {day}, 2026</span><h3>{title}</h3>'
        "<p>A short summary of story {n}, in a sentence that is longer than the title.</p></a>"
    ),
    "whole-card links with no heading": each(
        '<li><a href="{href}"><div><div>{day} March 2026</div><div>{title}</div><div>Local</div></div></a></li>'
    ),
    "a link around the card": each('<a href="{href}"><article><h3>{title}</h3><small>{date}</small></article></a>'),
    "an overlay link": each(
        '<div class="tile"><a class="cover" href="{href}"></a><h3>{title}</h3><span>{day}.03.2026</span></div>'
    ),
    "read-more links": each(
        '<div class="news"><h3>{title}</h3><em>{day}/03/2026</em><p>'
        + PROSE
        + '</p><a href="{href}">Read more</a></div>'
    ),
    "a bold title and a read-more link": each(
        "<div><b>{title}</b><br><i>{date}</i><p>Story {n}. " + PROSE + '</p><a href="{href}">More</a></div>'
    ),
    "a date inside the link": each('<li><a href="{href}"><span>{date}</span>{title}</a></li>'),
    "a date as loose text in the item": each('<li>{date} <a href="{href}">{title}</a></li>'),
    "a date in three boxes": each(
        '<div class="event"><div class="when"><b>{day}</b><i>Mar</i><u>2026</u></div><a href="{href}">{title}</a></div>'
    ),
    "a byline": each(
        '<article><h2><a href="{href}">{title}</a></h2><p class="meta">By <a href="/author/{n}">Writer {n}</a> on '
        'March {day}, 2026 in <a href="/c">Local</a> | <a href="{href}#comments">{n} comments</a></p></article>'
    ),
    "published and updated": each(
        '<article><h2><a href="{href}">{title}</a></h2><time class="updated" datetime="2026-04-01">April</time>'
        '<time class="published" datetime="{date}">March</time></article>'
    ),
    "a table": '<table><tr><th><a href="?sort=d">Date</a></th><th><a href="?sort=t">Title</a></th></tr>'
    + each('<tr><td>03/{day}/2026</td><td><a href="{href}">{title}</a></td></tr>')
    + '<tr><td colspan="2"><a href="?page=2">Next page</a></td></tr></table>',
    "a table of documents": "<table><tr><td>No.</td><td>Case</td><td>Filed</td><td>File</td></tr>"
    + each('<tr><td>26-10{n}</td><td>{title}</td><td>{date}</td><td><a href="{href}">PDF</a></td></tr>')
    + "</table>",
    "striped rows": "<table>"
    + each('<tr class="{stripe}"><td class="{stripe}"><a href="{href}">{title}</a></td><td>{date}</td></tr>')
    + "</table>",
    "a forum": '<table><tr><td colspan="4"><a href="/f">Town talk</a></td></tr>'
    + each(
        '<tr><td><a href="{href}#new"><img src="/new.gif" alt="Unread"></a></td><td><a href="{href}#new">»</a> '
        '<a href="{href}">{title}</a> <small><a href="{href}?p=2">2</a></small></td>'
        '<td><a href="/profile.php?u={n}">member_number_{n}</a></td><td>Mar {day}, 2026 10:15 am</td></tr>'
    )
    + "</table>",
    "two rows to an item": "<table>"
    + each(
        '<tr><td>{n}.</td><td><a href="{href}">{title}</a></td></tr>'
        '<tr><td colspan="2">{date} by <a href="/user/{n}">someone</a></td></tr>'
    )
    + "</table>",
    "a table layout": '<table><tr><td width="150"><table>'
    + each('<tr><td><a href="/m/{n}">Part {n}</a></td></tr>')
    + '</table></td><td width="600"><table>'
    + each('<tr><td><font><a href="{href}">{title}</a></font> <font>{date}</font></td></tr>')
    + "</table></td></tr></table>",
    "headings without wrappers": each('<h3><a href="{href}">{title}</a></h3><p>{date}</p><p>' + PROSE + "</p>"),
    "dates before headings": each(
        '<p class="date">{date}</p><h3><a href="{href}">{title}</a></h3><p>' + PROSE + "</p>"
    ),
    "terms and definitions": "<dl>" + each('<dt><a href="{href}">{title}</a></dt><dd>{date}</dd>') + "</dl>",
    "dates as terms": "<dl>" + each('<dt>2026年3月{day}日</dt><dd><a href="{href}">{title}</a></dd>') + "</dl>",
    "one list for each day": each('<h2>{day} March 2026</h2><ul><li><a href="{href}">{title}</a></li></ul>'),
    "links between line breaks": "<p>" + each('{date} - <a href="{href}">{title}</a><br>') + "</p>",
    "dates after bare links": "<p>" + each('<a href="{href}">{title}</a> ({date})<br>') + "</p>",
    "a table that goes on in another": "".join(
        f'<div id="{name}"><h2>{name}</h2><table class="opinions"><tr><th>Date</th><th>Name</th></tr>'
        + each('<tr><td>{date}</td><td><a href="{href}">{title}</a></td></tr>', part)
        + "</table></div>"
        for name, part in (("latest", range(3)), ("more", range(3, 8)))
    ),
    "lines in one link": each(
        '<li><a href="{href}"><div>{title}</div><div>Department {n} of public works, roads, bridges and parks</div></a>'
        "<i>{date}</i></li>"
    ),
    "a table for each item": each(
        '<table><tr><td><a href="{href}"><b>{title}</b></a></td></tr><tr><td>{day}.03.2026</td></tr></table><br>'
    ),
    "a body for each row": "<table>"
    + each(
        '<tbody id="thread_{n}1"><tr><th><em>[<a href="/f?type={n}">Help</a>]</em> '
        '<a class="s" href="{href}">{title}</a></th>'
        '<td class="by"><a href="/space-{n}">user{n}</a><em>2026-3-{day}</em></td></tr></tbody>'
    )
    + "</table>",
    "a company ahead of the role": each(
        '<div class="job"><h4><a href="/company/{n}">Firm {n} Ltd</a></h4><h2><a href="{href}">{title}</a></h2>'
        "<span>{day} марта 2026</span></div>"
    ),
    "a date as the larger heading": each(
        '<div class="row"><h2>March {day}, 2026</h2><p><a href="{href}">{title}</a></p></div>'
    ),
    "a category as the heading": each('<div><h5>Press release</h5><a href="{href}">{title}</a><div>{date}</div></div>'),
    "paragraphs": each('<p><b>{day} de marzo de 2026</b><br><a href="{href}">{title}</a><br>' + PROSE + "</p>"),
    "a title that runs into its summary": each('<p>{date}: <a href="{href}">{title}</a>. ' + PROSE + "</p>"),
    "a title and a body side by side": each(
        '<div class="head"><a href="{href}">{title}</a></div><div class="info">{date}</div><div class="text">'
        + PROSE
        + ' <a href="{href}">more</a></div>'
    ),
    "a header and a footer in each item": each(
        '<article><header><h1><a href="{href}">{title}</a></h1></header><p>' + PROSE + "</p>"
        '<footer><time datetime="{date}"></time></footer></article>'
    ),
    "meetings with several files": "<table>"
    + each(
        '<tr><td><a href="{href}">{title}</a></td><td>{day}-Mar-2026</td><td><ul>'
        '<li><a href="/a{n}.pdf">Agenda</a></li><li><a href="/m{n}.pdf">Minutes</a></li></ul></td></tr>'
    )
    + "</table>",
    "month rows among the items": "<table>"
    + each('<tr><td colspan="2">March</td></tr><tr><td>{day}/03/26</td><td><a href="{href}">{title}</a></td></tr>')
    + "</table>",
    "a page inside a form and a header": "<form><header><h1>News</h1>"
    + each('<div class="n"><a href="{href}">{title}</a> {date}<p>' + PROSE + "</p></div>")
    + "</form>",
    "rows of a grid": "".join(
        '<div class="row">'
        + each('<div class="col-4"><div class="teaser"><a href="{href}">{title}</a><i>{date}</i></div></div>', part)
        + "</div>"
        for part in (range(3), range(3, 6), range(6, 8))
    ),
    "full posts": each(
        '<div class="post post-{n}0 category-c{n}"><h2><a href="{href}">{title}</a></h2><div class="entry">'
        + f'<p>{PROSE} See <a href="/x/{{n}}">another long page about the very same thing</a>.</p>' * 4
        + "<h3>Links</h3><ul>"
        + "".join(
            f'<li><a href="/see/{{n}}/{k}">Further reading, volume {k} of the set {{n}}</a></li>' for k in range(6)
        )
        + '</ul></div><p class="postmetadata">Posted on March {day}th, 2026</p></div>'
    ),
    "posts under their day's heading": each(
        '<div class="date-outer"><h2 class="date-header">Monday, March {day}, 2026</h2><div class="date-posts">'
        '<div class="post"><h3><a href="{href}">{title}</a></h3><div class="post-body">'
        + PROSE
        + "</div></div></div></div>"
    ),
    "a wrapper named after the sidebar": '<div class="content-sidebar-wrap"><h1>News</h1>'
    + each('<div class="item"><a href="{href}">{title}</a> <span>{date}</span><p>' + PROSE + "</p></div>")
    + "</div>",
    "utility classes": '<div class="grid gap-4 md:grid-cols-2">'
    + each('<div class="flex p-4"><a class="text-lg" href="{href}">{title}</a><p class="text-sm">{date}</p></div>')
    + "</div>",
    "a larger first item": each('<div class="lead story"><h2><a href="{href}">{title}</a></h2><i>{date}</i></div>', [0])
    + each('<div class="story"><h3><a href="{href}">{title}</a></h3><i>{date}</i></div>', range(1, 8)),
    "adverts between the items": each(
        '<div class="job"><a href="{href}">{title}</a><span>{date}</span></div>'
        '<div class="ad"><a href="/ad">Ad</a></div>'
    ),
}
UNDATED = {
    "bare links": "<ul>" + each('<li><a href="{href}">{title}</a></li>') + "</ul>",
    "products": each(
        '<li class="product"><a href="{href}"><img src="/{n}.jpg" alt="Photo"></a><a href="/brand/{n}">Maker {n}</a>'
        '<div class="name"><a href="{href}">{title}</a></div><b>$1{n}.99</b>'
        '<a href="/cart?add={n}">Add to cart</a></li>'
    ),
    "products in table cells": "<table>"
    + "".join(
        "<tr>"
        + each('<td><a href="{href}"><img src="/{n}.jpg"></a><br><a href="{href}">{title}</a><br>€1{n}</td>', part)
        + "</tr>"
        for part in (range(4), range(4, 8))
    )
    + "</table>",
    "pictures alone": each('<div class="photo"><a href="{href}"><img src="/{n}.jpg" alt="{title}"></a></div>'),
    "a category ahead of the title": each('<li><a href="/c/{n}">[Part {n}]</a> <a href="{href}">{title}</a></li>'),
    "a linked summary": each(
        '<div class="item"><div><a href="{href}">{title}</a></div><div><a href="{href}">Story {n}. '
        + PROSE
        + "</a></div></div>"
    ),
    "questions with tags": each(
        '<div class="question"><div>{n} votes</div><h3><a href="{href}">{title}</a></h3><ul>'
        + "".join(f'<li><a href="/tagged/t{{n}}{k}">topic-{{n}}{k}</a></li>' for k in range(5))
        + "</ul></div>"
    ),
    "an unnamed menu that is longer": "<div><ul>"
    + "".join(f'<li><a href="/c/{n}">Department {n}</a></li>' for n in range(90))
    + "</ul></div><div>"
    + each('<div><a href="{href}"><img src="/{n}.jpg"></a><a href="{href}">{title}</a> <b>1{n}.99 EUR</b></div>')
    + "</div>",
}
