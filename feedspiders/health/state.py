"""How a site is. The dashboard, `status`, the metrics and the health feed all ask here."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from feedspiders.history.record import Record
from feedspiders.history.schedule import asked_to_wait_until
from feedspiders.site import Site

TROUBLE = ("invalid", "failed", "empty", "partial", "unsure", "stale")
STATES = ("ok", "unchanged", *TROUBLE, "paused", "new")
FAILURES_BEFORE_ALERT = 3

_NAMED_MEMBERS = 3
# A site that asks for a longer rest is reported without waiting for more failures.
_LONG_REST = 86400


class Condition(NamedTuple):
    # One of STATES.
    state: str
    cause: str = ""
    # False while the trouble may yet pass by itself, as after a single failure. The health feed waits that out.
    is_settled: bool = True


def condition_of(site: Site, record: Record, now: float, members: Mapping[str, Condition]) -> Condition:
    """As of the last crawl, paused or not. `members` are those of a merged feed."""
    if (setback := record.setback) and setback.definition == site.digest:
        return Condition("invalid" if setback.kind == "invalid" else "failed", str(setback.cause), setback.is_serious)
    if record.outcome == "failed":
        return _failing(record, now)
    if record.outcome == "empty":
        return Condition("empty", str(record.message))
    unwell = {name: member for name, member in members.items() if member.state in TROUBLE[:4]}
    if record.outcome == "partial" or record.send_error or record.receiver_fault or unwell:
        causes = [str(record.message), str(record.send_error or record.receiver_fault), *_about_members(unwell)]
        is_own = record.outcome == "partial" or bool(record.send_error or record.receiver_fault)
        is_settled = is_own or any(member.is_settled for member in unwell.values())
        return Condition("partial", "; ".join(filter(None, causes)), is_settled)
    if record.doubt:
        return Condition("unsure", str(record.doubt))
    if site.stale_after and record.last_new and now - record.last_new > site.stale_after:
        advice = "check whether the list has moved, or raise stale_after"
        return Condition("stale", f"nothing new has come since {_utc(record.last_new)}; {advice}")
    return Condition(record.outcome or "new", str(record.message))


def _failing(record: Record, now: float) -> Condition:
    until = asked_to_wait_until(record, now)
    if until - (record.last_attempt or now) >= _LONG_REST:
        rest = f"the site asked to be left alone until {_utc(until)}; to try sooner, run `feedspiders crawl NAME`"
        return Condition("failed", f"{record.message}; {rest}")
    if record.failures >= FAILURES_BEFORE_ALERT:
        return Condition("failed", f"{record.message}; it failed {record.failures} times running")
    return Condition("failed", str(record.message), is_settled=False)


def _about_members(unwell: Mapping[str, Condition]) -> list[str]:
    causes = [f'its member "{name}" is {member.state}: {member.cause}' for name, member in unwell.items()]
    more = len(causes) - _NAMED_MEMBERS
    return causes[:_NAMED_MEMBERS] + ([f"and {more} more"] if more > 0 else [])


def _utc(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(moment))
