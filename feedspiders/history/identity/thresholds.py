"""The numbers by which items are told apart, each with the cases that set it.

Where a case could go either way, the number leans to "new", since losing an item is worse than repeating one.
"""

# ---- Texts, in characters ----

# Two items seldom share a title of this length by chance. "Minutes of the meeting" has 22.
HEADLINE = 30
# A title of this length is no job's title either: "Senior harbour pilot for the night shift" has 40.
LONG_HEADLINE = 60
# A shorter description, such as "Bug fixes and improvements.", stands under many items.
TELLING_DESCRIPTION = 50
# A shorter text beside a topic is its small print, such as "Harbour · Kim · 3 minutes ago · last reply by Lee".
COMMENT = 100
# What is left of a title that ends in "…" must be this long to be known as the start of another.
SHORTEST_CUT_TITLE = 10

# ---- Rewording ----

# The likeness of the words that differ: "harbor" and "harbour" have 0.92, "Windows" and "Linux" 0.33.
SAME_SPELLING = 0.75
# The likeness of whole titles: "Teh title" and "The title" have 0.89. Two weeks' "Weekly menu: …" have less.
CORRECTED_TITLE = 0.8
# With so many words in common, one other word is a rewording. In "Road closed: Elm Street" it is the news.
SHARED_WORDS = 4
# A topic's title may gain so many words, as with "[solved]" or "1 reply". More say something new.
WORDS_OF_A_LABEL = 2
# The share of words that an edit keeps. "Council passes budget" keeps 0.67 of "Council approves budget", and
# "Weekly menu: fish pie" 0.5 of "Weekly menu: pea soup".
SAME_TEXT = 0.6

# ---- Numbers in links ----

# A number with fewer digits may be a counter that starts again, so it needs nearly the same title too.
ARTICLE_NUMBER_DIGITS = 5
# Up to this many digits inside a slug may be an amount, as in /city-pays-250000-for-a-bridge.
AMOUNT_DIGITS = 6
# Where more of a page's numbers than this are in several links, they stand for firms or places, and not for items.
SHARED_NUMBERS = 0.1
# A number in all links that rises by more than this is a random token. ?meeting=41 goes on to 42, or to 57.
LONGEST_STEP = 1_000

# ---- Counts of items ----

# "Agenda" and "Minutes" come again each month under new links, but this many long headlines never all do.
MANY_HEADLINES = 5
# A link that a page lists more often is a page such as /status. An item is at most a lead, a row and a teaser.
MOST_MENTIONS = 3
# A newspaper's front page has an article in more boxes than that.
MOST_MENTIONS_OF_ARTICLE = 8

# ---- Bounds on work, which no ordinary list reaches ----

NAMESAKES_COMPARED = 20
TITLE_PAIRS_COMPARED = 100_000
TITLE_CHARACTERS_COMPARED = 300
NUMBERS_SEARCHED_FOR = 50
