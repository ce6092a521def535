"""Small files of the other tools."""

import json
import sqlite3
from contextlib import closing
from io import BytesIO
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

URL = "https://town.example/"
COLUMNS = "title, name, url, description, item_selector, title_selector, link_selector, desc_selector"


def outline(text="Town", url=URL, kind="rss", **frss):
    extras = "".join(f" frss:{name}={quoteattr(value)}" for name, value in frss.items())
    return f'<outline text={quoteattr(text)} type="{kind}" xmlUrl={quoteattr(url)}{extras}/>'


def opml(*outlines):
    return f'<opml version="2.0" xmlns:frss="https://freshrss.org/opml"><body>{"".join(outlines)}</body></opml>'


def channel(name="town", url=URL, items="//UL/LI", fields="", metadata="", attributes=""):
    return f"""<x:channel id="{name}" {attributes}><link>{url}</link>{metadata}
      <x:item path={quoteattr(items)}><title path="A/descendant::text()"/><link path="A/@HREF"/>{fields}</x:item>
    </x:channel>"""


def channels(*members, output="www"):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<x:channels xmlns:x="http://www.mnot.net/xpath2rss/" xmlns="http://purl.org/rss/1.0/"
    xmlns:dublin="http://purl.org/dc/elements/1.1/" xmlns:h="http://www.w3.org/1999/xhtml" output_base="{output}">
  {"".join(members)}
</x:channels>"""


def html2rss(selectors="", items="{selector: li}", channel="", top="", url=URL):
    """`selectors` and `channel` are members of a YAML mapping in braces."""
    return f"{top}\nchannel: {{url: '{url}', {channel}}}\nselectors: {{items: {items}, {selectors}}}\n"


def feed_row(name="jobs.xml", url=URL, items="li"):
    return ("Jobs", name, url, None, items, "b", "a", "")


def write_database(path, *rows, columns=COLUMNS):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"create table feed ({columns})")
        for row in rows:
            database.execute(f"insert into feed values ({', '.join('?' * len(row))})", row)


def backup_files(*watches, layout="new", tags=(), settings=(), files=()):
    """changedetection.io's files by name, since 0.53 or before. The watches' uuids are w0, w1 and so on."""
    watching = {f"w{number}": {"url": URL, **watch} for number, watch in enumerate(watches)}
    settings, tags = dict(settings), dict(tags)
    if layout == "old":
        settings["application"] = {**settings.get("application", {}), "tags": tags}
        values = {"url-watches.json": {"watching": watching, "settings": settings}}
    else:
        values = {"changedetection.json": {"settings": settings}} | {f"{uuid}/tag.json": tags[uuid] for uuid in tags}
        for uuid, watch in watching.items():
            values[f"{uuid}/restock_diff.json"] = {"restock_diff": watch.pop("restock_settings", {})}
            values[f"{uuid}/watch.json"] = watch
    return {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()} | dict(files)


def zipped(files, method=ZIP_DEFLATED):
    with ZipFile(data := BytesIO(), "w", method) as archive:
        for name, text in files.items():
            archive.writestr(ZipInfo(name), text, method)
    return data.getvalue()


def backup(*watches, **more):
    return zipped(backup_files(*watches, **more))
