"""What the web pages and the API may see, set and import of a definition. Each key's traits say so.

Whoever uses them must not be able to read the environment, run code or learn a secret from sites.json.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from feedspiders.errors import DefinitionError, UsageError
from feedspiders.fetch.addresses import Origin, origin_of
from feedspiders.importers.adding import Arrival, add_sites
from feedspiders.importers.file_kinds import translate
from feedspiders.importers.translation import BrokenFile
from feedspiders.limits import Limits
from feedspiders.notify.receivers import masked, receiver_problems
from feedspiders.site import KEYS, Site, Trait, keys_with, with_canonical_keys
from feedspiders.site.definitions import Definitions
from feedspiders.site.secret_keys import secrets_for_server, without_inherited_secrets
from feedspiders.site.secrets import HIDDEN, hidden_arguments, with_arguments
from feedspiders.site.values import as_list
from feedspiders.store.paths import Home

_EDITABLE, SHOWN = keys_with(Trait.EDITABLE), keys_with(Trait.SHOWN)
# Lists of secret addresses: they can be set, and are then shown only by their beginnings.
_MASKED = _EDITABLE - SHOWN

_PASSWORD_IN_URL = re.compile(r'//[^/?#"]*@')
_LONGEST_TEXT, _LONGEST_VALUE = 4_000, 40_000


def shown_definition(written: Any) -> dict[str, Any]:
    """Without its secrets. An unknown key is left out too, since it may be a misspelt secret."""
    keys = with_canonical_keys(written).items()
    return {key: _shown(key, value) for key, value in keys if key in SHOWN | _EDITABLE}


def accepted_definition(
    definitions: Definitions, name: str, own: Any, wanted: Mapping[str, Any]
) -> tuple[dict[str, Any], Site]:
    """The definition to save in place of `own`, and its site. Raises DefinitionError with every wrong key.

    `wanted` is an edit of `shown_definition(own)`. What it cannot set stays as it is.
    """
    own, problems = with_canonical_keys(own), dict[str, str]()
    definition = {key: value for key, value in own.items() if key not in _EDITABLE}
    for key, value in with_canonical_keys(wanted).items():
        try:
            definition |= _accepted_key(key, value, own.get(key))
        except ValueError as error:
            problems[key] = str(error)
    if not _servers(definition) <= _servers(own):
        if secrets := secrets_for_server(own):
            keys = " and ".join(secrets)
            problems["url"] = f"would send this site's {keys} to another server; change it in sites.json"
        definition |= without_inherited_secrets(definitions.defaults, own)
    try:
        site = definitions_with(definitions, name, definition).site(name)
    except DefinitionError as error:
        raise DefinitionError(name, error.reasons | problems) from None
    if problems := problems or receiver_problems(site):
        raise DefinitionError(name, problems)
    return definition, site


def definitions_with(definitions: Definitions, name: str, definition: Mapping[str, Any]) -> Definitions:
    """As they would be with that site saved."""
    document = {"defaults": definitions.defaults, "sites": {**definitions.written, name: definition}}
    return Definitions(document, definitions.path)


def import_upload(home: Home, file_name: str, content: bytes, typed: str) -> tuple[list[Arrival], list[str]]:
    """Import an uploaded file, if there is one, and typed addresses. Gives what came in, and why the rest did not."""
    sites, skipped = [], []
    given = [(file_name, content, False)] if file_name else []
    given += [("the addresses", typed.encode(errors="replace"), True)] if typed.strip() else []
    for label, data, is_typed in given:
        try:
            found = translate(data, PurePath(label).stem, Limits.load(), is_typed)
        except BrokenFile as cause:
            raise UsageError(f"In {label}: {cause}") from None
        sites += found.sites
        skipped += found.skipped
    # An upload may set no more than the form may.
    return add_sites(home, sites, _EDITABLE), skipped


def _shown(key: str, value: Any) -> Any:
    if key == "url":
        shown = _with_arguments_in(value, _secret_arguments(value))
        # A password before the host is refused, but stays in sites.json until that is mended.
        return json.loads(_PASSWORD_IN_URL.sub(f"//{HIDDEN}@", json.dumps(shown)))
    return list(_by_mask(value)) if key in _MASKED and value else value


def _accepted_key(key: str, value: Any, before: Any) -> dict[str, Any]:
    if key in KEYS and key not in _EDITABLE:
        # A secret is refused even if it equals the saved one, so that the answer cannot confirm a guess.
        if value is None or (key in SHOWN and value == before):
            return {}
        raise ValueError("can be set only in sites.json")
    longest = _LONGEST_TEXT if isinstance(value, str) else _LONGEST_VALUE
    if value != before and len(str(value)) > longest:
        raise ValueError(f"is longer than {longest:,} characters")
    if key == "url":
        return {key: _with_saved_secrets(value, before)}
    return {key: _unmasked(value, before) if key in _MASKED and value is not None else value}


def _secret_arguments(urls: Any) -> dict[str, str]:
    return hidden_arguments(str(url).strip() for url in as_list(urls))


def _with_arguments_in(urls: Any, replacements: Mapping[str, str]) -> Any:
    """The value of `url`, which may be one address, a list or a mistake."""
    if isinstance(urls, list):
        return [_with_arguments_in(url, replacements) for url in urls]
    return with_arguments(urls.strip(), replacements) if replacements and isinstance(urls, str) else urls


def _with_saved_secrets(wanted: Any, saved: Any) -> Any:
    """A hidden argument gets its value back, but only in an address on the server that it was saved for."""
    if "${" in str(wanted):
        raise ValueError("can name a ${VARIABLE} only in sites.json")
    hidden = _secret_arguments(saved)
    for written, shown in hidden.items():
        its_servers = _servers({"url": [url for url in as_list(saved) if written in str(url)]})
        asking = [url for url in map(str, as_list(wanted)) if with_arguments(url, {shown: written}) != url]
        if not _servers({"url": asking}) <= its_servers:
            raise ValueError(f"would send the value of {shown} to another server; change it in sites.json")
    return _with_arguments_in(wanted, {shown: written for written, shown in hidden.items()})


def _by_mask(urls: Any) -> dict[str, Any]:
    """Each address under what is shown of it. Those that look the same get numbers."""
    masks: dict[str, Any] = {}
    for number, url in enumerate(as_list(urls), 1):
        mask = masked(str(url))
        masks[f"{mask} ({number})" if mask in masks else mask] = url
    return masks


def _unmasked(wanted: Any, saved: Any) -> Any:
    by_mask, urls = _by_mask(saved), as_list(wanted)
    if urls == list(by_mask):
        return saved
    for url in urls:
        if not isinstance(url, str):
            raise ValueError("must be an address, or a list of them")
        if url not in by_mask and "${" in url:
            raise ValueError("can name a ${VARIABLE} only in sites.json")
        if url not in by_mask and "…" in url:
            raise ValueError("holds a hidden address that was edited; write that address in full")
    return [by_mask.get(url, url) for url in urls]


def _servers(definition: Mapping[str, Any]) -> set[Origin]:
    origins = set()
    for url in as_list(definition.get("url")):
        # Such an address is refused when the definition is checked.
        with suppress(ValueError):
            origins.add(origin_of(str(url).strip()))
    return origins
