"""The values of the keys that say which changes of a watched page are wanted."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, WithJsonSchema

from feedspiders.site.values import Lower

TextChange = Literal["added", "removed"]
PriceChange = Literal["drop", "rise", "restock", "sellout"]
TEXT_CHANGES, PRICE_CHANGES = frozenset(get_args(TextChange)), frozenset(get_args(PriceChange))
# In watch_selector, this starts a JMESPath for a JSON document.
JSON_PATH = "json:"


def _least_change(value: Any) -> str:
    # "1,000" could be one or a thousand, so a comma needs one or two decimals.
    found = re.fullmatch(r"(\d{1,12}(?:\.\d{1,6}|,\d\d?)?)\s*(%?)", str(value))
    if not found or not float(number := found[1].replace(",", ".")):
        raise ValueError(f'must be a share such as "10%" or an amount such as 5, above 0, not {value!r}')
    return number + found[2]


ChangeKind = Annotated[Literal[TextChange, PriceChange], Lower]
LeastChange = Annotated[
    str, BeforeValidator(_least_change), WithJsonSchema({"type": ["number", "string"], "examples": ["10%", 5]})
]
