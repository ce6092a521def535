"""Saying what a site follows on its page. The answer is kept in its store, so the site still heals after a redesign."""

from msgspec.structs import replace

from feedspiders.actions.previewing import question_about
from feedspiders.history.model import History
from feedspiders.history.notes import Lookout
from feedspiders.preview.messages import Option, Question
from feedspiders.site import Site
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.histories import open_history, save_store
from feedspiders.store.paths import Home


def options_question(definitions: Definitions, name: str) -> Question:
    """Its answer has the `options`. Raises UsageError for an unknown site or a wrong definition."""
    definitions.site(name)
    return question_about(definitions, name, definitions.written[name], with_options=True, afresh=True, sample=0)


def choose(home: Home, name: str, option: Option) -> None:
    """Follow this from the next crawl on, and end any doubt. The site need not have been crawled yet."""
    site = Definitions.read(home.sites_file).site(name)
    with home.locked(name):
        history, _ = open_history(home, name)
        save_store(home.store_file(name), _with_option(site, option, history))


def _with_option(site: Site, option: Option, history: History) -> History:
    notes, url = history.notes, option.url
    if is_redefined := notes.list_digest != site.list_digest:
        notes = replace(notes, choices={}, lookouts={}, bookmarks={}, list_digest=site.list_digest)
    if option.is_followed and not is_redefined and url in notes.choices:
        choice, lookout = notes.choices[url], notes.lookouts.get(url, Lookout())
        lookout = replace(lookout, doubt="", rival={}, is_settled=True)
    else:
        choice, lookout = replace(option.choice, is_chosen=True), Lookout(is_settled=True)
        memories = {other: memory for other, memory in notes.memories.items() if other != url}
        notes = replace(notes, memories=memories, fields=(), snapshot=None)
    lookouts = notes.lookouts | {url: lookout}
    notes = replace(notes, choices=notes.choices | {url: choice}, lookouts=lookouts, answers=notes.answers + 1)
    # Without the digest of a definition, the site is due at once.
    definition = history.record.definition if lookout.at else ""
    return replace(history, notes=notes, record=replace(history.record, doubt=notes.doubt, definition=definition))
