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
    r"|\d{1,3} \w{2,10} (?:temu|sedan|siden|sitten|önce|(?:yang )?lalu|trước)\b|(?:před|منذ) \d{1,3} \w{2,10}"
    rf"|(?:vor|il y a|hace|há) {_SPAN}\b|just now|moments ago|gerade eben|à l'instant)"
    r"|\d{1,4} ?(?:秒|分钟?|時間|小时|日|天|週間|周|[かヶ个]月|年|초|분|시간|일|주|개월) ?[前전]"
)
# Far quicker than _AGE, which few lines then need.
_AGE_HINT = re.compile(
    r"ago|fa\b|geleden|atrás|назад|vor |il y a|hace|há|just now|gerade|instant|前|전"
    r"|temu|sedan|siden|sitten|önce|lalu|trước|před|منذ"
)
_COUNT = r"(?<![\d.,])(?:\d{1,3}(?:[.,]\d)? ?[km]\b|\d{1,9}(?:[., ]\d{3}){0,3})(?![.,]?\d)\+?"
_ONE = (
    r"(?:(?:page ?)?view|visit|visitor|hit|read|like|share|comment|vote|follower|star|fork|download|review|rating"
    r"|reaction|vue|visite|commentaire|visita|vista|comentario)"
)
_MANY = (
    rf"(?:{_ONE}s|replies|aufrufe|besucher|kommentare?"
    r"|(?:user|member|guest|people|visitor|other)s? (?:are )?(?:online|viewing|looking|watching|found)|online now"
    r"|visualizzazioni|commenti|просмотр\w*|комментари\w*)"
)
# "Carried with 7 votes" and "holds 500 shares" are things that were said.
_SAID = re.compile(
    r"\b(?:with|by|holds?|owns?|get|includes?|least|most|for) \d[\d., ]{0,12}(?:vote|share|visit|download)s"
)
_COUNTER = re.compile(
    # "Up to 500 downloads" and "500 views a month" are terms, not counts.
    rf"(?<!up to )(?:{_COUNT} ?{_MANY}|(?<![\d.,])1 (?:{_ONE}|reply))\b(?! ?(?:/|per |a |each |included))"
    rf"|\b(?:{_MANY}(?: today)?|{_ONE} (?:count|counter|number|no\.)) ?[:(#]? ?{_COUNT}(?! ?\w)"
    rf"|{_COUNT}(?: out of| of| von| sur| de) {_COUNT}.{{0,30}}(?:helpful|useful|hilfreich|utile|útil)"
    rf"|(?:helpful|useful)\?(?:\W*(?:yes|no)\W*{_COUNT})+"
    rf"|\b(?:viewed|read|visited|downloaded) {_COUNT} times"
    rf"|(?:閲覧数?|アクセス数?|阅读量?|浏览量?|조회수?) ?:? ?{_COUNT}"
)
_TICKING = re.compile(
    rf"\b(?:generated|rendered|served|loaded|made|executed) in {_NUMBER} ?m?s\w*"
    r"|^(?:page )?(?:generated|rendered|served|cached|retrieved|(?:current|server|local) time)\b.{0,30}\d:\d\d.*"
    r"|^(?:today is|today's date|heute ist|printed on)\b.{0,25}\d{4}\W*$"
    r"|\b(?:(?:request|ray|trace|session|correlation|visitor)[ _-]?id|nonce|token)\W{1,3}(?=[\w-]*\d)[\w-]{6,}"
    r"|\byour ip(?: address)?(?: is)?\W{1,3}[\da-f.:]{7,}"
    rf"|\b(?:\d{{1,3}} ?{_UNIT}[ ,:]{{0,3}}){{2,3}}\d\d? ?s(?:ec\w*)?\b|\b\d{{1,3}} ?{_UNIT} (?:left|remaining|to go)\b"
)
_YEARS = r"(?:\d{4} ?- ?)?20\d\d\b"
_COPYRIGHT_YEAR = re.compile(rf"(©\D{{0,40}}|(?:copyright|\(c\)) ?){_YEARS}|{_YEARS}(?=\D{{0,40}}(?:©|all rights))")
_LAST_EDIT = re.compile(
    r"\b(updated|posted|published|edited|checked):? (?:today|yesterday|(?:this|last) (?:week|month|year))\b"
)
# A counter stands in a line of its own or in a byline. In a sentence, "3 reviews" is something that was said.
_BYLINE = 100
_DIGIT = re.compile(r"\d")
# The last are invisible, but for the mark that a heading's own link has.
_SPELLINGS = {"'": "‘’", '"': "“”„«»", "-": "–—‐", "": "\xad\u200b\u200e\u200f\u2060\ufeff¶"}
_SAME = {variant: usual for usual, variants in _SPELLINGS.items() for variant in variants}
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
    if "©" in text or "right" in text or "(c)" in text:
        text = _COPYRIGHT_YEAR.sub(r"\1", text)
    if len(text) <= _BYLINE:
        text = _LAST_EDIT.sub(r"\1", text) if "ed" in text else text
        if not with_counters and _DIGIT.search(text) and not _SAID.search(text):
            text = _COUNTER.sub("", _TICKING.sub("", text))
    return squeezed(text)


def squeezed(text: str) -> str:
    """Without what depends on how it is broken into lines, items and cells."""
    return text.replace(" ", "").replace(BULLET, "").replace(CELL_BORDER, "")
