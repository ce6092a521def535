from feedspiders.detect.regions import Region as Entry
from feedspiders.detect.regions import kind_of, spread
from feedspiders.detect.regions import regions_of as entries_of

__all__ = ["Entry", "entries_of", "kind_of", "spread"]
