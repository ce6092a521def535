"""Kinds of list of which few real pages are labelled: short ones, those without links, and threads."""

from training.made.parts import PROSE, each

# Each is the markup around the items, and that of one item.
LINKED = {
    "bare links": ("<ul>%s</ul>", '<li><a href="{href}">{title}</a></li>'),
    "named rows": ("<ul>%s</ul>", '<li class="post"><a href="{href}">{title}</a></li>'),
    "articles": ("%s", '<article class="post"><h2><a href="{href}">{title}</a></h2><p>Summary {n}.</p></article>'),
    "tiles": ('<ul class="grid">%s</ul>', '<li class="tile"><a href="{href}"><h3>{title}</h3></a></li>'),
    "dated rows": ("<ul>%s</ul>", '<li><a href="{href}">{title}</a> <time>{date}</time></li>'),
    "openings": ("<div>%s</div>", '<div class="job"><h3>{title}</h3><p>{place}</p><a href="{href}">Apply</a></div>'),
    "rows with a place": ("<table>%s</table>", '<tr><td><a href="{href}">{title}</a></td><td>{place}</td></tr>'),
    "numbers that link, and names that do not": (
        "<table><tr><th>No.</th><th>Name</th><th>Filed</th></tr>%s</table>",
        '<tr><td><a href="{href}">26-CV-1{day}{n}</a></td><td>{title}</td><td>{date}</td></tr>',
    ),
    "codes above names": (
        "<div>%s</div>",
        '<div class="item"><a href="{href}">SKU-{day}0{n}X</a><div>{title}</div><b>$1{n}.00</b></div>',
    ),
    "papers that link": (
        "<table>%s</table>",
        '<tr><td>{day} March 2026</td><td>{title}</td><td><a href="{href}">Agenda</a></td></tr>',
    ),
}
UNLINKED = {
    "a table": (
        "<table><tr><th>Role</th><th>Place</th><th>Hours</th></tr>%s</table>",
        "<tr><td>{title}</td><td>{place}</td><td>3{n} a week</td></tr>",
    ),
    "a dated table": ("<table>%s</table>", "<tr><td>{date}</td><td>{title}</td></tr>"),
    "a table with numbers": (
        "<table><thead><tr><th>Ref.</th><th>Subject</th><th>Closes</th></tr></thead><tbody>%s</tbody></table>",
        "<tr><td>T-2026-{day}</td><td>{title}</td><td>{day} March 2026</td></tr>",
    ),
    "dated rows": ("<ul>%s</ul>", "<li><span>{day} March 2026</span> <span>{title}</span></li>"),
    "named rows": ('<ul class="news">%s</ul>', '<li class="news-item">{title}</li>'),
    "dated lines": ("<ul>%s</ul>", "<li><b>{day} March 2026:</b> {title}</li>"),
    "cards": ("<div>%s</div>", '<div class="job"><h3>{title}</h3><p>{place}, 3{n} hours a week</p></div>'),
    "cards with prices": (
        '<div class="grid">%s</div>',
        '<div class="card"><img src="/{n}.jpg"><h3>{title}</h3><span>€1{n}.00</span><button>Order</button></div>',
    ),
    "dated cards": ("%s", '<div class="notice"><h3>{title}</h3><span>{date}</span><p>' + PROSE + "</p></div>"),
    "headings with a date below": ("%s", "<h3>{title}</h3><p>{date}</p><p>" + PROSE + "</p>"),
}
# The title of each is its heading.
HEADED = {
    "dated headings": ("<h2>{day} March 2026</h2><p>{title}. " + PROSE + "</p>", "{day} March 2026"),
    "dated headings over lists": ("<h3>{date}</h3><ul><li>{title}.</li><li>Work at {place}.</li></ul>", "{date}"),
    "releases": ("<h2>v1.{day}.0</h2><ul><li>{title}</li><li>Made start-up faster</li></ul>", "v1.{day}.0"),
    "releases with links": (
        '<h2 id="r{n}">1.{day}.0 ({date})</h2><h3>Fixed</h3><ul><li>Fault {n} <a href="/pull/{n}1">#{n}1</a></li>'
        '<li>Slow start {n} <a href="/pull/{n}2">#{n}2</a></li><li>A crash <a href="/pull/{n}3">#{n}3</a></li></ul>',
        "1.{day}.0 ({date})",
    ),
    "releases in sections": (
        "<section><h2>3.{day}.1 ({date})</h2><ul><li><p>{title}, and more was mended.</p></li></ul></section>",
        "3.{day}.1 ({date})",
    ),
}
POSTS = {
    "articles": '<article class="message" id="post-1{n}"><h4><a href="/members/{place}/">{place} Sam</a></h4>'
    '<a href="#post-1{n}"><time datetime="{date}T10:00:00Z">{day} March</time></a><div class="body">%s</div></article>',
    "a table for each": '<table id="p1{n}"><tr><td>{date} 10:15 <a href="showpost.php?p=1{n}">#{n}</a></td></tr><tr>'
    '<td><a href="member.php?u={day}">{place} Sam</a><div>Joined: 2019-01-1{n}</div></td>'
    '<td><div id="message_1{n}">%s</div></td></tr></table>',
    "ids without links": '<div class="post" id="post_{n}"><div class="meta"><span class="author">{place} Sam</span> '
    '<time datetime="{date}">{day} March</time></div><div class="text">%s</div></div>',
    "in German": '<div class="beitrag" id="b1{n}"><div class="kopf"><span class="verfasser">{place} Sam</span> '
    'schrieb am <span class="datum">{day}.03.2026 10:15</span></div><div class="inhalt">%s</div></div>',
}
JOBS = ("Deckhand", "Night cook", "Harbour pilot", "Clerk", "Crane driver")
_PERK = '<article class="perk"><h2><a href="/life/{n}">{title}</a></h2><p>Read what our people say.</p></article>'
PERKS = f"<section><h2>Why work with us</h2>{each(_PERK, range(5, 8))}</section>"


def posts(template: str, count: int) -> str:
    """Posts of unlike lengths, each of which starts with its story's title."""
    texts = ("{title}, I hear. " + PROSE[: 25 * (n % 4)] * (n % 3) for n in range(count))
    return "".join(each(template % text, [n]) for n, text in enumerate(texts))
