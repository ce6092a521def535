"""The version that a title names, as opposed to a price, a score, a date or a counter."""

import re

from feedspiders.markup.vocabulary import wording

_CANDIDATE = re.compile(
    r"(?<![\w.,:/$€£¥#(])(?P<mark>v|version |release |build )?(?P<numbers>\d{1,9}(?:\.\d{1,9}){0,4})"
    r"(?:[-. ]?(?P<stage>dev|alpha|a|beta|b|pre|rc)[-. ]?(?P<round>\d{0,4}))?(?![\w%]|[.,:/]\d)",
    re.IGNORECASE,
)
# Chinese and Japanese put no spaces around "v1.2".
_UNSPACED = re.compile(r"(?<![a-z\d])(v\d+(?:\.\d+)+)(?=[\u3040-\u9fff]|$)", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.[01]\d\.(?!\d)")
_DATE_OR_AMOUNT = re.compile(r"\d\d?\.\d\d?\.(19|20)\d\d|[0-3]\d\.[01]\d\.\d\d|\d{1,3}(\.\d{3})+")
_NAME = re.compile(r"[^\W\d][\w+#.-]*[\w+#]")
_STAGES = {"dev": 0, "alpha": 1, "a": 1, "beta": 2, "b": 2, "pre": 3, "rc": 3, None: 4}
# "Visual Studio Code 1.9" names a product. More words ahead of a plain number make a headline.
_WORDS_OF_A_NAME = 3
_PARTS = 5


def version_in(title: str) -> tuple[int, ...] | None:
    """The first one, in a form that sorts from old to new."""
    for found in _CANDIDATE.finditer(_UNSPACED.sub(r" \1 ", title)):
        if _is_version(found):
            numbers = [int(number) for number in found["numbers"].split(".")]
            stage = _STAGES[found["stage"] and found["stage"].lower()]
            return (*numbers, *[0] * (_PARTS - len(numbers)), stage, int(found["round"] or 0))
    return None


def _is_version(found: re.Match[str]) -> bool:
    if found["mark"]:
        return True
    if _DATE_OR_AMOUNT.fullmatch(found["numbers"]) or _DAY_AND_MONTH.match(found.string, found.start()):
        return False
    dots = found["numbers"].count(".")
    if dots > 1 or (dots and found["stage"]):
        return True
    # "Editor 4.1" and "Browser 128 is out" are versions. "M 4.1 near Oslo" and "Replies 12" are none.
    before, after = found.string[: found.start()].rstrip("- ").split(), found.string[found.end() :].strip()
    if (after[:1].isalnum() and not wording("release_word").match(after)) or after.startswith(
        ("%", "$", "€", "£", "°")
    ):
        return False
    if not before:
        return bool(dots) and not after
    is_name = len(before) <= _WORDS_OF_A_NAME and all(map(_NAME.fullmatch, before))
    is_measure = wording("before_a_measure", "counted_thing", "counted_things", "month").fullmatch
    return is_name and not is_measure(before[-1]) and not is_measure(before[-1].removesuffix("s"))
