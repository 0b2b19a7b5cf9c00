"""The routes that the page calls. They run in threads, so that a thinking agent does not stop the server."""

import contextlib
import mimetypes
from collections.abc import Callable, Iterator
from typing import Annotated, Any, TypeAlias

from fastapi import APIRouter, Body, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from ..envs.positions.files import position_text
from ..envs.util.formats import compact_json
from .access import Access
from .catalogue import Catalogue
from .guards import STATIC, AccessGuard
from .matches import uploads
from .matches.dealt import DealtMatch
from .matches.match import Match
from .matches.real import RealMatch
from .matches.store import MAX_GAMES, MOVED_ON, GameStore
from .refusals import ConsentNeeded, Refusal
from .views import advice, forms, rules, start
from .views.table import view

Json: TypeAlias = dict[str, Any]
Upload: TypeAlias = Annotated[bytes, Body(media_type="application/octet-stream")]
RecordNumber: TypeAlias = Annotated[int, Query(ge=1, le=uploads.MAX_RECORD_NUMBER)]


class ChosenGame(BaseModel):
    game: str
    options: Json = {}


class NewGame(ChosenGame):
    seats: list[str]
    seed: int | None = None
    real: bool = False  # it lies on a real table, and a person enters its draws
    joined: dict[str, str] | None = None  # the values of the form that describes it, if it is under way


class Change(BaseModel):
    revision: int  # of the view that the page was showing
    token: str = Field("", max_length=200, pattern=r"^[ -~]*$")  # the same if the change is sent again
    move: str = ""
    answer: str = ""
    peek: bool = False  # the person has agreed to learn some of the hidden order
    values: dict[str, str] = {}  # of the form that corrects a real table


class TypedDeck(BaseModel):
    name: str
    rows: list[Any]
    replaces: tuple[str, list[Any]] | None = None  # the name and rows of the deck, before it was edited


def _error(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, ConsentNeeded):
        return JSONResponse({"question": str(error)})
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return JSONResponse({"error": f"{fault['loc'][-1]}: {fault['msg']}"}, 400)
    if isinstance(error, Refusal):
        return JSONResponse({"error": str(error), "detail": error.detail}, error.status)
    return JSONResponse({"error": str(error)}, 500 if isinstance(error, OSError) else 400)


def _starting(catalogue: Catalogue, store: GameStore, access: Access) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/setup")
    def setup() -> Json:
        return start.offer(catalogue, access.invitations)

    @routes.post("/games")
    def begin(new: NewGame) -> Json:
        game = catalogue.game(new.game, new.options)
        seats = catalogue.seating(game, new.seats)
        if new.real and new.seed is not None:
            raise ValueError("a game on a real table has no seed, since its draws are made by hand")
        if new.joined is not None and not new.real:
            raise ValueError("only a game on a real table can be joined")
        if new.real:
            match: Match = RealMatch.new(game, seats, catalogue, new.joined)
        else:
            match = DealtMatch.new(game, new.seed, seats, catalogue)
        return view(store.add(match), match)

    @routes.post("/form")
    def joining_form(new: NewGame) -> Json:
        game = catalogue.game(new.game, new.options)
        return forms.joining(game, catalogue.seating(game, new.seats), new.joined or {})

    @routes.post("/rules")
    def chosen_rules(chosen: ChosenGame) -> Json:
        return rules.of_game(catalogue.game(chosen.game, chosen.options))

    @routes.post("/records")
    def load(data: Upload = b"", number: RecordNumber = 1) -> Json:
        match = uploads.opened(data, number, catalogue)
        return view(store.add(match), match)

    @routes.post("/records/contents")
    def contents(data: Upload = b"", first: RecordNumber = 1) -> Json:
        return uploads.contents(data, first)

    return routes


def _check_revision(match: Match, change: Change) -> None:
    if change.revision != match.revision:
        raise Refusal(409, MOVED_ON)


def _real(match: Match) -> RealMatch:
    if not isinstance(match, RealMatch):
        raise Refusal(409, "That is only for a game on a real table.")
    return match


def _playing(catalogue: Catalogue, store: GameStore) -> APIRouter:
    routes = APIRouter(prefix="/api/games/{game_id}")

    @contextlib.contextmanager
    def holding(game_id: str, change: Change) -> Iterator[Match]:
        with store.holding(game_id) as match:
            _check_revision(match, change)
            yield match

    @routes.get("")
    def look(game_id: str, at: Annotated[int | None, Query(ge=0)] = None) -> Json:
        with store.holding(game_id) as match:
            return view(game_id, match, at)

    @routes.get("/rules")
    def rules_in_play(game_id: str) -> Json:
        with store.holding(game_id) as match:
            return rules.of_match(match)

    def changed(game_id: str, change: Change, act: Callable[[Match], None]) -> Json:
        """A change that is sent again, because its reply was lost, gets that reply."""
        with store.holding(game_id) as match:
            if not change.token or change.token != match.token:
                _check_revision(match, change)
                act(match)
                match.token = change.token
            return view(game_id, match)

    @routes.post("/move")
    def move(game_id: str, change: Change) -> Json:
        return changed(game_id, change, lambda match: match.play(change.move))

    @routes.post("/advised")
    def advised(game_id: str, change: Change) -> Json:
        return changed(game_id, change, lambda match: match.play_as_advised(change.move))

    @routes.post("/answer")
    def answer(game_id: str, change: Change) -> Json:
        return changed(game_id, change, lambda match: match.answer(change.answer))

    @routes.post("/advance")
    def advance(game_id: str, change: Change) -> Json:
        return changed(game_id, change, Match.advance)

    @routes.post("/undo")
    def undo(game_id: str, change: Change) -> Json:
        return changed(game_id, change, lambda match: match.undo(change.peek))

    @routes.post("/done")
    def done(game_id: str, change: Change) -> Json:
        return changed(game_id, change, lambda match: _real(match).put_steps_away())

    @routes.post("/correct")
    def correct(game_id: str, change: Change) -> Json:
        return changed(game_id, change, lambda match: _real(match).correct(change.values))

    @routes.post("/form")
    def correction_form(game_id: str, change: Change) -> Json:
        with holding(game_id, change) as match:
            return forms.correcting(_real(match), change.values)

    @routes.post("/hint")
    def hint(game_id: str, change: Change) -> Json:
        with holding(game_id, change) as match:
            return advice.hint(match, catalogue)

    @routes.post("/review")
    def review(game_id: str, change: Change) -> Json:
        with holding(game_id, change) as match:
            return advice.review(match, catalogue)

    @routes.post("/record")
    def save(game_id: str, change: Change) -> Json:
        with holding(game_id, change) as match:
            return {"text": compact_json(match.record(change.peek)) + "\n"}  # as text, to keep a long seed

    @routes.post("/position")
    def save_position(game_id: str, change: Change, at: Annotated[int, Query(ge=0)]) -> Json:
        with holding(game_id, change) as match:
            return {"text": position_text(match.position_after(at))}

    return routes


def _keeping(catalogue: Catalogue, store: GameStore) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/games")
    def games(count: Annotated[int, Query(ge=1, le=MAX_GAMES)] = 100) -> Json:
        return store.listing(count)

    @routes.delete("/games/{game_id}")
    def delete_game(game_id: str) -> Json:
        store.delete(game_id)
        return {}

    @routes.post("/decks")
    def keep_deck(deck: TypedDeck) -> Json:
        return {"name": catalogue.decks.keep(deck.name, deck.rows, deck.replaces)}

    @routes.post("/decks/file")
    def upload_deck(name: str, data: Upload = b"") -> Json:
        return {"name": catalogue.decks.keep_upload(name, data)}

    @routes.delete("/decks")
    def delete_deck(name: str) -> Json:
        catalogue.decks.delete(name)
        return {}

    return routes


def create_app(catalogue: Catalogue, access: Access) -> FastAPI:
    app, store = FastAPI(openapi_url=None), GameStore(catalogue)
    app.add_middleware(AccessGuard, access=access)
    for kind in (ConsentNeeded, Refusal, ValueError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _error)
    app.include_router(_starting(catalogue, store, access))
    app.include_router(_playing(catalogue, store))
    app.include_router(_keeping(catalogue, store))
    mimetypes.add_type("text/javascript", ".js")  # some systems call it plain text, which browsers refuse
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app
