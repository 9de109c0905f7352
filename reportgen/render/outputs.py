"""Turn a Report into the bytes of each format."""

from collections.abc import Collection

from reportgen.i18n import speaking
from reportgen.render.pdf import load_weasyprint, paginate
from reportgen.render.style import data_uri
from reportgen.report import Report, Style
from reportgen.settings import Format


def file_name(kind: Format) -> str:
    return "report.xml" if kind == "junit" else f"report.{kind}"


def check_outputs(formats: Collection[Format], style: Style, templates: str | None = None) -> None:
    """Fail before the work if these outputs cannot be made."""
    if templates is not None:
        from reportgen.render.html import Templates

        Templates(templates)
    if "pdf" in formats:
        load_weasyprint()


def render(report: Report, formats: Collection[Format], templates: str | None = None) -> dict[str, bytes]:
    """Give each format's content by file name."""
    with speaking(report.style.lang):
        pages = _pages(report, formats, templates) if {"html", "pdf"} & set(formats) else {}
        return {
            file_name(kind): pages[kind] if kind in pages else _document(report, kind) for kind in formats
        }


def _pages(report: Report, formats: Collection[Format], own_templates: str | None) -> dict[Format, bytes]:
    from reportgen.render.charts.draw import svgs
    from reportgen.render.html import Templates, page, plots_of
    from reportgen.render.sections import sections

    content, templates = sections(report), Templates(own_templates)
    plots = plots_of(content)
    images = {
        id(plot): data_uri(svg.encode(), "image/svg+xml")
        for plot, svg in zip(plots, svgs(plots), strict=True)
    }
    pages: dict[Format, bytes] = {}
    if "html" in formats:
        pages["html"] = page(report, content, templates, lambda plot: images[id(plot)], paged=False).encode()
    if "pdf" in formats:
        html = page(report, content, templates, lambda plot: images[id(plot)], paged=True)
        pages["pdf"] = paginate(html, archival=report.style.pdfa)
    return pages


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
