"""What differs between two readings of a text though nobody changed it: spacing, counters, the age of a post."""

import re
import unicodedata

from feedspiders.watch.lines import BULLET, CELL_BORDER

_NUMBER = r"\d[\d.,]{0,12}"
_AMOUNT = rf"(?:{_NUMBER}|an?|one|a few|eine[mr]?|une?|una|uma?|wenigen|quelques)"
_UNIT = (
    r"(?:(?:sec|min|hour|hr|day|week|month|year|sek|stund|std|tag|woche|monat|jahr|heure|jour|semaine|mois|seg|hora"
    r"|d[ií]a|semana|mes|año|giorn|settiman|ann|uur|uren|dag|сек|мин|час|дн|день|недел|месяц|год|лет)\w{0,6}\.?"
    r"|ans?|or[ae]|mo|[smhdwy])"
)
_SPAN = rf"(?:{_AMOUNT} ?{_UNIT},? ?){{1,4}}"
_AGE = re.compile(
    rf"\b(?:(?:about |over |almost |less than )?{_SPAN}(?:ago|fa|geleden|atrás|назад)\b"
    rf"|(?:vor|il y a|hace|há) {_SPAN}\b|just now|moments ago|gerade eben|à l'instant)"
    r"|\d{1,4} ?(?:秒|分钟?|時間|小时|日|天|週間|周|[かヶ个]月|年|초|분|시간|일|주|개월) ?[前전]"
)
# Far quicker than _AGE, which few lines then need.
_AGE_HINT = re.compile(r"ago|fa\b|geleden|atrás|назад|vor |il y a|hace|há|just now|gerade|instant|前|전")
_COUNT = r"(?<![\d.,])(?:\d{1,3}(?:[.,]\d)? ?[km]\b|\d{1,9}(?:[., ]\d{3}){0,3})(?![.,]?\d)\+?"
_ONE = (
    r"(?:(?:page ?)?view|visit|visitor|hit|read|like|share|comment|vote|follower|star|fork|download|review|rating"
    r"|reaction|vue|visite|commentaire|visita|vista|comentario)"
)
_MANY = (
    rf"(?:{_ONE}s|replies|(?:user|member|guest|people|visitor)s? (?:online|viewing|found)|aufrufe|besucher|kommentare?"
    r"|visualizzazioni|commenti|просмотр\w*|комментари\w*)"
)
_COUNTER = re.compile(
    # "Up to 500 downloads" and "500 views a month" are terms, not counts.
    rf"(?<!up to )(?:{_COUNT} ?{_MANY}|(?<![\d.,])1 (?:{_ONE}|reply))\b(?! ?(?:/|per |a |each |included))"
    rf"|\b(?:{_MANY}(?: today)?|{_ONE} (?:count|counter|number|no\.)) ?[:(#]? ?{_COUNT}(?! ?\w)"
    rf"|\b(?:viewed|read|visited|downloaded) {_COUNT} times"
    rf"|(?:閲覧数?|アクセス数?|阅读量?|浏览量?|조회수?) ?:? ?{_COUNT}"
)
_TICKING = re.compile(
    rf"\b(?:generated|rendered|served|loaded|made|executed) in {_NUMBER} ?m?s\w*"
    r"|^(?:page )?(?:generated|rendered|served|cached|current time|server time)\b.{0,30}\d:\d\d.*"
    r"|(?:©|\(c\)|copyright) ?(?:\d{4} ?- ?)?\d{4}"
    rf"|\b(?:\d{{1,3}} ?{_UNIT}[ ,:]{{0,3}}){{2,3}}\d\d? ?s(?:ec\w*)?\b|\b\d{{1,3}} ?{_UNIT} (?:left|remaining|to go)\b"
)
_LAST_EDIT = re.compile(r"\b(updated|posted|published|edited|checked):? (?:today|yesterday)\b")
# A counter stands in a line of its own or in a byline. In a sentence, "3 reviews" is something that was said.
_BYLINE = 100
_DIGIT = re.compile(r"\d")
_SAME = {"‘": "'", "’": "'", "“": '"', "”": '"', "„": '"', "–": "-", "—": "-", "‐": "-", "\xad": "", "\u200b": ""}
_VARIANT = re.compile(f"[{''.join(_SAME)}]")


def plain(text: str) -> str:
    """Without what is only typography: the kind of quote or dash, soft hyphens, letter case."""
    if not text.isascii():
        text = _VARIANT.sub(lambda found: _SAME[found[0]], unicodedata.normalize("NFKC", text))
    return text.lower()


def essence(line: str, with_counters: bool = False) -> str:
    """What is compared of a line. It is empty for a line that says nothing lasting."""
    text = plain(line)
    if _AGE_HINT.search(text):
        text = _AGE.sub("", text)
    if len(text) <= _BYLINE:
        text = _LAST_EDIT.sub(r"\1", text) if "day" in text else text
        if not with_counters and _DIGIT.search(text):
            text = _COUNTER.sub("", _TICKING.sub("", text))
    return squeezed(text)


def squeezed(text: str) -> str:
    """Without what depends on how it is broken into lines, items and cells."""
    return text.replace(" ", "").replace(BULLET, "").replace(CELL_BORDER, "")
