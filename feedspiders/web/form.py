"""The form for a site: from a definition to the texts of its fields, and from those to a definition."""

from collections.abc import Mapping
from typing import Any

from starlette.requests import Request

from feedspiders.actions.editing import name_for_new_site
from feedspiders.actions.remote import accepted_definition, shown_definition
from feedspiders.errors import DefinitionError
from feedspiders.markup.text import xml_safe
from feedspiders.problems import Reason, problem
from feedspiders.site import Site, Trait, keys_with, with_canonical_keys
from feedspiders.site.definitions import Definitions
from feedspiders.site.values import as_list
from feedspiders.web.fields import FIELDS, GROUPS, Field

# These controls cannot be empty, so they show the default where the site has no value of its own.
_ALWAYS_SET = ("switch", "radios", "checkboxes")
_BUILT_IN = {key: None if Site.model_fields[key].default_factory else Site.model_fields[key].default for key in FIELDS}


async def posted_text(request: Request) -> dict[str, str]:
    """Several values of one name are its lines. A switch that is on sends "false" and then "true"."""
    async with request.form(max_files=0) as form:
        return {key: _tidy("\n".join(map(str, form.getlist(key)))) for key in form}


class SiteForm:
    """`posted` holds each field, and under "shown.FIELD" what it held when the form was opened.

    Only the fields that differ from that are saved, so an edit that was made meanwhile is kept.
    """

    def __init__(self, name: str | None, definitions: Definitions, posted: Mapping[str, str]) -> None:
        """`name` is None for a new site."""
        self.name, self._definitions = name, definitions
        self._own = with_canonical_keys(definitions.written.get(name) if name else {})
        self._visible = shown_definition(self._own)
        inherited = _BUILT_IN | shown_definition(definitions.defaults)
        self.defaults = {key: _text_of(key, inherited[key]) for key in FIELDS}
        self._current = {key: self._current_text(key) for key in FIELDS}
        self.shown = {key: posted.get(f"shown.{key}", self._current[key]) for key in FIELDS}
        self.values = {key: _posted_value(FIELDS[key], posted, self.shown[key]) for key in FIELDS}
        self.values["name"] = posted.get("name", "")
        # By field; "" holds what belongs to none.
        self.problems: dict[str, Reason] = {}

    @property
    def is_merged(self) -> bool:
        return bool(self.values["merge"]) and not self.values["url"]

    @property
    def groups(self) -> dict[str, list[Field]]:
        """A merged feed has only the keys that apply to it, and any that it has by mistake."""
        hidden = FIELDS.keys() - keys_with(Trait.MERGED) - self._own.keys() - self.problems.keys()
        groups = {
            name: [field for field in fields if not (self.is_merged and field.key in hidden)]
            for name, fields in GROUPS.items()
        }
        return {name: fields for name, fields in groups.items() if fields}

    @property
    def other_keys(self) -> list[str]:
        return [key for key, value in self._own.items() if key not in FIELDS and value is not None]

    @property
    def suggested_name(self) -> str:
        if self.is_merged:
            return name_for_new_site(self._definitions, None, "//merged")
        urls = as_list(FIELDS["url"].kind.value_of(self.values["url"]))
        return name_for_new_site(self._definitions, None, urls[0] if urls else "")

    def needs_a_look(self, fields: list[Field]) -> bool:
        """Whether a folded group has a problem, or a value that the user gave."""
        keys = {field.key for field in fields}
        given = {key for key in keys if self.values[key] not in ("", self.defaults[key]) and key != "auto_repair"}
        return bool(given or keys & self.problems.keys())

    def check(self) -> tuple[dict[str, Any], Site] | None:
        """The definition as it would be saved and its site, if it is sound. Fills `problems`."""
        name, wanted = self.name or self.suggested_name, self._wanted()
        try:
            name = self.name or name_for_new_site(self._definitions, self.values["name"] or name, "")
        except DefinitionError as error:
            self._note(error)
        try:
            return accepted_definition(self._definitions, name, self._own, wanted)
        except DefinitionError as error:
            self._note(error)
            return None

    def decide(self) -> tuple[str, dict[str, Any]]:
        """The name and definition to save. Raises DefinitionError, and fills `problems`."""
        checked = self.check()
        for key in self._edited():
            if self._current[key] not in (self.shown[key], self.values[key]):
                self.problems[key] = f'was changed to "{self._current[key]}" meanwhile; save again to replace that'
                self.shown[key] = self._current[key]
        if self.problems or not checked:
            raise DefinitionError(self.name or "", self.problems)
        return checked[1].name, checked[0]

    def _current_text(self, key: str) -> str:
        text = _text_of(key, self._visible.get(key))
        if key == "auto_repair" and not self.name and key not in with_canonical_keys(self._definitions.defaults):
            return "true"
        return text or (self.defaults[key] if FIELDS[key].kind.control in _ALWAYS_SET else "")

    def _edited(self) -> list[str]:
        return [key for key in FIELDS if self.values[key] != self.shown[key]]

    def _wanted(self) -> dict[str, Any]:
        wanted, edited = dict(self._visible), self._edited()
        if not self.name and self.values["item_selector"]:
            edited.append("auto_repair")
        for key in edited:
            kind, text = FIELDS[key].kind, self.values[key]
            if not text or (kind.control in _ALWAYS_SET and text == self.defaults[key]):
                wanted.pop(key, None)
                continue
            try:
                wanted[key] = kind.value_of(text)
            except ValueError as error:
                self.problems[key] = str(error)
        return wanted

    def _note(self, error: DefinitionError) -> None:
        elsewhere = []
        for path, cause in error.reasons.items():
            key, _, member = path.partition(".")
            if key in FIELDS or (key == "name" and not self.name):
                self.problems.setdefault(
                    key, problem("wrong-member", "{member}: {cause}", member=member, cause=cause) if member else cause
                )
            else:
                elsewhere.append(f"{path}: {cause}")
        if elsewhere:
            self.problems[""] = f"{'; '.join(elsewhere)}. Correct that in sites.json."


def _posted_value(field: Field, posted: Mapping[str, str], shown: str) -> str:
    text = posted.get(field.key, shown)
    if field.kind.control == "switch":
        return text.rpartition("\n")[2]
    return text.replace("\n", " ") if field.kind.control == "line" else text


def _text_of(key: str, value: Any) -> str:
    return _tidy(FIELDS[key].kind.text_of(value))


def _tidy(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, xml_safe(text).splitlines())))
