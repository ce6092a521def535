"""Finding spiders in the package and in the home's spiders/ folder."""

import sys
from functools import cached_property
from importlib import import_module
from types import ModuleType

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.spider import iter_spider_classes

from feedspiders.errors import describe_exception, did_you_mean
from feedspiders.site.definitions import Definitions
from feedspiders.spiders.selector2rss import FeedSpider, scrapy_command, spider_names
from feedspiders.store.paths import HOME_VARIABLE, Home

# The home's folder is imported as a package of this name, so that its modules can import each other.
_PACKAGE = "feedspiders_home_spiders"
# Scrapy's commands that work on a spider itself, and know no site.
_TRYING_OUT = ("check", "edit", "fetch", "genspider", "parse", "shell", "view")


class HomeSpiderLoader(SpiderLoader):
    """A file that cannot be imported is an error only for the sites that need a spider which is then missing."""

    def __init__(self, settings: BaseSettings) -> None:
        # A settings module may name only its own spiders.
        modules = dict.fromkeys([__package__, *settings.getlist("SPIDER_MODULES")])
        warns_only = settings.getbool("SPIDER_LOADER_WARN_ONLY")
        super().__init__(BaseSettings({"SPIDER_MODULES": list(modules), "SPIDER_LOADER_WARN_ONLY": warns_only}))
        self._own: dict[str, type[Spider]] = {}
        self._broken: list[str] = []
        self._home = Home.find(settings.get(HOME_VARIABLE))
        folder = self._home.spiders
        package = sys.modules.setdefault(_PACKAGE, ModuleType(_PACKAGE))
        package.__path__ = [str(folder)]
        for path in sorted(folder.glob("[!._]*.py")):
            try:
                module = import_module(f"{_PACKAGE}.{path.stem}")
            except (Exception, SystemExit) as error:
                self._broken.append(f"{path} cannot be loaded: {describe_exception(error)}")
            else:
                self._own |= {spider.name: spider for spider in iter_spider_classes(module)}

    def load(self, spider_name: str) -> type[Spider]:
        """An ordinary spider that a site names comes with a stand-in, so that any command or script writes its feed."""
        if spider_name not in self.list():
            missing = f'there is no spider "{spider_name}"{did_you_mean(spider_name, self.list())}'
            raise KeyError("; ".join([missing, *(self._broken or ["`scrapy list` shows the spiders"])]))
        found = self._own.get(spider_name) or super().load(spider_name)
        if issubclass(found, FeedSpider) or scrapy_command() in _TRYING_OUT or spider_name not in self._with_sites:
            return found
        return type(found.__name__, (FeedSpider,), {"name": spider_name, "stands_in_for": found})

    @cached_property
    def _with_sites(self) -> set[str]:
        return spider_names(Definitions.read_or_empty(self._home.sites_file))

    def list(self) -> list[str]:
        return [*{**dict.fromkeys(super().list()), **self._own}]
