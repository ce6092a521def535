"""The shipped weights, and the figures in the manual, follow from the committed rows."""

from pathlib import Path

import pytest

from feedspiders.detect import detect_lists
from feedspiders.detect.models import model
from feedspiders.extract.page import Page
from training import fit
from training.features import MODELS
from training.made import made_pages
from training.measure import measure
from training.rows import read_rows

ROWS = read_rows()
MADE = {row.name: row for row in ROWS if row.is_made}
SOME_MADE_PAGES = list({page.name: page for page in made_pages()}.values())[::5]


def test_the_shipped_weights_follow_from_the_rows():
    for name, fitted in fit.fit_all(ROWS).items():
        shipped = model(name)
        # Another release of SciPy may round the last digit the other way.
        assert dict.fromkeys(fitted.weights, 0) | shipped.weights == pytest.approx(fitted.weights, abs=0.03), name
        assert shipped.bias == pytest.approx(fitted.bias, abs=0.03), name


def test_the_manual_quotes_the_cross_validated_figures():
    assert fit.figures(ROWS) in (Path(__file__).parents[2] / "docs/performance.md").read_text(encoding="utf-8")


def test_the_rows_are_what_the_code_measures_today():
    """If this fails, a feature has changed: measure and fit again."""
    for page in SOME_MADE_PAGES:
        for now, stored in zip(measure(page).runs, MADE[page.name].runs, strict=True):
            assert now.features == stored.features, page.name


def test_the_figures_count_the_answers_that_detection_gives():
    shipped = {name: model(name) for name in MODELS}
    for page in SOME_MADE_PAGES:
        found, answer = detect_lists(Page(page.url, page.html), 1), fit.answer(shipped, MADE[page.name])
        if page.kind != "none":
            chance = found[0].confidence * found[0].title_confidence
            assert chance == pytest.approx(answer.confidence, abs=0.05), page.name


def test_every_feature_of_a_model_is_measured():
    measured = {name for page in ROWS for name in page.features} | {"lead"}
    for page in ROWS:
        options = [*page.posts, *page.runs, *(option for run in page.runs for option in run.titles)]
        measured.update(*(option.features for option in options), *(run.outcome for run in page.runs))
    assert {name for features in MODELS.values() for name in features} <= measured
