"""The kinds of field in the form. Each turns a key's value into the text that its control holds, and back."""

import csv
import json
import re
from contextlib import suppress
from typing import Any

from feedspiders.extract.prices import CURRENCY, price_in
from feedspiders.site.values import as_list, lacks_scheme

_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_SWITCH_WORDS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BETWEEN_URLS = re.compile(r"[,;]?\s+(?=https?://)", re.IGNORECASE)
_AMOUNT = re.compile(rf"(?:{CURRENCY} ?)?\d[\d.,' ]{{0,20}}(?:{CURRENCY})?")
_IN_FIELD = re.compile(r"([\w:.-]+) = (.+)")


class Text:
    # The macro of controls.html that shows it.
    control = "line"

    def text_of(self, value: Any) -> str:
        return " ".join(" ".join(map(str, as_list(value))).splitlines())

    def value_of(self, text: str) -> Any:
        """`text` is not empty. Raises ValueError with a cause for the user."""
        return text


class Number(Text):
    def value_of(self, text: str) -> Any:
        return _number(text)


class Duration(Text):
    def text_of(self, value: Any) -> str:
        text = super().text_of(value)
        if not _NUMBER.fullmatch(text):
            return text
        unit = next((unit for unit, size in _UNITS.items() if float(text) and not float(text) % size), "s")
        return f"{float(text) / _UNITS[unit]:.15g}{unit}"

    def value_of(self, text: str) -> Any:
        # sites.json takes a bare number for seconds, which is rarely what someone who types one means.
        if _NUMBER.fullmatch(text) and float(text):
            raise ValueError(f"needs a unit: {text}s, {text}m, {text}h or {text}d for seconds, minutes, hours or days")
        return text


class Addresses(Text):
    def value_of(self, text: str) -> Any:
        """As people type them: with spaces or commas between them, and "https://" going without saying."""
        typed = []
        for part in filter(None, _BETWEEN_URLS.split(text)):
            words = re.split(r"[,;]?\s+", part)
            # A whole address may hold a space, as in "/annual report.html".
            typed += words if all(map(lacks_scheme, words)) else [part]
        urls = [f"https://{url}" if lacks_scheme(url) else url for url in typed]
        return urls if len(urls) > 1 else next(iter(urls), None)


class Words(Text):
    """With commas between them. One that holds a comma stands in quotes."""

    def text_of(self, value: Any) -> str:
        words = map(str, as_list(value))
        quoted = ('"{}"'.format(word.replace('"', '""')) if re.search('^"|,', word) else word for word in words)
        return super().text_of(", ".join(quoted))

    def value_of(self, text: str) -> Any:
        words = next(csv.reader([text[: csv.field_size_limit()]], skipinitialspace=True))
        return list(dict.fromkeys(filter(None, map(str.strip, words))))


class Choice(Text):
    def __init__(self, options: dict[str, str], control: str = "menu") -> None:
        """`options` are the labels, by value."""
        self.options, self.control = options, control

    def text_of(self, value: Any) -> str:
        text = super().text_of(value)
        word = str(_SWITCH_WORDS.get(text.lower(), text)).lower()
        return next((option for option in self.options if option.lower() == word), text)

    def value_of(self, text: str) -> Any:
        return _SWITCH_WORDS.get(text, text)


class Lines(Text):
    control = "lines"

    def text_of(self, value: Any) -> str:
        return "\n".join(map(super().text_of, as_list(value)))

    def value_of(self, text: str) -> Any:
        return text.splitlines()


class Choices(Lines):
    control = "checkboxes"

    def __init__(self, options: dict[str, str]) -> None:
        self.options = options

    def text_of(self, value: Any) -> str:
        chosen = super().text_of(value).lower().splitlines()
        return "\n".join(option for option in self.options if option in chosen)


class Pairs(Lines):
    """Lines such as "price = .amount"."""

    def __init__(self, member: Text) -> None:
        self._member = member

    def text_of(self, value: Any) -> str:
        if not isinstance(value, dict):
            return super().text_of(value)
        return super().text_of([f"{name} = {self._member.text_of(member)}" for name, member in value.items()])

    def value_of(self, text: str) -> Any:
        # Messages give their examples as sites.json has them.
        if text.startswith("{"):
            return Json().value_of(text)
        pairs = {}
        for line in text.splitlines():
            name, _, member = map(str.strip, line.partition("="))
            if not name or not member or name in pairs:
                raise ValueError(f'"{line}" needs a name of its own, then "=" and a value')
            pairs[name] = self._member.value_of(member)
        return pairs


class PriceLimits(Pairs):
    """A line such as "300" or "€299,99" is about the price, and "year = 2020" about another field."""

    def __init__(self) -> None:
        super().__init__(Number())

    def text_of(self, value: Any) -> str:
        return re.sub("(?m)^price = ", "", super().text_of(value))

    def value_of(self, text: str) -> Any:
        return super().value_of(text if text.startswith("{") else "\n".join(map(self._as_pair, text.splitlines())))

    @staticmethod
    def _as_pair(line: str) -> str:
        if "=" in line:
            return line
        if not (price := _AMOUNT.fullmatch(line) and price_in(line)):
            raise ValueError(f'"{line}" is no amount such as 300')
        return f"price = {price.amount}"


class FilterWords(Lines):
    """A line is a word, or "author = word" for one that is looked for in that field."""

    def text_of(self, value: Any) -> str:
        by_field = value if isinstance(value, dict) else {"": value}
        pairs = ((field, word) for field, words in by_field.items() for word in as_list(words))
        return super().text_of([f"{field} = {word}" if field else word for field, word in pairs])

    def value_of(self, text: str) -> Any:
        by_field: dict[str, list[str]] = {}
        for line in text.splitlines():
            field, word = named.groups() if (named := _IN_FIELD.fullmatch(line)) else ("", line)
            by_field.setdefault(field, []).append(word)
        return by_field[""] if list(by_field) == [""] else by_field


class Json(Lines):
    def text_of(self, value: Any) -> str:
        return "" if value is None else json.dumps(value, ensure_ascii=False)

    def value_of(self, text: str) -> Any:
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        raise ValueError('must be JSON, such as {"name": "value"}')


def _number(text: str) -> Any:
    """Other text stays, and is refused when the definition is checked."""
    if not _NUMBER.fullmatch(text):
        return text
    return float(text) if "." in text else int(text)
