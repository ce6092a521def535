"""All that can be found wrong in a home without fetching."""

from collections.abc import Iterator

from feedspiders.components import refused_settings
from feedspiders.errors import DefinitionError
from feedspiders.fetch.secrets import Secrets
from feedspiders.home.privacy import still_published
from feedspiders.notify.receivers import receiver_problems, unset_variables
from feedspiders.runner import project_settings
from feedspiders.site import Site
from feedspiders.site.definitions import Definitions
from feedspiders.spiders.finding import HomeSpiderLoader
from feedspiders.spiders.selector2rss import site_spider_class
from feedspiders.store.paths import Home

_SHORTEST_USUAL_INTERVAL = 60


def check_home(home: Home) -> tuple[int, list[DefinitionError], list[str]]:
    """The number of sites, the errors, and the warnings. Raises UsageError if sites.json or the settings are broken."""
    definitions, settings = Definitions.read(home.sites_file), project_settings(home)
    sites, errors = definitions.validate()
    warnings = list(refused_settings(settings))
    for name, reason in still_published(home, definitions).items():
        warnings.append(f'the next crawl moves the feed "{name}" from output/ to private/, since {reason}')
    spider_loader = HomeSpiderLoader(settings) if any(site.spider for site in sites) else None
    for site in sites:
        # The crawl may well run with another environment than this check, so these are no errors.
        warnings += map(str, _unset_variables(site))
        if not site.schedule and site.interval < _SHORTEST_USUAL_INTERVAL:
            hint = f'is only {site.interval:g} s; a number alone means seconds, and minutes are written "30m"'
            warnings.append(str(definitions.located(DefinitionError(site.name, {"interval": hint}))))
        try:
            if spider_loader and site.spider:
                site_spider_class(spider_loader, site)
            if problems := receiver_problems(site):
                raise DefinitionError(site.name, problems)
        except DefinitionError as error:
            errors.append(definitions.located(error))
    return len(sites), errors, warnings


def _unset_variables(site: Site) -> Iterator[DefinitionError]:
    try:
        Secrets(site)
    except DefinitionError as error:
        yield error
    if unset := unset_variables(site):
        yield DefinitionError(site.name, unset)
