"""What is checked before the work starts."""

import subprocess
import sys

import pytest

from reportgen.errors import UsageError
from reportgen.mail.delivery import prepare_mail
from reportgen.settings import Settings

MAILING = Settings(email=("risk@example.com",))
USUAL = {"HOST": "127.0.0.1", "FROM": "audit@example.com"}


def test_nothing_to_mail_needs_no_server():
    assert prepare_mail(Settings()) is None
    assert prepare_mail(Settings(email=("risk@example.com",), no_email=True)) is None
    assert prepare_mail(Settings(eml=True)).server is None


def test_preparing_loads_nothing_heavy():
    script = (
        "import sys; from reportgen.mail.delivery import Settings, prepare_mail;"
        "prepare_mail(Settings(eml=True)); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"pandas", "matplotlib", "jinja2", "smtplib"} & set(loaded.stdout.split())


def test_each_mailbox_is_kept_once():
    texts = ('"Risk, Cards" <risk@example.com>', "RISK@example.com, o'clock+a@example.com", "root@localhost")
    recipients = prepare_mail(Settings(email=texts, eml=True)).envelope.recipients
    assert [each.addr_spec for each in recipients] == [
        "risk@example.com",
        "o'clock+a@example.com",
        "root@localhost",
    ]


@pytest.mark.parametrize(
    "address",
    [
        *("", "risk", "risk@", "@example.com", "<", '"', "a@b@example.com", "a b@example.com"),
        *("risk@example..com", "風險@example.com", "a@example.com b@example.com", "a@[", "team:;"),
        "a@example.com; b@example.com",
        "risk@example.com\r\nBcc: other@example.com",
        "=?utf-8?q?a=0D=0ABcc?= <risk@example.com>",
    ],
)
def test_a_bad_address_is_a_usage_error(address):
    with pytest.raises(UsageError, match="is not a mail address"):
        prepare_mail(Settings(email=(address,), eml=True))


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, ("starttls", 587)),
        ({"SECURITY": "TLS"}, ("tls", 465)),
        ({"SECURITY": "none"}, ("none", 25)),
        ({"PORT": 465}, ("tls", 465)),
        ({"PORT": 2525, "HOST": "::1"}, ("starttls", 2525)),
    ],
)
def test_security_and_port_follow_each_other(configure, variables, expected):
    configure(**USUAL | variables)
    server = prepare_mail(MAILING).server
    assert (server.security, server.port) == expected


def test_the_user_is_the_default_sender_and_the_password_stays_unseen(configure):
    configure(HOST="127.0.0.1", USER="audit@example.com", PASSWORD="s3cret\n")
    postman = prepare_mail(MAILING)
    assert (postman.envelope.sender.addr_spec, postman.server.password) == ("audit@example.com", "s3cret")
    assert "s3cret" not in repr(postman)


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"HOST": ""}, "HOST"),
        ({"HOST": "smtp://audit:s3cret@example.com"}, "HOST"),
        ({"HOST": "example.com:587"}, "PORT"),
        ({"HOST": "smtp..example.com"}, "HOST"),
        ({"PORT": "s3cret"}, "PORT"),
        ({"PORT": 70000}, "PORT"),
        ({"TIMEOUT": 0}, "TIMEOUT"),
        ({"SECURITY": "ssl"}, "SECURITY"),
        ({"FROM": ""}, "FROM"),
        ({"FROM": "s3cret"}, "FROM"),
        ({"PASSWORD": "s3cret"}, "USER"),
        ({"USER": "audit"}, "PASSWORD"),
        ({"USER": "audit", "PASSWORD": "s3cret", "TOKEN": "s3cret"}, "TOKEN"),
        ({"USER": "audit", "PASSWORD": "s3cret", "SECURITY": "none"}, "PASSWORD would be sent in the clear"),
        ({"USER": "audit", "TOKEN": "s3cret", "SECURITY": "none"}, "TOKEN would be sent in the clear"),
        ({"CA_FILE": "missing.pem"}, "CA_FILE"),
        ({"CA_FILE": __file__}, "CA_FILE"),
    ],
)
def test_a_bad_variable_is_named_but_not_quoted(configure, variables, named):
    configure(**USUAL | variables)
    with pytest.raises(UsageError, match=f"REPORTGEN_SMTP_{named}") as caught:
        prepare_mail(MAILING)
    assert "s3cret" not in str(caught.value)
