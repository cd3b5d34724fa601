"""One self-contained HTML page from a template in `templates/`.

A template extends `base.html`, whose blocks are `title`, `lead` and `content`, and takes tables,
charts and figures from the macros of `parts.html`. It writes each phrase in both languages, as
`t("Accuracy", "正解率")`. Every value is escaped, and control characters are made visible.

The page's policy allows no request, no `style` attribute and no script but the ones given here.
"""

import base64
import hashlib
import html
import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import jpnb
from jpnb._utils.json import jsonable
from jpnb.settings import check_choice

if TYPE_CHECKING:
    from jinja2 import Environment

LANGUAGES = ("en", "ja")
# Control characters other than tabs and line breaks, marks that reorder a line, and surrogates.
UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def render(
    template: str,
    lang: str,
    *,
    styles: Sequence[str] = (),
    scripts: Sequence[str] = (),
    data: Any = None,
    **values: Any,
) -> str:
    """Fill `template` with `values`.

    `styles` and `scripts` name further files in `templates/`. Scripts find `data` as `DATA`.
    """
    from markupsafe import Markup

    check_choice("lang", lang, LANGUAGES)
    style, script = joined("page.css", *styles), joined("page.js", *scripts)
    policy = (
        f"default-src 'none'; style-src '{digest(style)}'; script-src '{digest(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = environment(lang).get_template(template)
    embedded = {"style": style, "script": script, "data": embeddable(data)}
    return page.render(
        values, policy=policy, embedded={name: Markup(text) for name, text in embedded.items()}
    )


@cache
def environment(lang: str) -> "Environment":
    import jinja2

    made = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals.update(lang=lang, version=jpnb.__version__, t=lambda *pair: translate(lang, *pair))
    made.filters["shown"] = shown
    return made


def translate(lang: str, english: str, japanese: str) -> str:
    return japanese if lang == "ja" else english


def shown(value: Any, spec: str = "") -> str:
    """A value as a page shows it. Nothing, or NaN, is a dash.

    >>> shown(-0.25, "+.1%"), shown(12345, ","), shown(None, ".2f")
    ('−25.0%', '12,345', '–')
    """
    if value is None or value != value:
        return "–"
    return format(value, spec).replace("-", "−") if spec else str(value)


def printable(value: Any) -> Any:
    if not isinstance(value, str) or hasattr(value, "__html__"):
        return value
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], value)


def notebook_frame(page: str) -> str:
    """Wrap a page for `_repr_html_`, so that its styles and scripts stay out of the notebook."""
    return (
        f'<iframe srcdoc="{html.escape(page)}" title="jpnb" '
        'sandbox="allow-scripts allow-downloads" '
        'style="width: 100%; height: 720px; border: 0; resize: vertical"></iframe>'
    )


def embeddable(data: Any) -> str:
    """JSON that cannot end the element it stands in."""
    text = json.dumps(jsonable(data), ensure_ascii=False, separators=(",", ":"))
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).replace("<", "\\u003c")


def joined(*names: str) -> str:
    folder = files(__package__) / "templates"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
