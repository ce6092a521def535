"""How a page builds a text, such as a link, from the values of a row. The answer is a JMESPath."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from feedspiders.detect.json.columns import Column
from feedspiders.extract.json_paths import quoted, slug_of
from feedspiders.markup.links import clean_link

# Where the year, the month and the day stand in 2026-03-15.
_DATE_PARTS = ((0, 4), (5, 7), (8, 10), (0, 10))
_MAX_TEXT = 600


class _Piece(NamedTuple):
    path: str
    cells: list[str]


def link_path(columns: list[Column], links: Sequence[str], base_url: str) -> str | None:
    """The path that gives each row's link. The links are absolute and cleaned."""
    for column in columns:
        if all(clean_link(cell, base_url) == link for cell, link in zip(column.cells, links, strict=True)):
            return column.path
    origin = "{0.scheme}://{0.netloc}".format(urlsplit(base_url))
    if all(link.startswith(origin + "/") for link in links):
        links = [link.removeprefix(origin) for link in links]
    return built_path(columns, links) or built_path(columns, [unquote(link) for link in links])


def built_path(columns: list[Column], texts: Sequence[str]) -> str | None:
    """The path that gives each row's text: its values, with the same characters between them in every row."""
    # One text fits any rule, and a constant would be the same for the next item too.
    if len(set(texts)) < 2 or max(map(len, texts)) > _MAX_TEXT:
        return None
    pieces = [piece for piece in _pieces(columns) if all(map(str.__contains__, texts, piece.cells))]
    pieces.sort(key=lambda piece: -sum(map(len, piece.cells)))
    rests, steps, constant = list(texts), [], ""
    while any(rests):
        follows_word = constant[-1:].isalnum()
        if piece := next((one for one in pieces if _comes_next(one, rests, follows_word)), None):
            steps += [quoted(constant), piece.path] if constant else [piece.path]
            rests, constant = [rest[len(cell) :] for rest, cell in zip(rests, piece.cells, strict=True)], ""
        elif len({rest[:1] for rest in rests}) == 1:
            rests, constant = [rest[1:] for rest in rests], constant + rests[0][0]
        else:
            return None
        # "/jobs/40" and a last digit is no rule, but a part of a value that the rows do not hold.
        if piece and len(steps) > 1 and steps[-2][-2].isdecimal() and piece.cells[0][0].isdecimal() and follows_word:
            return None
    steps += [quoted(constant)] if constant else []
    return steps[0] if len(steps) == 1 else f"join('', [{', '.join(steps)}])"


def _comes_next(piece: _Piece, rests: list[str], follows_word: bool) -> bool:
    if not all(map(str.startswith, rests, piece.cells)):
        return False
    if len(set(piece.cells)) > 1:
        return True
    # A value that all rows share, such as their section, counts only as a whole folder of the link.
    cell = piece.cells[0]
    return not follows_word and len(cell) > 1 and "/" not in cell and rests[0][len(cell) : len(cell) + 1] == "/"


def _pieces(columns: list[Column]) -> Iterator[_Piece]:
    """Plain values come first, so that a slug in the row wins over one that is made from the title."""
    whole = [column for column in columns if column.filled == 1 and column.length < _MAX_TEXT]
    for column in whole:
        # `to_string` would turn a missing number into "null".
        yield _Piece(f"{column.path} && to_string({column.path})" if column.is_number else column.path, column.cells)
    for column in whole:
        if column.kind == "text" and all(slugs := [slug_of(cell) for cell in column.cells]):
            yield _Piece(f"slug({column.path})", slugs)
        elif column.kind == "date" and all(cell[4:5] == cell[7:8] == "-" and len(cell) > 9 for cell in column.cells):
            for start, end in _DATE_PARTS:
                yield _Piece(f"part({column.path}, `{start}`, `{end}`)", [cell[start:end] for cell in column.cells])
