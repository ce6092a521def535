"""What the names in APIs mean. A number is how well a name's word fits the field."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _worth(**by_number: str) -> dict[str, float]:
    return {word: int(number[1:]) for number, text in by_number.items() for word in text.split()}


# Keys that only wrap a value or a row, and say nothing about it.
WRAPPERS = _words(
    "node attributes source data properties props fields rendered value values raw plain simple runs item document doc"
    " snippet result object record entry sys metadata meta frontmatter info details detail en us default current acf"
    " renderer view model the main primary full"
)
# Words for an item itself, as in `jobTitle`, or for a list of them, as in `posts`.
ITEMS = _words(
    "item post article story storie job position opening posting vacancy vacancie role offer result hit event release"
    " version product entry entrie record row doc document edge node topic thread discussion question issue episode"
    " video package news notice announcement update feature listing incident alert advisory advisorie publication"
    " paper work meeting feed content children teaser project recipe book ad tender report"
)
# Things that an item has, or that stand beside a page's list.
BYSTANDERS = _words(
    "tag categorie category author user owner creator member poster byline contributor people office department team"
    " location country countrie city citie region state language locale currency currencie facet filter aggregation"
    " bucket option choice label taxonomy taxonomie term keyword genre image photo picture thumbnail media size icon"
    " logo asset attachment variant field error warning included company organization brand publisher parent"
    " dependency dependencie maintainer assignee group section department collection channel venue type status"
    " comment review reaction badge sponsor partner client customer testimonial benefit perk faq plan step"
    " component route tab link alternate redirect script style font"
)
# Parts of a page that are never its list.
FURNITURE = _words(
    "menu nav navigation navbar submenu footer header breadcrumb sidebar social related recommended recommendation"
    " similar suggested suggestion popular trending promo promotion banner advert config configuration setting"
    " translation manifest cookie consent analytic tracking experiment seo sitemap toc upsell cart layer"
)
# Below a key with one of these words, a name or an address is not the item's own.
OTHER_THINGS = (BYSTANDERS | FURNITURE) - _words("link alternate navigation route")
# A list with one of these in its name stands beside the current one.
BYGONE = _words("past previous archive archived old older expired closed inactive ended")

TITLE = _worth(
    _10="title headline titel titre titulo titolo tytul rubrik otsikko 标题 タイトル заголовок",
    _8="subject heading name naam nom nombre nome nazwa namn navn bezeichnung 名称 название",
    _6="position role question text designation betreff",
    _5="label caption summary version tag message filename",
)
NOT_TITLE = _words(
    "seo og social share sub short fancy first last file alt sort search engine meta slug status type kind category"
    " button cta link image author user previous site host internal class icon slugified normalized lower unicode"
)
LINK = _worth(
    _10="permalink canonical html web hosted absolute public share alternate browser site webpage",
    _8="url link href path urls links alias route enlace lien",
    _7="uri",
    _5="slug page ref",
)
NOT_LINK = _words(
    "api self apply application edit delete comments comment image img images thumbnail thumb avatar logo icon photo"
    " picture cover banner poster background embed feed rss git ssh clone svn tarball zipball upload download"
    " audio video stream tracking pixel next previous prev schema type context template json diff patch ticket"
    " tickets buy cart register registration login file src media preview privacy license"
)
DATE = _worth(
    _10="published publish publication pub posted released release issued",
    _8="created creation create date datum fecha data added submitted sent opened upload uploaded",
    _7="start starts started begin begins time timestamp datetime when live effective at on",
    _4="updated update modified changed edited bumped pushed activity refreshed",
)
NOT_DATE = _words(
    "end ends ended expires expire expiry expiration expired deadline until closed closes close closing due valid"
    " deleted archived birth cached fetched indexed crawled generated now id ids next"
)
DESCRIPTION = _worth(
    _10="description desc summary excerpt abstract teaser beschreibung descripcion descricao",
    _8="body content intro introduction lead standfirst dek subtitle snippet synopsis overview blurb preview selftext",
    _6="text html notes message details tagline subheading subheadline comment",
)
# Short values that a reader or a filter wants beside the description.
DETAILS = _words(
    "location locations place city country region remote workplace venue office offices address department"
    " departments team company employer organization organisation brand vendor price salary compensation pay cost"
    " currency employment commitment contract level seniority category categories tags section genre severity"
    " magnitude availability version ort lieu"
)
PRICES = _words("price salary cost preis prix precio")
IMAGE = _worth(
    _10="image img picture photo thumbnail thumb cover poster artwork hero images thumbnails photos",
    _6="media banner src",
)
NOT_TEXT = _words(
    "id ids uuid guid key token secret hash signature slug handle code class color colour style css template layout"
    " seo og meta alt caption credit copyright email phone locale lang language timezone zone tz format mime typename"
    " permissions visibility cta button tracking analytics highlight social cursor search sort bio"
)
# A key with one of these words may hold the parts of a field, as in `links.web` or `start.dateTime`.
FIELD_NAMES = frozenset(word.removesuffix("s") for word in (*TITLE, *LINK, *DATE, *DESCRIPTION, *IMAGE))
RECORDINGS = _words("audio video media enclosure episode podcast file")
ID = _worth(_10="id uuid guid gid", _6="identifier sku key shortcode")
