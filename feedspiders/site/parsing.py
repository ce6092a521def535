"""From an entry of sites.json, as people type it, to a Site or to what is wrong with it."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from feedspiders.errors import DefinitionError, did_you_mean
from feedspiders.problems import Reason
from feedspiders.site.conflicts import conflicts_in
from feedspiders.site.model import KEYS, NAME, NAME_RULE, Site, canonical_key, keys_with
from feedspiders.site.secret_arguments import hidden_arguments, with_arguments
from feedspiders.site.traits import Trait

# Both say when to crawl, so a site's own one cancels either in the defaults.
_TIMING_KEYS = {"interval", "schedule"}


def parse_site(name: str, definition: Any, defaults: Mapping[str, Any] | None = None) -> Site:
    """Validate one entry of sites.json, or raise DefinitionError with every wrong key."""
    if not NAME.fullmatch(name):
        raise DefinitionError(name, {"name": NAME_RULE})
    if not isinstance(definition, Mapping):
        raise DefinitionError(name, {"": 'a site is an object such as {"url": "https://example.org/news"}'})
    problems: dict[str, Reason] = {}
    own = _canonical(definition, problems)
    values = _canonical(defaults or {}, problems, "defaults.")
    if any(own.get(key) is not None for key in _TIMING_KEYS):
        values |= dict.fromkeys(_TIMING_KEYS)
    values |= own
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
        ignored = (key for key, value in own.items() if value is not None and key not in keys_with(Trait.MERGED))
        for key in ignored if site.merge and not problems else ():
            problems[key] = "has no effect on a merged feed; set it in the sites that are merged"
    if problems:
        raise DefinitionError(name, problems)
    if hidden := hidden_arguments(site.url):
        public = tuple(with_arguments(url, hidden) for url in site.url)
        return site.model_copy(update={"url": public, "secret_url": site.url})
    return site


def _canonical(definition: Mapping[str, Any], problems: dict[str, Reason], where: str = "") -> dict[str, Any]:
    values: dict[str, Any] = {}
    for written, value in definition.items():
        key = canonical_key(written)
        if key is None:
            problems[where + written] = "unknown key" + (
                did_you_mean(written, KEYS) or "; remove it, or put // before it"
            )
        elif key in values:
            problems[where + written] = f'repeats "{key}"; keep one of the two'
        elif where and key in keys_with(Trait.PER_SITE):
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
        "float_parsing": "must be a number such as 399.5",
        "too_short": "must not be empty",
        "string_pattern_mismatch": "must be a name without spaces or punctuation",
    }.get(problem["type"], problem["msg"].replace("Input should", "must"))
    given = f", not {problem['input']!r:.80}" if problem["loc"][0] in keys_with(Trait.SHOWN) else ""
    return plain.get(problem["type"], wanted + given)
