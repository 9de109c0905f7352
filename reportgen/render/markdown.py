"""The first page as Markdown, for a pull request or a CI summary."""

import re
from collections.abc import Iterable, Iterator

from reportgen.i18n import _
from reportgen.render.plain import one_line
from reportgen.render.table import Cell, Table
from reportgen.render.tables import stability, summary
from reportgen.render.words import facts
from reportgen.render.words.findings import Line, finding_lines
from reportgen.render.words.terms import prose, term, title_of
from reportgen.render.words.verdict import gate_summary, verdict
from reportgen.report import Report

_SIGNS = {"good": "✅ ", "warn": "⚠️ ", "bad": "❌ "}
# Inline markup anywhere, then what would open a list, a quote or a slash command at the start of a line.
_MARKUP = re.compile(r"[\\`*_\[\]|~$#]|^[-+>=/]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
# Code hosts look for these after Markdown's escapes are gone, so only an invisible character stops them:
# mentions and mail addresses, references to issues, web addresses and emoji.
_LINKED = re.compile(r"@|[#!](?=\d)|\bGH(?=-\d)|:(?=//)|www(?=\.)|:(?=[\w+-]+:)", re.IGNORECASE)


def markdown(report: Report) -> str:
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def literal(text: str) -> str:
    """Escape text so that it shows as it is, on one line."""
    text = _LINKED.sub("\\g<0>\N{WORD JOINER}", one_line(text))
    text = _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
    return text.replace("&", "&amp;").replace("<", "&lt;")


def _blocks(report: Report) -> Iterator[str]:
    yield f"## {literal(title_of(report))}"
    yield literal(" · ".join(report.style.about))
    if gates := gate_summary(report):
        yield f"{_SIGNS[gates[1]]}**{literal(gates[0])}**"
        yield from _table(summary.gates(report))
    said = verdict(report)
    yield f"**{literal(said.headline)}** {literal(prose(said.details))}".rstrip()
    for table in (summary.comparison(report), report.history and stability.since_last_run(report)):
        if table and table.records:
            yield f"### {literal(table.title)}"
            yield from _table(table)
    yield f"### {literal(_('Status and findings'))}"
    yield "\n".join(map(_question, facts.questions(report)))
    yield "\n".join(map(_finding, finding_lines(report))) or literal(_("There are no findings."))
    yield "---"
    yield literal(prose(facts.facts(report)))
    yield literal(f"reportgen {report.provenance.version} · {report.provenance.created:%Y-%m-%d %H:%M} UTC")


def _table(table: Table) -> Iterator[str]:
    header = _row(literal(column.title) for column in table.columns)
    rule = _row("---:" if column.numeric else ":---" for column in table.columns)
    yield "\n".join([header, rule, *(_row(map(_cell, row)) for row in table.cells())])
    yield literal(table.note)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(cell: Cell) -> str:
    return f"**{literal(str(cell))}**" if cell.kind == "bad" else literal(str(cell))


def _question(question: facts.Question) -> str:
    answers = " · ".join(str(Cell(term(answer.status), answer.text)) for answer in question.answers)
    return f"- **{literal(question.name)}** · {literal(answers)}"


def _finding(line: Line) -> str:
    # Another bullet than the questions' starts a list of its own.
    return f"* **{literal(_standing(line))} · {literal(line.title)}** {literal(line.text)}".rstrip()


def _standing(line: Line) -> str:
    """Say how grave a finding is, and whether the last run had it."""
    if line.state == "resolved":
        return term("resolved")
    return str(Cell(term(line.severity), term(line.state) if line.state else ""))
