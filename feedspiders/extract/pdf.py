"""The text of a PDF. PDFium reads it in a process of its own, where a bad file can neither stall nor crash a crawl."""

import json
import subprocess
import sys
from importlib.resources import files

from feedspiders.errors import CrawlError
from feedspiders.extract.page import Page
from feedspiders.limits import MB
from feedspiders.markup.text import clean_text
from feedspiders.problems import problem

# What one file may take. `make bench ONLY=watching` shows how little of it 100 pages need.
_CPU_SECONDS, _MEMORY = 10, 600 * MB
# A busy machine may give the process only a share of its time.
_WAITING_SECONDS = 60
# A whole file has its end mark within so many bytes of its end. PDFium would silently read half a download.
_TAIL = 4_096
# PDFium puts this in place of a hyphen at the end of a line.
_LINE_END_HYPHEN = "\ufffe"
_FAULTS = {
    "encrypted": ("{url} is an encrypted PDF that needs a password", "use a copy that opens without one"),
    "damaged": ("{url} is a damaged or incomplete PDF", "check that it opens in a viewer"),
    "scanned": ("{url} is a PDF with no text, only scanned pages or pictures", "use a version with text"),
    "huge": ("{url} is a PDF too large or complex to read in {seconds} s and {mb} MB", "use a smaller file"),
}


def pdf_lines(page: Page) -> list[str]:
    """Raises CrawlError, with the cause, for a file that gives none."""
    answer = _worker_answer(page) if b"%%EOF" in page.body.rstrip(b"\0 \r\n")[-_TAIL:] else {"fault": "damaged"}
    if answer.get("fault") == "long":
        raise page.limits.exceeded("pdf_pages", f"the PDF {page.url}")
    text = "\n".join(answer.get("pages", ())).replace(_LINE_END_HYPHEN, "")
    if lines := list(filter(None, map(clean_text, text.splitlines()))):
        return lines
    fault = str(answer.get("fault", "scanned"))
    raise CrawlError(problem(f"pdf-{fault}", *_FAULTS[fault], url=page.url, seconds=_CPU_SECONDS, mb=_MEMORY // MB))


def _worker_answer(page: Page) -> dict[str, str | list[str]]:
    # The program goes as text, since under scrapyd it lies in an egg. -P keeps the home's files from being imported.
    program = files("feedspiders.extract").joinpath("pdf_worker.py").read_text(encoding="utf-8")
    command = [sys.executable, "-P", "-c", program, *map(str, (page.limits.pdf_pages, _CPU_SECONDS, _MEMORY))]
    try:
        done = subprocess.run(command, input=page.body, capture_output=True, timeout=_WAITING_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return {"fault": "huge"}
    if done.returncode < 0 or b"MemoryError" in done.stderr:
        return {"fault": "huge"}
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CrawlError(problem("pdf-unread", "the PDF {url} was not read: {cause}", url=page.url, cause=last_words))
    answer: dict[str, str | list[str]] = json.loads(done.stdout)
    return answer
