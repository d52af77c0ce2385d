"""Only the user's own browser gets in: it has the token, and comes from our own pages."""

import secrets

from flask import Flask, Response, abort, request

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
FILE_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)
"""Whoever wrote a file under ``--dir``, its scripts cannot act as the workbench's."""


def guard(app: Flask, port: int, token: str) -> None:
    cookie = f"gridsift-{port}"  # a browser shares a host's cookies among all its ports
    # A site can point a name of its own at this computer, so the name counts too.
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    def is_token(given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())

    @app.before_request
    def admit() -> None:
        host = request.headers.get("Host", "").lower()
        if host not in hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403)
        # A page on another port is of the same site, and its requests would bring the cookie.
        own = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        if not (
            is_token(request.args.get("token")) or (own and is_token(request.cookies.get(cookie)))
        ):
            abort(403)

    @app.after_request
    def protect(response: Response) -> Response:
        if is_token(request.args.get("token")) and response.status_code != 403:
            response.set_cookie(cookie, token, httponly=True, samesite="Strict")
        response.headers.setdefault("Content-Security-Policy", _PAGE_POLICY)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["Cache-Control"] = "no-store"
        return response
