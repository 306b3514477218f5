"""The three calls for scripts on other computers: ingest, sql and snapshot."""

import io
import re
import shutil
import tempfile
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, TypeVar, get_origin
from urllib.parse import quote

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from catalode.api.store import Store
from catalode.errors import CatalodeError, Forbidden, unknown
from catalode.ingest.pipeline import Refused
from catalode.util.table_export import dump_json
from catalode.workbench.access.refusals import FAULT

_NAME_BYTES = 200
_ARTICLE = {"page", "doi", "accept"}


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid")


Options = TypeVar("Options", bound=_Options)


class _Ingest(_Options):
    """Named as the options of `catalode ingest`."""

    why: str | None = None
    dry_run: bool = False
    strict: bool = False
    add: bool = False
    replace: str | None = None
    mapping: str | None = None
    sheet: list[str] = []
    table: list[str] = []
    header_row: int | None = Field(None, ge=0)
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    unit: list[str] = []
    page: int | None = None
    doi: str | None = None
    accept: list[str] = []


class _Query(_Options):
    query: str
    parameters: list[Any] | None = None
    as_of: int | None = None


class _Snapshot(_Options):
    as_of: int | None = None
    drop_outliers: bool = False


def calls() -> Starlette:
    routes = [
        Route("/ingest/{collection}", _ingest, methods=["POST"]),
        Route("/sql", _sql, methods=["POST"]),
        Route("/snapshot/{task}", _snapshot),
    ]
    kinds = (CatalodeError, HTTPException, Exception)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(kinds, _failure))


async def _ingest(request: Request) -> Response:
    collection = request.path_params["collection"]

    def ingest(store: Store) -> Response:
        mapping = store.mapping(collection, asked.mapping) if asked.mapping else None
        with tempfile.TemporaryDirectory(prefix="catalode") as folder:
            summary = store.ingest(
                collection,
                [_saved(file, Path(tempfile.mkdtemp(dir=folder))) for file in files],
                mapping=mapping,
                units=dict(map(_column_and_unit, asked.unit)),
                article=asked.model_dump(include=_ARTICLE, exclude_defaults=True),
                **asked.model_dump(exclude={"mapping", "unit", *_ARTICLE}),
            )
        return _json(summary.to_dict())

    async with request.form() as form:
        files = [it for it in form.getlist("file") if isinstance(it, UploadFile)]
        if not files:
            raise CatalodeError('Send the file as the multipart field "file": curl -F file=@a.csv')
        fields = [pair for pair in form.multi_items() if pair[1] not in files]
        asked = _stated(_Ingest, [*request.query_params.multi_items(), *fields])
        return await request.state.caller.ask(ingest)


async def _sql(request: Request) -> Response:
    try:
        asked = _Query.model_validate_json(await request.body())
    except ValidationError as error:
        raise _mistake(_Query, error) from None
    return await request.state.caller.ask(
        lambda store: _rows(store.sql(asked.query, *asked.parameters or (), as_of=asked.as_of))
    )


async def _snapshot(request: Request) -> Response:
    task, asked = (
        request.path_params["task"],
        _stated(_Snapshot, request.query_params.multi_items()),
    )

    def zipped(store: Store) -> bytes:
        with tempfile.TemporaryDirectory(prefix="catalode") as folder:
            out = Path(folder, "snapshot")
            store.snapshot(task, out, asked.drop_outliers, asked.as_of)
            return Path(shutil.make_archive(str(out), "zip", out)).read_bytes()

    content = await request.state.caller.ask(zipped)
    named = {"content-disposition": f'attachment; filename="{quote(task)}.zip"'}
    return Response(content, headers=named, media_type="application/zip")


def _stated(kind: type[Options], pairs: list[tuple[str, Any]]) -> Options:
    """A form's fields as options. One that is misspelt, such as a dry run, must not be ignored."""
    given: dict[str, Any] = {}
    for spelled, value in pairs:
        field = kind.model_fields.get(name := spelled.replace("-", "_"))
        if field and get_origin(field.annotation) is list:
            given.setdefault(name, []).append(value)
        elif given.setdefault(name, value) != value:
            raise CatalodeError(f'The option "{name}" is given twice.')
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise _mistake(kind, error) from None


def _mistake(kind: type[_Options], error: ValidationError) -> CatalodeError:
    first = max(error.errors(), key=lambda it: it["type"] == "extra_forbidden")
    if not first["loc"]:
        return CatalodeError(
            f'Send a JSON object, such as {{"query": "SELECT 1"}}. {first["msg"]}.'
        )
    if first["type"] == "extra_forbidden":
        return unknown("option", str(first["loc"][0]), kind.model_fields)
    return CatalodeError(f'The option "{first["loc"][0]}": {first["msg"]}.')


def _column_and_unit(text: str) -> tuple[str, str]:
    column, equals, unit = text.rpartition("=")
    if not equals:
        raise CatalodeError(f'Write a unit as COLUMN=UNIT, not "{text}".')
    return column.strip(), unit.strip()


def _saved(file: UploadFile, folder: Path) -> Path:
    """Under the last part of the name that it came with, less what no file system allows."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(file.filename or "").name)
    name = name.encode(errors="replace")[-_NAME_BYTES:].decode(errors="ignore")
    path = folder / (name if name.strip(". ") else "upload")
    with path.open("wb") as stream:
        shutil.copyfileobj(file.file, stream)
    return path


def _rows(rows: pl.DataFrame) -> Response:
    rows = rows.with_columns(pl.col(pl.Binary).bin.encode("base64"))
    if set(rows.dtypes) <= {pl.String, pl.Boolean, pl.Int32, pl.Int64, pl.Float64, pl.Date}:
        return Response(rows.write_json(), media_type="application/json")  # Far quicker.
    return _json(rows.to_dicts())


def _json(content: object, status: int = 200) -> Response:
    dump_json(content, text := io.StringIO())
    return Response(text.getvalue().encode(errors="replace"), status, media_type="application/json")


def _failure(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        calls = "POST /api/ingest/COLLECTION, POST /api/sql and GET /api/snapshot/TASK"
        remedy = f" The calls are {calls}." * (error.status_code != 400)
        return _json({"error": f"{error.detail.rstrip('.')}.{remedy}"}, error.status_code)
    if not isinstance(error, CatalodeError):
        return _json({"error": FAULT}, 500)
    summary = error.summary.to_dict() if isinstance(error, Refused) else {}
    return _json({"error": str(error)} | summary, 403 if isinstance(error, Forbidden) else 400)
