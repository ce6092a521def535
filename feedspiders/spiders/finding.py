"""Finding spiders in the package and in the home's spiders/ folder."""

import inspect
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.spider import iter_spider_classes

from feedspiders.errors import describe_exception, did_you_mean, is_library
from feedspiders.markup.text import digest
from feedspiders.store.paths import HOME_VARIABLE, Home

# The home's folder is imported as a package of this name, so that its modules can import each other.
_PACKAGE = "feedspiders_home_spiders"


class HomeSpiderLoader(SpiderLoader):
    """A file that cannot be imported is an error only for the sites that need a spider which is then missing."""

    def __init__(self, settings: BaseSettings) -> None:
        # A settings module may name only its own spiders.
        modules = dict.fromkeys([__package__, *settings.getlist("SPIDER_MODULES")])
        warns_only = settings.getbool("SPIDER_LOADER_WARN_ONLY")
        super().__init__(BaseSettings({"SPIDER_MODULES": list(modules), "SPIDER_LOADER_WARN_ONLY": warns_only}))
        self._own: dict[str, type[Spider]] = {}
        self._broken: list[str] = []
        folder = Home.find(settings.get(HOME_VARIABLE)).spiders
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
        if spider_name not in self.list():
            missing = f'there is no spider "{spider_name}"{did_you_mean(spider_name, self.list())}'
            raise KeyError("; ".join([missing, *(self._broken or ["`scrapy list` shows the spiders"])]))
        return self._own.get(spider_name) or super().load(spider_name)

    def list(self) -> list[str]:
        return [*{**dict.fromkeys(super().list()), **self._own}]


def digests_of(spider_class: type[Spider], home: Home) -> tuple[str, str]:
    """Of its module, and of the home's other code. They make an edit apply though the page is unchanged."""
    own = ""
    with suppress(OSError, KeyError):
        own = digest(inspect.getsource(sys.modules[spider_class.__module__]))
    loaded = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    # A module that a function imports may not be loaded yet.
    paths = {*home.spiders.rglob("*.py"), *home.root.glob("*.py")}
    # The home may be the checkout, with this package and its libraries in it.
    paths |= {Path(path) for path in loaded if path.startswith(f"{home.root}/") and not is_library(path)}
    return own, digest([path.read_bytes() for path in sorted(paths) if path.is_file()])
