"""A problem is a code with arguments. It is declared where it is found, and worded where it is shown.

    problem("timed-out", "{url} timed out after {seconds:g} s", "raise {key.timeout}", url=url, seconds=30)

The first template is the cause, and any others are advice. `str()` words a problem for the command line, and
`web/advice.py` for the pages. Code that must tell problems apart asks for their codes, and never reads the words.

    In a template          On the command line                On a page
    {url}, {other_url}     the address                        the address, shortened
    {name:site}            "name"                             the same; later keys and commands are that site's
    {key.timeout}          timeout                            a link to the field
    {key.url!r}            "url"                              a link to the field
    {key.dynamic:true}     "dynamic": true                    a link to the field, and the option's label
    {command.repair}       `feedspiders repair NAME`          a link to the button; NAME is the argument `site`
    {run.choose:2}         run `feedspiders choose NAME 2`    "press", and that link
    {error}                another problem or an error: its cause stands here, and its advice follows
    {anything}             the argument as text. A `key()` or a list of them is worded as keys.

Templates are literals. Whatever comes from a page or a user is an argument, so it stays text and its secrets can be
hidden. A problem carries its own words, so a stored one still shows after the code that made it has changed.
"""

from collections.abc import Callable, Iterable, Iterator
from string import Formatter
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

Role = Literal["text", "address", "site", "key", "quoted-key", "command", "run"]


class Argument(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    role: Role
    text: str
    # A key's value as JSON, or what follows a command's name.
    detail: str = ""

    @property
    def is_command(self) -> bool:
        return self.role in ("command", "run")

    def __str__(self) -> str:
        match self.role:
            case "key" if self.detail:
                return f'"{self.text}": {self.detail}'
            case "quoted-key" | "site":
                return f'"{self.text}"'
            case "command" | "run":
                line = f"feedspiders {self.text} {self.detail}".rstrip()
                return f"run `{line}`" if self.role == "run" else f"`{line}`"
        return self.text


Clause = tuple[str | Argument, ...]


class Problem(Struct, frozen=True):
    # Its own code, then those of the problems that it quotes or was joined with.
    codes: tuple[str, ...] = ()
    clauses: tuple[Clause, ...] = ()

    def __str__(self) -> str:
        return "; ".join("".join(map(str, clause)) for clause in self.clauses)

    def __bool__(self) -> bool:
        return bool(self.clauses)

    @property
    def cause(self) -> "Problem":
        """Without the advice."""
        return replace(self, clauses=self.clauses[:1])

    def without_advice_to(self, command: str) -> "Problem":
        def names_it(clause: Clause) -> bool:
            return any(isinstance(part, Argument) and part.is_command and part.text == command for part in clause)

        return replace(self, clauses=(*self.clauses[:1], *(one for one in self.clauses[1:] if not names_it(one))))

    def with_texts(self, change: Callable[[str], str]) -> "Problem":
        """With `change` applied to all that came from outside, as to hide secrets."""

        def changed(part: str | Argument) -> str | Argument:
            if isinstance(part, Argument) and part.role in ("text", "address"):
                return replace(part, text=change(part.text))
            return part

        return replace(self, clauses=tuple(tuple(map(changed, clause)) for clause in self.clauses))


# Plain text does for words that name no key or command. Stores of earlier releases hold all messages so.
Reason = Problem | str


def problem(code: str, cause: str, /, *advice: str, **arguments: Any) -> Problem:
    """Empty advice is left out, so that it may depend on a condition."""
    codes, clauses = [code], []
    for template in filter(None, (cause, *advice)):
        clause: list[str | Argument] = []
        following: list[Clause] = []
        for part in _filled(template, arguments):
            if isinstance(part, Problem):
                codes += part.codes
                clause += part.clauses[0] if part else ()
                following += part.clauses[1:]
            else:
                clause.append(part)
        clauses += [tuple(clause), *following]
    return Problem(tuple(dict.fromkeys(codes)), tuple(filter(None, clauses)))


def key(name: str, value: str = "", quoted: bool = False) -> Argument:
    """For a key of sites.json whose name or value is not known until the problem is."""
    return Argument("quoted-key" if quoted else "key", name, value)


def as_problem(reason: Reason | BaseException) -> Problem:
    if isinstance(reason, BaseException):
        return reason.args[0] if reason.args and isinstance(reason.args[0], Problem) else as_problem(str(reason))
    if isinstance(reason, Problem):
        return reason
    return Problem((), ((Argument("text", reason),),) if reason else ())


def joined(*reasons: Reason | BaseException | None) -> Problem:
    """One after the other, without those that are empty or repeat an earlier one."""
    problems = dict.fromkeys(as_problem(reason) for reason in reasons if reason)
    codes = dict.fromkeys(code for one in problems for code in one.codes)
    return Problem(tuple(codes), tuple(clause for one in problems for clause in one.clauses))


def _filled(template: str, arguments: dict[str, Any]) -> Iterator[str | Argument | Problem]:
    for literal, field, spec, conversion in Formatter().parse(template):
        if literal:
            yield literal
        if field is None:
            continue
        role, _, name = field.partition(".")
        if name and role == "key":
            yield Argument("quoted-key" if conversion else "key", name, spec or "")
        elif name and role in ("command", "run"):
            rest = f"{arguments.get('site', '')} {(spec or '').format(**arguments)}".strip()
            yield Argument("run" if role == "run" else "command", name, rest)
        else:
            yield from _argument(field, arguments[field], spec or "", conversion)


def _argument(name: str, value: Any, spec: str, conversion: str | None) -> Iterable[str | Argument | Problem]:
    if isinstance(value, Argument):
        return [value]
    if isinstance(value, Problem | BaseException):
        return [as_problem(value)]
    if isinstance(value, list):
        # The format says what stands between them, as in {keys: or }.
        return [part for one in value for part in (spec or ", ", *_argument(name, one, "", conversion))][1:]
    if spec == "site":
        return [Argument("site", value)]
    text = format(repr(value) if conversion else value, spec)
    return [Argument("address" if name == "url" or name.endswith("_url") else "text", text)]
