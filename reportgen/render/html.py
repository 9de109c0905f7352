"""Fill the templates. One page serves the screen and, with another style sheet, the PDF."""

import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from reportgen.errors import UsageError
from reportgen.i18n import _
from reportgen.render.charts.overview import pens
from reportgen.render.charts.plot import Chart, Key, Plot
from reportgen.render.fonts import font_stack
from reportgen.render.layout import grids
from reportgen.render.sections import Section
from reportgen.render.sections.blocks import Row
from reportgen.render.style import data_uri
from reportgen.render.tables import summary
from reportgen.render.words import facts, terms
from reportgen.render.words.findings import finding_lines
from reportgen.render.words.verdict import gate_summary, verdict
from reportgen.report import Report
from reportgen.resources import TEMPLATES


class Templates:
    """The bundled templates, behind any of the user's own."""

    def __init__(self, own: str | None = None) -> None:
        if own is not None and not Path(own).is_dir():
            raise UsageError(f"--templates must be a folder, but {own} is not one.")
        self._own = None if own is None else Path(own).resolve()
        bundled = jinja2.FileSystemLoader(TEMPLATES)
        # An override can build on the template that it replaces, as "bundled/NAME".
        loaders = [bundled, jinja2.PrefixLoader({"bundled": bundled})]
        self._environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader(
                [jinja2.FileSystemLoader(self._own), *loaders] if self._own else loaders
            ),
            autoescape=lambda name: not (name or "").endswith(".txt"),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.globals.update(_=_, term=terms.term, tone=terms.tone, grids=grids, swatch=_swatch)
        self._environment.filters["kind"] = lambda block: type(block).__name__.lower()

    def fill(self, name: str, **values: object) -> str:
        try:
            return self._environment.get_template(name).render(values)
        except Exception as error:
            frames = reversed(traceback.extract_tb(error.__traceback__))
            blamed = next(
                (frame for frame in frames if self._own and Path(frame.filename).is_relative_to(self._own)),
                None,
            )
            if blamed:
                raise UsageError(
                    f"the template {blamed.filename} fails at line {blamed.lineno}: {error}"
                ) from error
            if self._own and isinstance(error, UnicodeDecodeError):
                raise UsageError(f"a template in {self._own} is not UTF-8 text: {error}.") from error
            raise


def _swatch(key: Key) -> str:
    """Draw a legend's sample of a line or a fill."""
    pen = key.pen
    dashes = " ".join(f"{length * pen.width:g}" for length in pen.dashes) or "none"
    look = (
        'stroke-width="6" opacity="0.55"'
        if key.shape == "box"
        else f'stroke-width="{pen.width + 0.3:g}" stroke-dasharray="{dashes}"'
    )
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 17 6"><path d="M0 3H17" stroke="{pen.colour}" {look}/></svg>'
    return data_uri(svg.encode(), "image/svg+xml")


def plots_of(sections: Sequence[Section]) -> list[Plot]:
    rows = (block for section in sections for block in section.blocks if isinstance(block, Row))
    return [item.plot for row in rows for item in row.items if isinstance(item, Chart)]


def page(
    report: Report,
    sections: Sequence[Section],
    templates: Templates,
    image: Callable[[Plot], str],
    *,
    paged: bool,
) -> str:
    """Make the whole page; `image` gives the address of a plot's picture."""
    return templates.fill(
        "page.html",
        report=report,
        style=report.style,
        paged=paged,
        title=terms.title_of(report),
        fonts=Markup(font_stack()),
        sections=sections,
        image=image,
        pens=pens(report),
        verdict=verdict(report),
        prose=terms.prose,
        gate_summary=gate_summary(report),
        gates=summary.gates(report),
        facts=facts.facts(report),
        comparison=summary.comparison(report),
        questions=facts.questions(report),
        not_assessed=facts.not_assessed(report),
        findings=finding_lines(report),
    )
