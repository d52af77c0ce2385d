"""Only the user's own browser gets in: it has the token, and comes from our own pages."""

import hmac

from flask import Flask, Response, abort, current_app, request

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
    app.secret_key = token
    cookie = f"gridsift-{port}"  # a browser shares a host's cookies among all its ports
    # A site can point a name of its own at this computer, so the name counts too.
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def admit() -> None:
        host = request.headers.get("Host", "").lower()
        if host not in hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403)
        # A page on another port is of the same site, and its requests would bring the cookie.
        own = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        if not (
            _is(request.args.get("token"), token)
            or (own and _is(request.cookies.get(cookie), token))
            or _is(request.args.get("ticket"), ticket(request.path))
        ):
            abort(403)

    @app.after_request
    def protect(response: Response) -> Response:
        if _is(request.args.get("token"), token) and response.status_code != 403:
            response.set_cookie(cookie, token, httponly=True, samesite="Strict")
        response.headers.setdefault("Content-Security-Policy", _PAGE_POLICY)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["Cache-Control"] = "no-store"
        return response


def ticket(path: str) -> str:
    """Opens one path. Going back within a sandboxed report, a browser sends no cookie."""
    return hmac.new(str(current_app.secret_key).encode(), path.encode(), "sha256").hexdigest()


def _is(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())
