"""The `login` key."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from feedspiders.site.values import WebUrl


class Login(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    # The page that holds the form.
    url: WebUrl
    # What to fill in, by the names of the form's fields.
    fields: Annotated[dict[str, str], Field(min_length=1)]
