"""The table's routes. They run in worker threads, so that a thinking agent does not stop the server."""

import contextlib
import mimetypes
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from fastapi import APIRouter, Body, Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from ..envs.util.formats import compact_json
from .catalogue import Catalogue
from .guards import NEEDS_KEY, Door, Guard
from .matches import uploads
from .matches.dealt import DealtMatch
from .matches.match import Match
from .matches.real import RealMatch
from .matches.shelf import MAX_GAMES, Shelf
from .refusals import ConsentNeeded, Refusal
from .views import advice, start
from .views.table import view

Json: TypeAlias = dict[str, Any]
Upload: TypeAlias = Annotated[bytes, Body(media_type="application/octet-stream")]
RecordNumber: TypeAlias = Annotated[int, Query(ge=1, le=uploads.MAX_RECORD_NUMBER)]


class NewGame(BaseModel):
    game: str
    seats: list[str]
    options: Json = {}
    seed: int | None = None
    real: bool = False  # it lies on a real table, and a person enters its draws


class Change(BaseModel):
    revision: int  # of the view that the page was showing
    move: str = ""
    answer: str = ""
    peek: bool = False  # the person has agreed to learn some of the hidden order


class TypedDeck(BaseModel):
    name: str
    rows: list[Any]
    replaces: str | None = None


def _error(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, ConsentNeeded):
        return JSONResponse({"question": str(error)})
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return JSONResponse({"error": f"{fault['loc'][-1]}: {fault['msg']}"}, 400)
    if isinstance(error, Refusal):
        return JSONResponse({"error": str(error), "detail": error.detail}, error.status)
    return JSONResponse({"error": str(error)}, 500 if isinstance(error, OSError) else 400)


def _starting(catalogue: Catalogue, shelf: Shelf, door: Door) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/setup")
    def setup(request: Request) -> Json:
        private = start.own_things(catalogue, door) if door.is_at_home(request) else {}
        return start.offer(catalogue) | private

    @routes.post("/games")
    def begin(new: NewGame) -> Json:
        game = catalogue.game(new.game, new.options)
        seats = catalogue.seating(game, new.seats)
        if new.real and new.seed is not None:
            raise ValueError("a game on a real table has no seed, since its draws are made by hand")
        if new.real:
            match: Match = RealMatch.new(game, seats, catalogue)
        else:
            match = DealtMatch.new(game, new.seed, seats, catalogue)
        return view(shelf.add(match), match)

    @routes.post("/records")
    def load(data: Upload = b"", number: RecordNumber = 1) -> Json:
        match = uploads.opened(data, number, catalogue)
        return view(shelf.add(match), match)

    @routes.post("/records/contents")
    def contents(data: Upload = b"", first: RecordNumber = 1) -> Json:
        return uploads.contents(data, first)

    return routes


def _playing(catalogue: Catalogue, shelf: Shelf) -> APIRouter:
    routes = APIRouter(prefix="/api/games/{key}")

    @contextlib.contextmanager
    def holding(key: str, change: Change) -> Iterator[Match]:
        with shelf.holding(key) as match:
            if change.revision != match.revision:
                raise Refusal(409, "The game had moved on in another tab. This is how it stands now.")
            yield match

    @routes.get("")
    def look(key: str, at: Annotated[int | None, Query(ge=0)] = None) -> Json:
        with shelf.holding(key) as match:
            return view(key, match, at)

    @routes.post("/move")
    def move(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            match.play(change.move)
            return view(key, match)

    @routes.post("/answer")
    def answer(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            match.answer(change.answer)
            return view(key, match)

    @routes.post("/advance")
    def advance(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            match.advance()
            return view(key, match)

    @routes.post("/undo")
    def undo(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            match.undo(change.peek)
            return view(key, match)

    @routes.post("/hint")
    def hint(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            return advice.hint(match, catalogue)

    @routes.post("/review")
    def review(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            return advice.review(match, catalogue)

    @routes.post("/record")
    def save(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            return {"text": compact_json(match.record(change.peek)) + "\n"}  # as text, to keep a long seed

    return routes


def _keeping(catalogue: Catalogue, shelf: Shelf, door: Door) -> APIRouter:
    """What is kept is listed and changed only by those who are at home."""

    def at_home(request: Request) -> None:
        if not door.is_at_home(request):
            raise Refusal(403, NEEDS_KEY)

    routes = APIRouter(prefix="/api", dependencies=[Depends(at_home)])

    @routes.get("/games")
    def games(count: Annotated[int, Query(ge=1, le=MAX_GAMES)] = 100) -> Json:
        return shelf.listing(count)

    @routes.delete("/games/{key}")
    def delete_game(key: str) -> Json:
        shelf.delete(key)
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


def create_app(catalogue: Catalogue, door: Door) -> FastAPI:
    app, shelf = FastAPI(openapi_url=None), Shelf(catalogue.folder / "games", catalogue)
    app.add_middleware(Guard, door=door)
    for kind in (ConsentNeeded, Refusal, ValueError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _error)
    app.include_router(_starting(catalogue, shelf, door))
    app.include_router(_playing(catalogue, shelf))
    app.include_router(_keeping(catalogue, shelf, door))
    mimetypes.add_type("text/javascript", ".js")  # some systems call it plain text, which browsers refuse
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
