"""The first page, the scripts and styles, and the choice of language."""

from flask import Blueprint, Response, abort, request
from werkzeug import Response as Redirect

from gridsift.app.bench import LANGUAGE_COOKIE, bench, environment, language, page, see

pages = Blueprint("home", __name__)

_ASSETS = {
    "app.css": ["page.css", "wiring/wiring.css", "app.css"],
    "app.js": ["page.js", "app.js", "upload.js"],
    "review.js": ["wiring/symbols.js", "wiring/diagram.js", "wiring/figure.js", "review.js"],
}
_YEAR = 365 * 24 * 3600


@pages.get("/")
def home() -> str:
    data = bench().workspace.all_data("table", "recordings", "grid", "model")
    runs = bench().runs.all()
    optimistic = {run.name for run in runs if run.is_optimistic(runs)}
    return page("home.html", runs=runs, optimistic=optimistic, all_data=data)


@pages.get("/assets/<name>")
def asset(name: str) -> Response:
    translated = environment(language()).globals["asset"]
    assert callable(translated)
    content = "\n".join(translated(part) for part in _ASSETS.get(name) or abort(404))
    return Response(content, mimetype="text/css" if name.endswith(".css") else "text/javascript")


@pages.get("/language/<any(en, zh):lang>")
def switch(lang: str) -> Redirect:
    """Go back to the page, whose address holds all that was entered."""
    came_from = request.referrer or ""
    response = see(came_from if came_from.startswith(request.host_url) else "/")
    response.set_cookie(LANGUAGE_COOKIE, lang, max_age=_YEAR, samesite="Strict")
    return response
