"""Fit the models to the rows, write them into the package, and print cross-validated figures: python -m training.fit"""

import json
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from feedspiders.detect import models as shipped
from feedspiders.detect.html.titles import chance_of, sureness_of
from feedspiders.detect.lists import LIKELY, SURE, doubt_about
from feedspiders.detect.models import Features, Model, chances, lead
from training.features import MODELS
from training.rows import Option, PageRow, RunRow, read_rows

Models = dict[str, Model]

FOLDS = 5
# A weight that the pages say little about stays near this size, with its feature's sign.
_EXPECTED = 1.0
# How hard it is pulled there.
_PENALTY = 0.2
# What a made page counts for, beside a real one.
_MADE = 3.0
# Users mostly give pages that have a list, and most labelled pages have none. A list counts this much more.
_LIST = 2.0
# A feature that every row of a yes-or-no model has. Its weight is the bias.
_BIAS = "bias"


class Question(NamedTuple):
    """A choice among options, of which at least one is right."""

    options: Sequence[Features]
    right: Sequence[bool]
    weight: float


def fit(name: str, questions: list[Question]) -> Model:
    """The weights under which the right options are likeliest, where chances follow the exponent of the scores."""
    questions = [one for one in questions if any(one.right) and not all(one.right)]
    features = MODELS[name]
    columns = {feature: at for at, feature in enumerate([*features, _BIAS])}
    options = [option for one in questions for option in one.options]
    values = np.zeros((len(options), len(columns)))
    for row, option in enumerate(options):
        known = option.keys() & columns.keys()
        values[row, [columns[feature] for feature in known]] = [option[feature] for feature in known]
    right = np.array([is_right for one in questions for is_right in one.right])
    sizes = np.array([len(one.options) for one in questions])
    starts, weights = np.cumsum(sizes) - sizes, np.array([one.weight for one in questions])
    penalty = np.array([_PENALTY] * len(features) + [1e-3])
    expected = np.array([_EXPECTED * feature.sign for feature in features.values()] + [0])

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        scores = values @ coefficients
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        of_all, of_right = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        excess = odds / np.repeat(of_all, sizes) - odds * right / np.repeat(of_right, sizes)
        total = weights @ np.log(of_all / of_right) + penalty @ (coefficients - expected) ** 2 / 2
        return total, values.T @ (excess * np.repeat(weights, sizes)) + penalty * (coefficients - expected)

    bounds = [(0, None) if feature.sign > 0 else (None, 0) for feature in features.values()] + [(None, None)]
    found = minimize(loss, np.zeros(len(columns)), jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-10).x
    *fitted, bias = (round(float(value), 2) + 0.0 for value in found)
    usual = values[values.any(axis=1)].mean(axis=0)
    wording = {name: (round(float(usual[columns[name]]), 2), one.higher, one.lower) for name, one in features.items()}
    return Model(bias, dict(zip(features, fitted, strict=True)), wording)


def _weight(page: PageRow) -> float:
    return _MADE if page.is_made else 1


def _choice(page: PageRow, options: Sequence[Option | RunRow]) -> Question:
    return Question([one.features for one in options], [one.right for one in options], _weight(page))


def _yes_or_no(page: PageRow, features: Features, is_yes: bool, weight: float = 1) -> Question:
    return Question([features | {_BIAS: 1}, {}], [is_yes, not is_yes], weight * _weight(page))


def _thread_or_not(page: PageRow) -> Question:
    options = [one.features | page.features | {_BIAS: 1} for one in page.posts]
    return Question([*options, {}], [*(one.right for one in page.posts), page.kind != "thread"], _weight(page))


def _best(model: Model, options: Sequence[Option | RunRow]) -> tuple[int, float, list[float]]:
    """The position and the score of the likeliest option, and the scores of its rivals."""
    scores = [model.score(one.features) for one in options]
    best = scores.index(max(scores))
    return best, scores[best], [score for at, score in enumerate(scores) if at != best and at not in options[best].like]


def _best_run(models: Models, page: PageRow) -> tuple[RunRow, Features]:
    """With all that the models go by."""
    at, score, rivals = _best(models["links"], page.runs)
    run = page.runs[at]
    return run, run.features | page.features | run.outcome | {"lead": lead(score, rivals)}


def _best_titles(models: Models, run: RunRow) -> tuple[bool, tuple[Features, float, list[float]]]:
    """Whether they are right, and their features, their score and the scores of their rivals."""
    at, score, rivals = _best(models["title"], run.titles)
    return run.titles[at].right if at else run.written_titles_are_right, (run.titles[at].features, score, rivals)


def _fit_rankers(pages: list[PageRow]) -> Models:
    lists = [page for page in pages if page.kind == "list"]
    # One run speaks for the titles of its page.
    titled = [
        (page, max(page.runs, key=lambda run: (run.right, len(run.like), bool(run.titles))))
        for page in lists
        if page.runs
    ]
    return {
        "title": fit("title", [_choice(page, run.titles) for page, run in titled]),
        "links": fit("links", [_choice(page, [*page.runs, *map(Option, page.outsiders)]) for page in lists]),
    }


def fit_all(pages: list[PageRow]) -> Models:
    """The models that judge a choice learn from choices by rankers that had not seen the page, as on a user's page."""
    folds = by_source([page for page in pages if not page.is_made])
    rankers = {fold: _fit_rankers([one for one in pages if folds.get(one.name) != fold]) for fold in range(FOLDS)}
    models = _fit_rankers(pages) | {"thread": fit("thread", [_thread_or_not(page) for page in pages])}
    has_list, links, titles = [], [], []
    for page in (page for page in pages if page.runs):
        unseeing = models if page.is_made else rankers[folds[page.name]]
        run, features = _best_run(unseeing, page)
        if page.kind == "none" or run.right:
            has_list.append(_yes_or_no(page, features, page.kind == "list", _LIST if page.kind == "list" else 1))
        if page.kind == "list":
            links.append(_yes_or_no(page, features, run.right))
        if run.right:
            is_right, choice = _best_titles(unseeing, run)
            titles.append(_yes_or_no(page, sureness_of(*choice), is_right))
    judges = {"has_list": has_list, "links_are_right": links, "title_is_right": titles}
    return models | {name: fit(name, questions) for name, questions in judges.items()}


class Answer(NamedTuple):
    page: PageRow
    # What is wrong: "", "thread", "no list", "list", "links", "titles" or "posts".
    fault: str
    is_doubted: bool
    # The chance that was given to this answer.
    confidence: float


def answer(models: Models, page: PageRow) -> Answer:
    """What `detect_lists` does, on a page's rows."""
    *each, none = chances([*(models["thread"].score(one.features | page.features) for one in page.posts), 0])
    if 1 - none >= LIKELY:
        fault = "thread" if page.kind != "thread" else "" if page.posts[each.index(max(each))].right else "posts"
        return Answer(page, fault, 1 - none < SURE, 1 - none)
    if not page.runs:
        return Answer(page, "" if page.kind == "none" else "no list", False, 1)
    run, features = _best_run(models, page)
    has_list, links = models["has_list"].chance(features), models["links_are_right"].chance(features)
    are_titles_right, of_titles = _best_titles(models, run) if run.right else (False, None)
    titles = chance_of(models["title_is_right"], *of_titles) if of_titles else 1
    is_doubted = doubt_about(has_list, links, titles) is not None
    if has_list < LIKELY:
        return Answer(page, "" if page.kind == "none" else "no list", is_doubted, 1 - has_list)
    fault = "list" if page.kind != "list" else "links" if not run.right else "" if are_titles_right else "titles"
    return Answer(page, fault, is_doubted, has_list * links * titles)


def by_site(pages: list[PageRow]) -> dict[str, int]:
    return {page.name: zlib.crc32(page.site.encode()) % FOLDS for page in pages}


def by_source(pages: list[PageRow]) -> dict[str, int]:
    """The largest sources are dealt out first, each to the emptiest fold. A page without one goes by its site."""
    sizes, folds, fold_of = Counter(page.source or page.site for page in pages), [0] * FOLDS, {}
    for source, size in sizes.most_common():
        fold_of[source] = folds.index(min(folds))
        folds[fold_of[source]] += size
    return {page.name: fold_of[page.source or page.site] for page in pages}


def cross_validate(pages: list[PageRow], deal: Callable[[list[PageRow]], dict[str, int]]) -> Iterator[Answer]:
    """Each real page's answer, from models that were fitted without its fold."""
    folds = deal([page for page in pages if not page.is_made])
    for fold in range(FOLDS):
        models = fit_all([page for page in pages if page.is_made or folds[page.name] != fold])
        yield from (answer(models, page) for page in pages if not page.is_made and folds[page.name] == fold)


def figures(pages: list[PageRow]) -> str:
    """A table in Markdown."""
    columns = [list(cross_validate(pages, deal)) for deal in (by_site, by_source)]
    lines = ["| On pages that the models have not seen | Folds by site | Folds by source |", "|---|---|---|"]

    def line(label: str, among: Callable[[Answer], object], counts: Callable[[Answer], object]) -> None:
        cells = []
        for answers in columns:
            counted = [bool(counts(one)) for one in answers if among(one)]
            cells.append(f"{sum(counted)} of {len(counted)} ({sum(counted) / max(len(counted), 1):.1%})")
        lines.append(f"| {label} | {' | '.join(cells)} |")

    for kind, label in (("list", "Lists"), ("none", "Pages without a list"), ("thread", "Threads")):

        def is_of_kind(one: Answer, kind: str = kind) -> bool:
            return one.page.kind == kind

        line(f"{label}: right", is_of_kind, lambda one: not one.fault)
        line(f"{label}: wrong, and not `unsure`", is_of_kind, lambda one: one.fault and not one.is_doubted)
        line(f"{label}: right, but `unsure`", is_of_kind, lambda one: not one.fault and one.is_doubted)
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 1.01)):

        def is_in_band(one: Answer, low: float = low, high: float = high) -> bool:
            return low <= one.confidence < high

        line(f"Right, with a confidence of {low:.0%} to {min(high, 1):.0%}", is_in_band, lambda one: not one.fault)
    return "\n".join(lines)


def model_file(model: Model) -> str:
    """One line for each feature that counts, the weightiest first."""
    lines = []
    for name, weight in sorted(model.weights.items(), key=lambda pair: -abs(pair[1])):
        usual, higher, lower = model.wording[name]
        said = {key: phrase for key, phrase in (("higher", higher), ("lower", lower)) if phrase}
        if weight:
            lines.append(f'    "{name}": {json.dumps({"weight": weight, "usual": usual, **said})}')
    return f'{{\n  "bias": {model.bias},\n  "features": {{\n' + ",\n".join(lines) + "\n  }\n}\n"


def main(options: list[str]) -> None:
    pages = read_rows()
    models = fit_all(pages)
    for name, model in models.items():
        Path(shipped.__file__).with_name(f"{name}.json").write_text(model_file(model), encoding="utf-8")
    print(figures(pages))
    if "--faults" in options:
        made = (answer(models, page) for page in pages if page.is_made)
        for one in (*cross_validate(pages, by_site), *made):
            if one.fault or (one.page.is_made and one.is_doubted):
                print(f"{one.page.kind:6} {one.fault:8} {one.confidence:.2f} {one.page.name}")


if __name__ == "__main__":
    main(sys.argv[1:])
