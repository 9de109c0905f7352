"""How a run's outcome, its files and its mail fit together."""

import socket
from email import message_from_bytes, policy
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

TO = ("--email", "risk@example.com")


class Inbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def inbox(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    for key, value in {
        "HOST": "127.0.0.1",
        "PORT": port,
        "SECURITY": "none",
        "FROM": "audit@example.com",
    }.items():
        monkeypatch.setenv(f"REPORTGEN_SMTP_{key}", str(value))
    server = Controller(received := Inbox(), hostname="127.0.0.1", port=port)
    server.start()
    yield received
    server.stop()


def test_only_a_failed_gate_is_mailed_on_request(run, inbox):
    run(*TO, "--email-on", "failure", "--require", "auc>=0.6")
    run(*TO, "--no-email", "--require", "auc>=0.99", code=3)
    assert not inbox
    assert "Mailed" in run(*TO, "--email-on", "failure", "--require", "auc>=0.99", code=3).stdout
    (message,) = inbox
    assert "application/pdf" in [part.get_content_type() for part in message.walk()]
    assert [path.name for path in Path("report").iterdir()] == ["report.json"]


def test_a_refused_recipient_wins_over_a_failed_gate(run, inbox, written):
    result = run("--email", "nobody@example.com", "--require", "auc>=0.99", code=4)
    assert "nobody@example.com" in result.stderr
    assert "Wrote report/report.json" in result.stdout
    assert written()["gates"]


def test_input_that_cannot_be_read_sends_a_notice(command, inbox):
    Path("reportgen.toml").write_text('files = "exports/*.csv"\ntitle = "Cards"\nformat = "json"')
    command("run", *TO, "--eml", code=2)
    assert not inbox
    command("run", *TO, code=2)
    (notice,) = inbox
    assert "Cards" in notice["Subject"]
    assert "exports" not in notice.as_string()
    assert "not delivered" in command("run", "--email", "nobody@example.com", code=2).stderr
