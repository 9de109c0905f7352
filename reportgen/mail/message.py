"""The mail that carries a report. The same report and PDF give the same bytes."""

from email.message import EmailMessage
from hashlib import sha256

from reportgen.i18n import _, speaking
from reportgen.mail.envelope import Envelope
from reportgen.render.charts.draw import png
from reportgen.render.charts.plot import Pen
from reportgen.render.html import Templates
from reportgen.render.plain import clipped, one_line
from reportgen.render.sections.summary import lead_chart
from reportgen.render.tables import summary
from reportgen.render.words.facts import facts
from reportgen.render.words.findings import finding_lines
from reportgen.render.words.terms import term, title_of
from reportgen.render.words.verdict import gate_summary, verdict
from reportgen.report import Report

_PIXELS_PER_POINT = 2
_CHART_DPI = 72 * _PIXELS_PER_POINT * 2  # sharp on a dense screen


def report_message(envelope: Envelope, report: Report, pdf: bytes, templates: str | None) -> EmailMessage:
    digest = sha256(repr(envelope).encode() + report.to_json() + pdf).hexdigest()[:32]
    chart_id = f"{digest}@reportgen"
    with speaking(report.style.lang):
        chart = lead_chart(report)
        values = _values(report) | {
            "chart": chart,
            "chart_id": chart_id,
            "chart_width": round(chart.plot.size[0] * _PIXELS_PER_POINT) if chart else 0,
        }
        forms = Templates(templates)
        text, html = (forms.fill(f"mail/report.{kind}", **values) for kind in ("txt", "html"))
        message = envelope.letter(subject(report), text, report.provenance.created)
        message.set_raw("Message-ID", f"<{digest}@{envelope.sender.domain}>")
        message.add_alternative(html, subtype="html", cte="quoted-printable")
        if chart:
            *_others, page = message.iter_parts()
            assert isinstance(page, EmailMessage)
            image = png(chart.plot, _CHART_DPI)
            page.add_related(
                image, "image", "png", cid=f"<{chart_id}>", filename="chart.png", disposition="inline"
            )
            page.set_param("type", "text/html")
    message.add_attachment(pdf, maintype="application", subtype="pdf", filename="report.pdf")
    for number, part in enumerate(message.walk()):
        if part.is_multipart():
            # Neither quoted-printable nor base64 can contain "=_".
            part.set_boundary(f"=_{number}_{digest}")
    return message


def subject(report: Report) -> str:
    """Lead with the gates' result, which an inbox never cuts off and a filter can match."""
    title, headline = clipped(title_of(report), 80), clipped(verdict(report).headline, 200)
    statuses = {gate.status for gate in report.gates}
    if worst := next((status for status in ("fail", "warn", "pass") if status in statuses), None):
        return _("[{result}] {title}: {verdict}", result=term(worst), title=title, verdict=headline)
    return _("{title}: {verdict}", title=title, verdict=headline)


def _values(report: Report) -> dict[str, object]:
    return {
        "report": report,
        "style": report.style,
        "title": title_of(report),
        "gate_summary": gate_summary(report),
        "gates": summary.gates(report),
        "verdict": verdict(report),
        "comparison": summary.comparison(report),
        "findings": finding_lines(report),
        "facts": facts(report),
        "one_line": one_line,
        "stroke": _stroke,
    }


def _stroke(pen: Pen) -> str:
    """Spell a line's dashes in characters, since mail readers show no SVG."""
    marks = ["•" if length <= 1 else "╸" if length < 5 else "━" for length in pen.dashes[::2]]
    return "".join((marks * 3)[:3]) or "━━━"
