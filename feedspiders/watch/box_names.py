"""What pages call the boxes around their main text: in class names and ids, and in the boxes' headings."""

import re

from feedspiders.markup.text import Node

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def names_of(node: Node) -> str:
    """Its classes and id in lower case, with "relatedPosts" as "related-posts"."""
    names = f"{node.get('class', '')} {node.get('id', '')}"
    return "" if names == " " else _WORD_START.sub("-", names).lower()


def _named(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})s?(?![a-z])")


NOISE = _named(
    "ad|advert|advertisement|adsbygoogle|sponsored|countdown|modal|popup|breadcrumb|masthead|colophon|captcha"
    "|random|rotator|rotating|(?:view|hit|share|like|comment|visitor|vote)s?.?count(?:er)?|post.?view"
)
MENU = _named("nav|navbar|navigation|menu|share|sharing|social|tags|toc|pagination|pager|prev|next")
SIDEBAR = _named("(?<!with-)(?<!has-)(?<!no-)side.?bar")
PAGE_EDGE = _named("header|footer|copyright|top.?bar|promo|weather|ticker")
CONSENT = _named("cookie|consent|gdpr")
PROMPT = _named("newsletter|subscribe|sign.?up|login")
COMMENTS = _named("comments|comment.?(?:list|section|area|form)|disqus|respond")
NOTICE = _named("alert|notice|status")
SALES_TALK = re.compile(r"\d ?% (off|rabatt)|\bsale\b|black friday|free (shipping|trial)|webinar|promo code", re.I)
# What a footer says or links to, whatever its markup.
SMALL_PRINT = re.compile(
    r"©|copyright|all rights|privacy|imprint|impressum|mentions légales|aviso legal|プライバシー|隐私", re.IGNORECASE
)
TEASERS = _named(
    "related|relatedpost|recommended|recommendation|similar|popular|trending|teaser|most.?(?:read|viewed)|read.?next"
    "|(?:recent|latest|more).?(?:post|article|stories)"
)
TEASER_HEADING = re.compile(
    r"related|recommended|similar|popular|trending|most (read|popular|viewed)|more (from|like|on|in|stories|articles)"
    r"|(recent|latest|other|top|featured) (post|article|stories|blog)|you (may|might) (also|like)|also (read|on|from)"
    r"|recently viewed|from (the|our) blog|articles in this section"
    r"|read (more|next|also)|(keep|continue) reading|up next|customers (also|who)|meistgelesen|mehr zum thema|ähnliche"
    r"|auch interessant|das könnte|weitere artikel|lesen sie auch|[àa] lire aussi|sur le même|articles similaires"
    r"|les plus lus|(te|le) puede interesar|.{0,12}relacionad[oa]s|lo más|leggi anche|articoli correlati|lees ook"
    r"|читайте также|похожие|関連記事|おすすめ|人気記事|相关(文章|阅读)|관련 ?기사",
    re.IGNORECASE,
)
