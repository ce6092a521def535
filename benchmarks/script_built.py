"""Pages that a script builds from data, and the API behind them. They list the same stories as the static page."""

import json

from benchmarks.pages import ITEMS, SUMMARY

_CARD = "story => `<div class=story><h2><a href=/news/${story.id}>${story.name}</a></h2><p>${story.text}</p></div>`"
_DRAW = f"data => document.querySelector('main').innerHTML = data.stories.map({_CARD}).join('')"
_SHELL = "<!doctype html><title>Local news</title><main></main>"

FETCHING_PAGE = f"{_SHELL}<script>fetch('/api').then(answer => answer.json()).then({_DRAW})</script>"


def answer(newest: int) -> str:
    """No row holds its address."""
    numbers = range(newest + ITEMS, newest, -1)
    stories = [{"id": n, "name": f"Story number {n} of the local news", "text": f"{SUMMARY}{n}"} for n in numbers]
    return json.dumps({"stories": stories})


def page_with_state(newest: int) -> str:
    return f"{_SHELL}<script>window.state = {answer(newest)}; ({_DRAW})(state)</script>"
