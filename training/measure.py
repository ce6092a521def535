"""Measure the labelled pages of some folders, and the made pages: python -m training.measure [FOLDER...]

The rows of pages that are in none of the folders stay as they are.
"""

import sys
from collections.abc import Container
from pathlib import Path

from feedspiders.detect.html import fields
from feedspiders.detect.html.context import PageContext
from feedspiders.detect.html.measures import MeasuredRun, Runs
from feedspiders.detect.html.outline import Outline
from feedspiders.detect.html.posts import Posts, measure_posts
from feedspiders.detect.lists import Written, outcome_of, write_run
from feedspiders.detect.models import Features
from feedspiders.detect.selectors.writing import write_posts
from feedspiders.extract.page import Page
from training.labels import RIGHT, Item, LabelledPage, items_of, read_folder
from training.made import made_pages
from training.rows import Option, PageRow, RunRow, read_rows, write_rows


def measure(labelled: LabelledPage) -> PageRow | None:
    """None for a page whose list is not in its HTML, but only in the data for its scripts."""
    context = PageContext(Outline(Page(labelled.url, labelled.html)))
    all_runs = Runs(context)
    runs, outsiders = all_runs.contenders, []
    if labelled.kind != "list":
        rows = [RunRow(_rounded(run.features, context.features)) for run in runs]
    elif _shows_its_list(context, labelled):
        written = [one for run in runs if (one := write_run(context, run))]
        rows = [_run_row(context, labelled, one, [each.run for each in written]) for one in written]
        outsiders = [_rounded(run.features, context.features) for run in all_runs.outsiders()]
    else:
        return None
    posts = [
        Option(_rounded(posts.features, context.features), _are_its_posts(context, labelled, posts))
        for posts in measure_posts(context, runs)
    ]
    names = (labelled.name, labelled.kind, labelled.site, labelled.source)
    return PageRow(*names, labelled.is_made, _rounded(context.features), rows, posts, outsiders)


def _shows_its_list(context: PageContext, labelled: LabelledPage) -> bool:
    outline = context.outline
    shown = [Item("", outline.address(link)) for link in outline.links]
    return labelled.is_made or 2 * len(labelled.match(outline.page, shown)[0]) >= len(labelled.items)


def _run_row(context: PageContext, labelled: LabelledPage, written: Written, runs: list[MeasuredRun]) -> RunRow:
    page = context.outline.page
    links, titles = labelled.judge(page, items_of(page, written.candidate))
    options = _title_rows(context, labelled, written)
    return RunRow(
        _rounded(written.run.features, context.features),
        links >= RIGHT,
        [at for at, run in enumerate(runs) if run is written.run or written.includes(run)],
        _rounded(outcome_of(context, written, runs)),
        options if links >= RIGHT or any(option.right for option in options) else [],
        titles >= RIGHT,
    )


def _title_rows(context: PageContext, labelled: LabelledPage, written: Written) -> list[Option]:
    """A title decides its item's link, so each is tried with its own."""
    outline, regions = context.outline, written.options[0].regions
    options = [shape.titles for shape in written.options if shape.titles]
    rows = []
    for option in options:
        links = [outline.address(link) if link else "" for link in fields.links(regions, option.parts)]
        pairs, _ = labelled.match(outline.page, list(map(Item, option.texts, links)))
        right = 2 * len(pairs) > len(regions) and labelled.share_of_right_titles(pairs) >= RIGHT
        like = [at for at, other in enumerate(options) if other is option or other.is_like(option)]
        rows.append(Option(_rounded(option.features), right, like))
    return rows


def _are_its_posts(context: PageContext, labelled: LabelledPage, posts: Posts) -> bool:
    found = write_posts(context.outline, posts) if labelled.kind == "thread" else None
    return bool(found and labelled.are_its_posts(items_of(context.outline.page, found, ("title", "description"))))


def _rounded(features: Features, without: Container[str] = ()) -> Features:
    return {
        name: rounded for name, value in features.items() if name not in without and (rounded := round(float(value), 2))
    }


def main(folders: list[str]) -> None:
    rows: dict[str, PageRow | None] = {row.name: row for row in read_rows() if not row.is_made}
    for folder in folders:
        for labelled in read_folder(Path(folder)):
            rows[labelled.name] = measure(labelled)
    kept = list(filter(None, [*rows.values(), *map(measure, made_pages())]))
    write_rows(kept)
    print(f"{len(kept)} pages; {sum(row is None for row in rows.values())} more have their list only in scripts")


if __name__ == "__main__":
    main(sys.argv[1:])
