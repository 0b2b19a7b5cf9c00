"""The table's routes. They run in worker threads, so that a thinking agent does not stop the server."""

import contextlib
import itertools
import mimetypes
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from fastapi import Body, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from ..envs.records.files import parse_records
from ..envs.util.formats import compact_json
from . import advice, views
from .catalogue import Catalogue
from .guards import Guard
from .matches import ConsentNeeded, Match, Matches, Refusal

MAX_RECORD_NUMBER = 1000  # how far into an uploaded file the table reads
Json: TypeAlias = dict[str, Any]


class NewGame(BaseModel):
    game: str
    seats: list[str]
    options: Json = {}
    seed: int | None = None


class Change(BaseModel):
    revision: int  # of the view that the page was showing
    move: str = ""
    peek: bool = False  # the person has agreed to learn some of the hidden order


def _error(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, ConsentNeeded):
        return JSONResponse({"question": str(error)})
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return JSONResponse({"error": f"{fault['loc'][-1]}: {fault['msg']}"}, 400)
    return JSONResponse({"error": str(error)}, error.status if isinstance(error, Refusal) else 400)


def create_app(catalogue: Catalogue, host: str = "127.0.0.1") -> FastAPI:
    app, matches = FastAPI(openapi_url=None), Matches()
    app.add_middleware(Guard, host=host)
    for kind in (ConsentNeeded, Refusal, ValueError, RequestValidationError):
        app.add_exception_handler(kind, _error)

    @contextlib.contextmanager
    def holding(key: str, change: Change | None = None) -> Iterator[Match]:
        match = matches.get(key)
        with match.lock:
            if change and change.revision != match.revision:
                raise Refusal(409, "The game had moved on in another tab. This is how it stands now.")
            yield match

    @app.get("/api/setup")
    def setup() -> Json:
        return views.setup(catalogue)

    @app.post("/api/games")
    def start(new: NewGame) -> Json:
        match = Match.new(catalogue.game(new.game, new.options), new.seed, new.seats, catalogue)
        return views.view(matches.add(match), match)

    @app.post("/api/records")
    def load(
        data: Annotated[bytes, Body(media_type="application/octet-stream")] = b"",
        number: Annotated[int, Query(ge=1, le=MAX_RECORD_NUMBER)] = 1,
    ) -> Json:
        record = next(itertools.islice(parse_records(data, "the file"), number - 1, None), None)
        if record is None:
            raise ValueError(f"the file holds fewer than {number} records")
        match = Match(record, catalogue)
        return views.view(matches.add(match), match)

    @app.get("/api/games/{key}")
    def look(key: str, at: Annotated[int | None, Query(ge=0)] = None) -> Json:
        with holding(key) as match:
            return views.view(key, match, at)

    @app.post("/api/games/{key}/move")
    def move(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            match.play(change.move)
            return views.view(key, match)

    @app.post("/api/games/{key}/advance")
    def advance(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            match.advance()
            return views.view(key, match)

    @app.post("/api/games/{key}/undo")
    def undo(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            match.undo(change.peek)
            return views.view(key, match)

    @app.post("/api/games/{key}/hint")
    def hint(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            return advice.hint(match, catalogue)

    @app.post("/api/games/{key}/review")
    def review(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            return advice.review(match, catalogue)

    @app.post("/api/games/{key}/record")
    def save(key: str, change: Change) -> Json:
        with holding(key, change) as match:
            return {"text": compact_json(match.record(change.peek)) + "\n"}  # as text, to keep a long seed

    mimetypes.add_type("text/javascript", ".js")  # some systems call it plain text, which browsers refuse
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
