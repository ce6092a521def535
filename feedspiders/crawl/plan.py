"""Which sites a crawl visits, and which merged feeds follow from them."""

from collections.abc import Callable, Collection, Iterator

from feedspiders.errors import DefinitionError, UsageError
from feedspiders.site import Site
from feedspiders.site.file.definitions import Definitions


def chosen_sites(
    definitions: Definitions,
    candidates: list[str],
    asked_for: Collection[str],
    spider: str | None,
    refuse: Callable[[str, UsageError], None],
) -> Iterator[Site]:
    """The candidates that are enabled or asked for by name, with the members of those that are merged feeds.

    With `spider`, only the sites that use it. A site that cannot be crawled goes to `refuse`.
    """
    waiting = list(dict.fromkeys(candidates))
    listed = set(waiting)
    for name in waiting:
        try:
            site = definitions.site(name)
            if spider and site.spider != spider and name in asked_for:
                raise UsageError(f'site "{name}" does not use the spider "{spider}"; set its "spider" key')
        except UsageError as error:
            if name in asked_for or not spider:
                refuse(name, error)
            continue
        if (site.enabled or name in asked_for) and spider in (None, site.spider):
            waiting += [member for member in dict.fromkeys(site.merge) if member not in listed]
            listed.update(site.merge)
            yield site


def merged_feeds_to_write(definitions: Definitions, crawled: Collection[str], chosen: Collection[str]) -> list[Site]:
    """The chosen ones, and the enabled ones with a member that was crawled. Each comes after its own members."""
    merged_names = dict.fromkeys(definitions.merged_names)
    touched, seen, in_order = set(crawled), set(), []

    def consider(name: str) -> None:
        if name in seen or name not in merged_names:
            return
        seen.add(name)
        try:
            site = definitions.site(name)
        except DefinitionError:
            return
        for member in site.merge:
            consider(member)
        if name in chosen or (site.enabled and not touched.isdisjoint(site.merge)):
            touched.add(name)
            in_order.append(site)

    for name in merged_names:
        consider(name)
    return in_order
