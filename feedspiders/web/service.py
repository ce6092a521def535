"""What every route works with."""

from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import Request

from feedspiders.errors import did_you_mean
from feedspiders.service.board import Board, Standing
from feedspiders.service.dispatcher import Dispatcher
from feedspiders.service.previews import Previews
from feedspiders.web.access import Access


@dataclass(frozen=True, slots=True)
class Service:
    board: Board
    dispatcher: Dispatcher
    previews: Previews
    access: Access

    def standing(self, name: str) -> Standing:
        sites = self.board.sites
        if name not in sites:
            raise HTTPException(404, f'There is no site "{name}"{did_you_mean(name, sites)}.')
        return sites[name]

    def cause_of(self, standing: Standing) -> str:
        setback = self.dispatcher.setbacks.get(standing.name)
        # A store that cannot be used has a message, and no attempt.
        is_about_store = standing.message and not standing.record.last_attempt
        return setback.cause if setback and not is_about_store else standing.message


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
