"""A repair, told as an answer."""

from feedspiders.crawl.paging import Reading
from feedspiders.crawl.repairing import propose_repair
from feedspiders.history.report import SiteDone
from feedspiders.probe.messages import Answer, Question
from feedspiders.probe.preview import shown_items


async def propose(question: Question, done: SiteDone, reading: Reading) -> Answer:
    """The outcome is "ok" with a proposal in `found`, "unchanged" when none is needed, and else why there is none."""
    proposal = await propose_repair(done, reading)
    if not proposal.changes:
        return Answer(proposal.outcome, proposal.message)
    return Answer(
        "ok",
        site=question.definition | proposal.changes,
        found=proposal.changes,
        source="page",
        items=shown_items(proposal.entries),
        hints=proposal.hints,
    )
