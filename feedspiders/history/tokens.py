"""Finding the part of a link that changes while the item stays the same, such as a session token."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from feedspiders.extract.links import link_key
from feedspiders.history.model import Entry
from feedspiders.history.pairing import differ

# A link's parts by name: "host", "/0" and on for its path, "?name" for its arguments, and "#".
Parts = dict[str, str]

# In place of a part's name: the links only number the rows, so every number in them is a token.
POSITION = "position"

_COUNTER = re.compile(r"[\d.-]{0,9}")
# Letters and digits that take turns, unlike those of "June2026" or a slug.
_RANDOM = re.compile(r"\.?(?=.*\d[A-Za-z]+\d)(?!.*[a-z]{3}[-_])[\w=~-]{8,}")
_NUMBER = re.compile(r"\d+")


def parts_of(link: str) -> Parts:
    rest, _, fragment = link_key(link).partition("#")
    place, _, query = rest.partition("?")
    host, *segments = place.split("/")
    parts = {"host": host} | {f"/{position}": segment for position, segment in enumerate(segments)}
    for name, _, value in (pair.partition("=") for pair in query.split("&") if pair):
        parts[f"?{name}"] = parts.get(f"?{name}", "") + value
    return parts | {"#": fragment} if fragment else parts


def key_without(link: str, tokens: Collection[str]) -> str:
    if POSITION in tokens:
        return _NUMBER.sub("", link_key(link))
    return _joined(parts_of(link), tokens) if tokens else link_key(link)


def _joined(parts: Parts, tokens: Collection[str]) -> str:
    return "\n".join(f"{name}={value}" for name, value in parts.items() if name not in tokens)


def counts_rows(drafts: Sequence[Entry], stored: Sequence[Entry]) -> bool:
    """Whether links such as #item-2 name a place on the page: items kept their titles, and others got their links."""
    now = {link_key(draft.link): draft.title for draft in drafts}
    before = {link_key(entry.link): entry.title for entry in stored if entry.last_seen is None}
    taken_over = [key for key, title in before.items() if now.get(key, title) != title]
    if not taken_over:
        return False
    shapes = {(title, _NUMBER.sub("", key)) for key, title in now.items() if before.get(key) != title}
    moved = [key for key in taken_over if (before[key], _NUMBER.sub("", key)) in shapes]
    in_range = [key for key in moved if any(int(number[:9]) <= len(drafts) for number in _NUMBER.findall(key)[-1:])]
    return len(in_range) >= (1 if all("#" in key for key in now) else 2)


def find_tokens(drafts: Sequence[Entry], stored: Sequence[Entry], earlier: Iterable[str]) -> tuple[str, ...]:
    """The parts that say nothing about which item a link means.

    Such a part changed in the links of items that kept their titles, and the page's links are distinct without it.
    """
    stored_keys = {link_key(entry.link) for entry in stored}
    namesakes: dict[str, list[Entry]] = defaultdict(list)
    for entry in stored:
        namesakes[entry.title].append(entry)
    moved = [draft for draft in drafts if draft.title in namesakes and link_key(draft.link) not in stored_keys]
    if not moved and not earlier:
        return ()
    links = {key: parts_of(draft.link) for key, draft in {link_key(draft.link): draft for draft in drafts}.items()}
    changed = Counter(name for draft in moved for name in _changed_parts(draft, namesakes[draft.title]))
    convincing = [name for name, count in changed.most_common() if _convincing(name, count, links, stored_keys)]
    tokens: list[str] = []
    for name in dict.fromkeys([*convincing, *(name for name in earlier if name != POSITION)]):
        if len({_joined(parts, [*tokens, name]) for parts in links.values()}) == len(links):
            tokens.append(name)
    return tuple(tokens)


def _changed_parts(draft: Entry, namesakes: list[Entry]) -> list[str]:
    """The parts in which a link differs from the most similar one with its title, if all of them could be tokens."""
    new = parts_of(draft.link)
    # A title that very many items share says nothing, and comparing with them all would be slow.
    same_day = [entry for entry in namesakes[:50] if not differ(draft.date_text_digest, entry.date_text_digest)]
    options = []
    for old in (parts_of(entry.link) for entry in same_day):
        differing = sorted(name for name in new.keys() | old.keys() if new.get(name) != old.get(name))
        if all(name[0] in "?h#" or (_RANDOM.fullmatch(new.get(name, "")) and name in old) for name in differing):
            options.append(differing)
    return min(options, key=len, default=[])


def _convincing(name: str, changed: int, links: dict[str, Parts], stored_keys: set[str]) -> bool:
    carriers = {key: parts[name] for key, parts in links.items() if name in parts}
    if changed <= len(carriers.keys() & stored_keys) and changed < 3:
        return False
    if len(links) == 1:
        # With one link there is nothing to compare, so only a value that does not count up passes.
        return (
            name[0] == "?"
            and not all(map(_COUNTER.fullmatch, carriers.values()))
            and not _is_next_in_series(links, stored_keys)
        )
    if name == "host" or not carriers:
        return changed > 1
    counts = all(map(_COUNTER.fullmatch, carriers.values()))
    return len(carriers) > 1 and (not counts or len(carriers) == len(links) or changed >= 3)


def _is_next_in_series(keys: Iterable[str], stored_keys: set[str]) -> bool:
    """Whether a link differs from a stored one only in a short number, as week24.pdf does from week23.pdf."""
    short = re.compile(r"(?<!\d)\d{1,7}(?!\d)")
    return not {short.sub("", key) for key in keys}.isdisjoint(short.sub("", key) for key in stored_keys)
