"""From an entry of sites.json, as people type it, to a Site or to what is wrong with it."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from feedspiders.errors import DefinitionError, did_you_mean
from feedspiders.site.conflicts import conflicts_in
from feedspiders.site.model import KEYS, NAME, NAME_RULE, NOT_IN_DEFAULTS, Site, canonical_key

_KEYS_OF_A_MERGED_FEED = {*KEYS[: KEYS.index("merge") + 1], "include", "exclude", "limit"}


def parse_site(name: str, definition: Any, defaults: Mapping[str, Any] | None = None) -> Site:
    """Validate one entry of sites.json, or raise DefinitionError with every wrong key."""
    if not NAME.fullmatch(name):
        raise DefinitionError(name, {"name": NAME_RULE})
    if not isinstance(definition, Mapping):
        raise DefinitionError(name, {"": 'a site is an object such as {"url": "https://example.org/news"}'})
    problems: dict[str, str] = {}
    own = _canonical(definition, problems)
    values = _canonical(defaults or {}, problems, "defaults.") | own
    try:
        site = Site(name=name, **{key: value for key, value in values.items() if value is not None})
    except ValidationError as error:
        for problem in error.errors():
            path = [
                str(part) for part in problem["loc"] if isinstance(part, str) and part not in ("", "[key]", "prefixed")
            ]
            key = ".".join(path if path[0] in own else ["defaults", *path])
            problems.setdefault(key, _explain(problem))
    else:
        problems = problems or conflicts_in(site)
        ignored = (key for key, value in own.items() if value is not None and key not in _KEYS_OF_A_MERGED_FEED)
        for key in ignored if site.merge and not problems else ():
            problems[key] = "has no effect on a merged feed; set it in the sites that are merged"
    if problems:
        raise DefinitionError(name, problems)
    return site


def _canonical(definition: Mapping[str, Any], problems: dict[str, str], where: str = "") -> dict[str, Any]:
    values: dict[str, Any] = {}
    for written, value in definition.items():
        key = canonical_key(written)
        if key is None:
            problems[where + written] = "unknown key" + (
                did_you_mean(written, KEYS) or "; remove it, or put // before it"
            )
        elif key in values:
            problems[where + written] = f'repeats "{key}"; keep one of the two'
        elif where and key in NOT_IN_DEFAULTS:
            problems[where + written] = "belongs in a site, not in the defaults"
        else:
            # A body is sent as it was written.
            values[key] = (value or None) if key == "body" and value != {} else _trimmed(value)
    return values


def _trimmed(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, list):
        return [_trimmed(member) for member in value]
    if isinstance(value, dict):
        members = ((key.strip(), _trimmed(member)) for key, member in value.items())
        return {key: member for key, member in members if member is not None}
    return value


def _explain(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    plain = {"missing": "is required", "extra_forbidden": "unknown key"}
    wanted = {
        "string_type": "must be text in quotes",
        "dict_type": "must be an object of names and values",
        "model_type": "must be an object of names and values",
        "bool_parsing": "must be true or false",
        "bool_type": "must be true or false",
        "int_parsing": "must be a whole number",
        "string_pattern_mismatch": "must be a name without spaces or punctuation",
    }.get(problem["type"], problem["msg"].replace("Input should", "must"))
    # A wrong header or cookie may be a secret.
    given = "" if problem["loc"][0] in ("headers", "cookies", "proxy") else f", not {problem['input']!r:.80}"
    return plain.get(problem["type"], wanted + given)
