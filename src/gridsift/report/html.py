"""Filling the reports' templates, in either language and with escaping on."""

import json
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape
from msgspec.structs import asdict

import gridsift
from gridsift.core import language
from gridsift.core.language import Language, Text
from gridsift.report.colors import class_color, shade

_TEMPLATES = Path(__file__).parent / "templates"
SCRIPT_MESSAGE = re.compile(r'(?<=\bt\()"(?:[^"\\]|\\.)*"')
"""The template in a script's ``t("...", {values})``."""
_OPTION = re.compile(r"(?<=[ (（])--(model [a-z0-9]+|[a-z][a-z-]+)")


def render(template: str, lang: Language, /, **values: Any) -> str:
    """Fill a template of ``templates/``. A `Text` among the values is said in ``lang``."""
    page = _environment(lang).get_template(template).render(values)
    return page.replace("。\n", "。")  # between Chinese sentences, a line break would show as a gap


def in_notebook(page: str) -> str:
    """Wrap a whole page for ``_repr_html_``, so that it and the notebook leave each other alone."""
    return (
        f'<iframe srcdoc="{escape(page)}" sandbox="allow-scripts" title="gridsift" '
        'style="width:100%;height:760px;border:1px solid #dfe4ea;background:#fff"></iframe>'
    )


def new_environment(lang: Language, *folders: Path) -> jinja2.Environment:
    """For the templates of ``folders``, which may use the reports' own. It loads no pandas."""
    say = partial(language.say, lang=lang)

    def t(template: str, /, **values: Any) -> str:
        return Text(template, **values).say(lang)

    def tn(one: str, many: str, n: float, /, **values: Any) -> str:
        return Text.plural(one, many, n, **values).say(lang)

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, _TEMPLATES], encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=say,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {
        "ensure_ascii": False,
        "allow_nan": False,
        "separators": (",", ":"),
        "default": lambda value: say(value) if isinstance(value, Text) else asdict(value),
    }
    environment.globals.update(
        lang=lang,
        t=t,
        tn=tn,
        asset=partial(_asset, environment, lang),
        class_color=class_color,
        version=gridsift.__version__,
        zip=zip,
    )
    environment.filters.update(
        say=say,
        options=lambda text: _with_options(say(text)),
        shade=shade,
        whole=lambda n: f"{round(n):,}",
    )
    return environment


@cache
def _environment(lang: Language) -> jinja2.Environment:
    from gridsift.report.words import number, p_text, percent, series

    environment = new_environment(lang)
    environment.filters.update(percent=percent, number=number, p_text=p_text, series=series)
    return environment


def _with_options(text: str) -> Markup:
    """Set options such as --balance as code, so that no line breaks between their hyphens."""
    return Markup(_OPTION.sub(r"<code>\g<0></code>", str(escape(text))))


def _asset(environment: jinja2.Environment, lang: Language, name: str) -> Markup:
    """A style sheet or a script, with its messages translated."""

    def translated(found: re.Match[str]) -> str:
        template = json.loads(found[0])
        return json.dumps(language.catalogue(lang).get(template, template), ensure_ascii=False)

    assert environment.loader
    return Markup(
        SCRIPT_MESSAGE.sub(translated, environment.loader.get_source(environment, name)[0])
    )
