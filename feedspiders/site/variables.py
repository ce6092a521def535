"""`${NAME}` in a value stands for an environment variable, and `$${` for a literal `${`."""

import os
import re

VARIABLE = re.compile(r"\$\$\{|\$\{(\w+)\}")


class UnsetVariable(ValueError):
    pass


def value_of(found: re.Match[str]) -> str:
    """What a match of VARIABLE stands for."""
    if not (variable := found[1]):
        return "${"
    if variable not in os.environ:
        raise UnsetVariable(f"the environment variable {variable} is not set; export it first")
    return os.environ[variable].strip()


def has_variable(value: object) -> bool:
    """Anywhere in a text, or in the texts that a list or an object holds."""
    return any(VARIABLE.findall(str(value)))


def expand(text: str) -> str:
    return VARIABLE.sub(value_of, text)


def literal(text: str) -> str:
    """The value that stands for this very text."""
    return text.replace("${", "$${")
