"""What is wrong with a selector that does not compile, in plain words instead of a parser's."""

import re

_QUOTED_OR_ESCAPED = re.compile(r""""[^"]*"|'[^']*'|\\.""")
_FAULTS = (
    (r"[\"']", "a quotation mark is not closed"),
    (r"[“”‘’]", 'it needs straight quotation marks (")'),
    (r"^<|</", 'leave out "<" and ">": <div class="post"> is written div.post'),
    (r"[.#:>+~,/@|=]\s*$", "something is missing at its end"),
    (r"[.#]-?\d", 'a name cannot start with a digit; write [class~="2col"] or [id="2col"]'),
    (r"\[[\w-]+[~|^$*]?=[\w-]*[^\w\]_ -]", "put the value after = in quotation marks"),
)


def plain_fault(selector: str) -> str:
    bare = _QUOTED_OR_ESCAPED.sub("_", selector)
    for opening, closing in ("[]", "()"):
        if surplus := bare.count(opening) - bare.count(closing):
            return f'a "{opening}" is not closed' if surplus > 0 else f'it has a "{closing}" too many'
    return next((words for sign, words in _FAULTS if re.search(sign, bare)), 'a valid one looks like "div.post h2"')
