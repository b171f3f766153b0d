"""The study's HTTP interface, on Flask."""

from __future__ import annotations

import contextlib
import functools
import hmac
import ipaddress
import os
import sqlite3
from collections.abc import Callable, Collection
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, jsonify, request, send_from_directory
from werkzeug.exceptions import HTTPException

from ..pairwise.reading import is_name
from . import pictures
from .running import SIDES, RefusedError, Study, Vote

MAX_BODY = 2048
_PAGE = os.path.join(os.path.dirname(__file__), "page")
_MAX_NAME = 100
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_VOTE: dict[str, Collection[Any]] = {
    "trial": range(1, 2**53),
    "choice": SIDES,
    "response_time_ms": range(10**9),
    "device": ("desktop", "mobile"),
    "viewport_width": range(100_000),
    "viewport_height": range(100_000),
}


def is_loopback(host: str | None) -> bool:
    with contextlib.suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    return False


def application(study: Study, secret: bool, report: Callable[[str], None]) -> Flask:
    """With `secret`, everything lies under the study's secret. Without, it answers only on loopback."""
    app, root = Flask(__name__, static_folder=None), f"/{study.secret}/" if secret else "/"
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    picture = functools.lru_cache(maxsize=256)(study.picture)

    @app.before_request
    def admit() -> None:
        if not hmac.compare_digest((request.path + "/").encode()[: len(root)], root.encode()):
            abort(404, "this is not the study's link")
        # Another site can point its own name at this machine, but cannot have a browser call it localhost.
        if not secret and not is_loopback(urlsplit(f"//{request.host}").hostname):
            abort(403, "under another name than localhost, a study needs --secret-link")
        if request.method == "POST" and not _from_own_page():
            abort(403, "only the study's own page may send this")

    @app.get(root)
    @app.get(f"{root}<any('study.js', 'study.css'):name>")
    def page(name: str = "index.html") -> Response:
        # Windows can have scripts registered as plain text, which browsers then refuse to run.
        return send_from_directory(_PAGE, name, mimetype="text/javascript" if name.endswith(".js") else None)

    @app.get(f"{root}design")
    def design() -> Response:
        shown = {
            name: getattr(study.design, name)
            for name in ("question", "instructions", "consent", "min_time_ms")
        }
        return jsonify(
            shown | {"tutorial": [pictures.drawn_pair(number) for number in range(3 * study.design.tutorial)]}
        )

    @app.get(f"{root}images/<int(signed=True):image>")
    def image(image: int) -> Response:
        return Response(picture(image), mimetype="image/jpeg")

    @app.post(f"{root}join")
    def join() -> Response:
        body = _body("participant", "consent")
        name = "" if body["participant"] is None else body["participant"]
        if (
            not isinstance(name, str)
            or len(name) > _MAX_NAME
            or not name.isprintable()
            or (name and not is_name(name.strip()))
        ):
            abort(400, f"a participant's id must be a name of up to {_MAX_NAME} printable characters")
        if study.design.consent and body["consent"] is not True:
            abort(400, "taking part needs consent")
        return jsonify(token=study.join(name.strip()))

    @app.post(f"{root}next")
    def next_pair() -> Response:
        return jsonify(study.step(_token(_body("token"))))

    @app.post(f"{root}vote")
    def vote() -> Response:
        body = _body("token", *_VOTE)
        for name, allowed in _VOTE.items():
            if type(body[name]) is not type(next(iter(allowed))) or body[name] not in allowed:
                abort(400, f"{name} must be in {allowed}")
        return jsonify(study.step(_token(body), Vote(**{name: body[name] for name in _VOTE})))

    @app.errorhandler(HTTPException)
    @app.errorhandler(RefusedError)
    def refusal(error: Exception) -> tuple[Response, int]:
        status, cause = (error.code, error.description) if isinstance(error, HTTPException) else error.args
        return jsonify(error=cause), status or 500

    @app.errorhandler(sqlite3.OperationalError)
    def unstored(error: Exception) -> tuple[Response, int]:
        """As on a full disk. The page keeps the vote and sends it again."""
        report(f"cannot store a vote: {error}")
        return jsonify(error="the study cannot store votes just now"), 503

    @app.after_request
    def guard(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _from_own_page() -> bool:
    """Browsers say where a request comes from. Other programs act for no one but themselves."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    return request.origin is None or request.origin.partition("://")[2] == request.host


def _body(*names: str) -> dict[str, Any]:
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict) or set(body) != set(names):
        abort(400, f"expected a JSON object with {', '.join(names)}")
    return body


def _token(body: dict[str, Any]) -> str:
    if not isinstance(body["token"], str) or not body["token"].isascii():
        abort(400, "token must be the text that joining gave")
    return body["token"]
