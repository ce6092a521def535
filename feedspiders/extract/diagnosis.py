"""Why a selector matches nothing, and what to try."""

import re

from feedspiders.errors import did_you_mean
from feedspiders.extract.page import Page
from feedspiders.problems import Reason, problem
from feedspiders.site.selectors import SelectorError, compile_selector, evaluate

_STEP_END = re.compile(r"(?<=[\w\])*])(?=[\s>+~/.#\[:])")


def explain_no_match(page: Page, selector: str, in_browser: bool) -> list[Reason]:
    hints: list[Reason] = [*_unknown_names(page, selector), *_working_start(page, selector)]
    if not in_browser and page.has_scripts:
        hints.append(problem("has-scripts", "the page has scripts", "if they build the list, set {key.dynamic:true}"))
    if frames := page.root.xpath("//iframe/@src"):
        hints.append(f"the page has a frame; if the list is inside it, use the frame's address: {frames[0]}")
    return hints


def _unknown_names(page: Page, selector: str) -> list[str]:
    classes = {name for names in page.root.xpath("//@class") for name in names.split()}
    present = {".": classes, "#": set(page.root.xpath("//@id"))}
    bare = re.sub(r"\[[^\]]*\]", "", selector)
    hints = [
        f'no element has the {"class" if sign == "." else "id"} "{name}"{did_you_mean(name, present[sign])}'
        for sign, name in re.findall(r"([.#])([^\W\d][\w-]*)", bare)
        if name not in present[sign]
    ]
    for word in re.findall(r"(?:^|[\s>])([a-z][\w-]*)", bare):
        if word in classes and next(page.root.iter(word), None) is None:
            hints.append(f'"{word}" is a class here, so write it with a dot: .{word}')
    return hints


def _working_start(page: Page, selector: str) -> list[str]:
    for cut in reversed(list(_STEP_END.finditer(selector))):
        start = selector[: cut.start()]
        try:
            count = len(evaluate(compile_selector(start).on_page, page.root))
        except SelectorError:
            continue
        if count:
            return [f'"{start}" matches {count} on the page, so the fault is in "{selector[cut.start() :].strip()}"']
    return []
