"""`make demo`: crawl a sample site on loopback before and after a new post, and show its feed."""

import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent / "demo"
SELECTORS = {
    "item_selector": "article",
    "title_selector": "h2",
    "link_selector": "h2 a",
    "desc_selector": "p",
    "date_selector": "small",
}
POSTS = [
    ("Ferry timetable changes for winter", "3 hours ago", "The last boat now leaves at <b>21:40</b>."),
    ("The lighthouse opens to visitors", "Posted on 2 May 2026", "Tours start at the quay on Saturdays."),
]
NEW_POST = ("Storm warning lifted", "just now", "The harbour is open again.")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def write_page(posts: list[tuple[str, str, str]]) -> None:
    articles = "\n".join(
        f'<article><h2><a href="/{title.lower().replace(" ", "-")}">{title}</a></h2>'
        f"<small>{date}</small><p>{text}</p></article>"
        for title, date, text in posts
    )
    page = HOME / "site" / "index.html"
    # The server's Last-Modified counts whole seconds, so an edit must land in a later one.
    modified = page.stat().st_mtime + 1 if page.exists() else None
    page.write_text(f'<!doctype html><html lang="en"><title>Harbour notices</title>\n{articles}\n</html>')
    if modified:
        os.utime(page, (modified, modified))


def crawl(why: str) -> None:
    print(f"\n{why}\n$ scrapy crawl selector2rss -a site=harbour", flush=True)
    command = [sys.executable, "-m", "scrapy", "crawl", "selector2rss", "-a", "site=harbour"]
    environment = os.environ | {"FEEDSPIDERS_HOME": str(HOME), "no_proxy": "127.0.0.1"}
    if exit_code := subprocess.call(command, cwd=HOME.parent, env=environment, stderr=subprocess.STDOUT):
        sys.exit(exit_code)


def main() -> None:
    shutil.rmtree(HOME, ignore_errors=True)
    (HOME / "site").mkdir(parents=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(HOME / "site")))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sites = json.dumps(
        {"sites": {"harbour": {"url": f"http://127.0.0.1:{server.server_port}/", **SELECTORS}}}, indent=2
    )
    (HOME / "sites.json").write_text(sites)
    print(f"demo/sites.json:\n{sites}")

    write_page(POSTS)
    crawl("The first crawl finds two posts.")
    crawl("Nothing has changed, so the second costs one small request.")
    write_page([NEW_POST, *POSTS])
    crawl("A post was added, and only that one is new.")
    print(f"\n{(HOME / 'output' / 'harbour.xml').read_text()}\nThe feed is in demo/output/harbour.xml")


if __name__ == "__main__":
    main()
