"""What watching costs: a page whose text is the same, a PDF of 100 pages, and changes in a text of 1 MB."""

import random
import resource
import time
from collections.abc import Callable
from statistics import median

from benchmarks.pdf import pdf_of
from feedspiders.extract.page import Page
from feedspiders.extract.walls import wall_on
from feedspiders.site import parse_site
from feedspiders.watch.document_text import Text, watched_text
from feedspiders.watch.text import TextLog, after_reading

URL = "https://example.org/terms"
SITE = parse_site("terms", {"url": URL, "source": "text"})
PARAGRAPHS = 5_000


def _text(seed: int, words: list[str], space: str = " ") -> list[str]:
    chance = random.Random(seed)
    return [space.join(chance.choices(words, k=200 // len(words[0] + space))) + "." for _ in range(PARAGRAPHS)]


def _edited(paragraphs: list[str], every: int) -> list[str]:
    return [text if at % every else f"{text[:50]} never {text[50:]}" for at, text in enumerate(paragraphs, 1)]


def _read(log: TextLog, paragraphs: list[str], join: Callable[[list[str]], str]) -> TextLog:
    page = Page(URL, f"<html><body><main><h1>Terms</h1><p>{join(paragraphs)}</p></main></body></html>")
    return after_reading(log, watched_text(page, SITE) or Text([]), page, SITE)


def _seconds(old: list[str], new: list[str], join: Callable[[list[str]], str] = "</p><p>".join) -> float:
    log = _read(TextLog(), old, join)
    start = time.process_time()
    assert len(_read(log, new, join).announced) == 2
    return time.process_time() - start


def _same_text(words: list[str]) -> str:
    menu = "".join(f'<li class="menu-item"><a href="/section/{n}">Section {n}</a></li>' for n in range(60))
    cards = "".join(f'<div class="widget"><h3><a href="/story/{n}">Story {n}</a></h3></div>' for n in range(30))
    text = "".join(f'<div class="block"><p>{paragraph}</p></div>' for paragraph in _text(3, words)[:120])
    body = f"<nav><ul>{menu}</ul></nav><main><h1>Terms</h1>{text}</main><aside>{cards}</aside><footer>{menu[:999]}"
    log, times = TextLog(), []
    for visit in range(21):
        start = time.process_time()
        page = Page(URL, f"<html><body><!-- {visit} -->{body}")
        assert wall_on(page) is None
        log = after_reading(log, watched_text(page, SITE) or Text([]), page, SITE)
        times.append(time.process_time() - start)
    assert len(log.announced) == 1
    return f"other bytes and the same text, {len(body) // 1000} KB: {median(times) * 1000:.1f} ms"


def _pdf(words: list[str]) -> str:
    lines = [text[:90] for text in _text(4, words)]
    page = Page(URL, "", body=pdf_of(*(lines[at : at + 50] for at in range(0, PARAGRAPHS, 50))))
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.process_time()
    assert len(after_reading(TextLog(), watched_text(page, SITE) or Text([]), page, SITE).lines or ()) == PARAGRAPHS
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = time.process_time() - start + sum(after[:2]) - sum(before[:2])
    return f"a PDF of 100 pages: {seconds:.2f} s, and at most {after.ru_maxrss // 1024} MB in the reader's process"


def main() -> None:
    words = [f"w{number:04}" for number in range(3_000)]
    print(_same_text(words), _pdf(words), sep="\n")
    characters = [chr(code) for code in range(0x4E00, 0x5600)]
    text, chinese = _text(1, words), _text(1, characters, "")[: PARAGRAPHS // 3]
    repetitive = [f"Rule {at % 7} holds for every vessel in the harbour." for at in range(PARAGRAPHS * 4)]
    table = [f"Berth {at}, {at % 97} m, {at * 7 % 1000} a night" for at in range(PARAGRAPHS * 6)]
    cases: dict[str, Callable[[], float]] = {
        "two words": lambda: _seconds(text, _edited(text, PARAGRAPHS // 2)),
        "a word in every tenth paragraph": lambda: _seconds(text, _edited(text, 10)),
        "a word in every paragraph": lambda: _seconds(text, _edited(text, 1)),
        "all of the text": lambda: _seconds(text, _text(2, words)),
        "ten words in a single line": lambda: _seconds(text, _edited(text, PARAGRAPHS // 10), " ".join),
        "ten words in Chinese": lambda: _seconds(chinese, _edited(chinese, PARAGRAPHS // 30)),
        "ten words among repeated lines": lambda: _seconds(repetitive, _edited(repetitive, PARAGRAPHS * 4 // 10)),
        "ten of 30,000 short lines with numbers": lambda: _seconds(table, _edited(table, len(table) // 10)),
    }
    for name, case in cases.items():
        print(f"{name}: {median(case() for _ in range(3)):.2f} s")


if __name__ == "__main__":
    main()
