"""Turn a Report into the bytes of each format."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from reportgen.errors import UsageError
from reportgen.i18n import speaking
from reportgen.render import pdf
from reportgen.render.charts.plot import Plot
from reportgen.render.press import IN_PROCESS, Press
from reportgen.render.style import data_uri
from reportgen.report import Report
from reportgen.settings import Format

_PAGES = {"html", "pdf"}


def file_name(kind: Format) -> str:
    return "report.xml" if kind == "junit" else f"report.{kind}"


def check_outputs(formats: Collection[Format], templates: str | None, press: Press) -> Callable[[], None]:
    """Start loading what these outputs need. The function given back fails if they cannot be made."""
    if templates is not None and not Path(templates).is_dir():
        raise UsageError(f"--templates must be a folder, but {templates} is not one.")
    if "pdf" in formats:
        return press.start(pdf.check_pango)
    if "html" in formats:
        press.start(partial(_draw, []))
    return lambda: None


def render(
    report: Report, formats: Collection[Format], templates: str | None = None, press: Press = IN_PROCESS
) -> dict[str, bytes]:
    """Give each format's content by file name."""
    with speaking(report.style.lang):
        pages = _pages(report, formats, templates, press) if _PAGES & set(formats) else {}
        documents = {kind: _document(report, kind) for kind in formats if kind not in pages}
        return {file_name(kind): pages[kind]() if kind in pages else documents[kind] for kind in formats}


def _pages(
    report: Report, formats: Collection[Format], templates: str | None, press: Press
) -> dict[Format, Callable[[], bytes]]:
    """Draw the charts here while the press lays out the PDF; with no PDF, it has matplotlib ready."""
    from reportgen.render.html import Page

    page = Page(report, templates)
    pages: dict[Format, Callable[[], bytes]] = {}
    draw = partial(_draw, page.plots)
    if "pdf" in formats:
        paper = page.fill([pdf.chart_address(at) for at in range(len(page.plots))], paged=True)
        pages["pdf"], charts = press.start_ahead(
            partial(pdf.paginate, paper, archival=report.style.pdfa), draw
        )
    else:
        charts = press.start(draw)()
    if "html" in formats:
        pictures = [data_uri(svg.encode(), "image/svg+xml") for svg in charts]
        pages["html"] = page.fill(pictures, paged=False).encode
    return pages


def _draw(plots: Sequence[Plot]) -> list[str]:
    from reportgen.render.charts.draw import svgs

    return svgs(plots)


def _document(report: Report, kind: Format) -> bytes:
    if kind == "xlsx":
        from reportgen.render.workbook import workbook

        return workbook(report)
    if kind == "md":
        from reportgen.render.markdown import markdown

        return markdown(report).encode()
    if kind == "junit":
        from reportgen.render.junit import junit

        return junit(report)
    return report.to_json()
