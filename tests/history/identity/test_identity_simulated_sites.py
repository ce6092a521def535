"""Random histories of sites that know which item is which. Each item is announced once: none lost, none doubled."""

from random import Random

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.history.board import Board, Row

WORDS = "ferry quay tide mayor budget school bridge storm market library harbour festival tram clinic".split()  # noqa: SIM905
ROLES = ["Nurse", "Cook", "Clerk", "Welder", "Driver", "Teacher", "Senior harbour pilot for the night shift"]
FIRMS = ["acme", "bolt", "corp", "dine", "fern", "gale"]

# A smaller seed is no simpler history, so failures are not shrunk.
histories = settings(max_examples=40, derandomize=True, deadline=None, phases=[Phase.generate])
seeds = st.integers(0, 2**32)


class Reader:
    """Follows a board, and fails as soon as a guid and an item do not stand for each other."""

    def __init__(self):
        self.board, self.guids, self.items = Board(retention=7200), {}, {}

    def read(self, rows, redefined):
        self.board.crawl(*rows, redefined=redefined)
        assert {entry.fields["truth"] for entry in self.board.listed} == {row.truth for row in rows}
        for entry in self.board.listed:
            assert self.guids.setdefault(entry.fields["truth"], entry.guid) == entry.guid, f"doubled: {entry}"
            assert self.items.setdefault(entry.guid, entry.fields["truth"]) == entry.fields["truth"], f"lost: {entry}"


def headline(random):
    return " ".join(random.sample(WORDS, 6)).capitalize()


def slug(title):
    return title.lower().replace(" ", "-")


@histories
@given(
    seeds,
    st.sampled_from(["https://{firm}.example/careers?job={id}", "/jobs/{id}", "/{firm}/{slug}-{id}", "/ad?ref={id}"]),
    st.sampled_from(["short", "long", "random"]),
    st.booleans(),
    st.booleans(),
)
def test_a_job_board_with_reposts_and_alternating_layouts(seed, form, ids, is_dated, alternates):
    random, reader, ads, number = Random(seed), Reader(), [], 100

    def post(role, firm, day):
        nonlocal number
        number += random.randint(1, 9)
        key = {"short": number, "long": 4_000_000 + number, "random": f"{random.getrandbits(32):x}a{number}f1"}[ids]
        link = form.format(firm=firm, id=key, slug=slug(role))
        ads.insert(0, (Row(role, link, -day if is_dated else None, truth=str(number)), firm))

    for day in range(25):
        for _ in range(random.randint(0, 3) if day else 12):
            post(random.choice(ROLES), random.choice(FIRMS), day // 24)
        for row, firm in random.sample(ads, random.randint(0, 4)):
            ads.remove((row, firm))
            post(row.title, firm, day // 24)
        del ads[12:]
        reader.read([row for row, _ in ads], redefined=alternates and day > 0)


@histories
@given(seeds, st.sampled_from(["/{section}/{slug}-{id}.html", "/{section}/id_{id}/{slug}"]), st.booleans())
def test_a_news_site_that_rewrites_headlines_slugs_and_sections(seed, form, has_token):
    random, reader, articles = Random(seed), Reader(), {}
    for turn in range(20):
        rewritten = random.sample(sorted(articles), min(len(articles), random.randint(0, 4)))
        for number in [*rewritten, *range(91_000_000 + len(articles), 91_000_008 + 2 * turn)]:
            articles[number] = headline(random), random.choice(WORDS)
        shown = random.sample(sorted(articles)[-12:], 8)
        token = f"?sid={random.getrandbits(40):x}" * has_token
        rows = [
            Row(title, form.format(section=section, slug=slug(title), id=number) + token, truth=str(number))
            for number in shown
            for title, section in [articles[number]]
        ]
        # The top story is in the list too.
        reader.read([*rows, rows[0]._replace(title="Top: " + rows[0].title)], redefined=False)


@histories
@given(
    seeds,
    st.permutations(["/posts/{id}", "/blog/2026/05/{slug}", "/{slug}.html", "/?p={id}", "//new.example/read/{slug}/"]),
    st.booleans(),
    st.booleans(),
)
def test_a_blog_that_moves_its_permalinks_to_and_fro(seed, forms, is_dated, with_redesign):
    random, reader = Random(seed), Reader()
    titles = list(dict.fromkeys(headline(random) for _ in range(30)))
    form = forms[0]
    for turn in range(16):
        before, form = form, random.choice(forms[:2]) if random.random() < 0.3 else form
        # The latest posts, and one from the archive.
        shown = dict.fromkeys([*range(turn + 6, turn, -1), random.randint(0, turn)])
        rows = [
            Row(titles[n], form.format(id=n + 1, slug=slug(titles[n])), 40 - n if is_dated else None, truth=str(n))
            for n in shown
        ]
        reader.read(rows, redefined=with_redesign and form != before)
