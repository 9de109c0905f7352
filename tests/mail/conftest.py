import os
import ssl

import pytest
import trustme

from tests.mail.post_office import PASSWORD, USER, PostOffice, free_port


@pytest.fixture(autouse=True)
def configure(monkeypatch):
    """Start with no mail settings, and give a way to set them."""
    for name in [name for name in os.environ if name.startswith("REPORTGEN_SMTP_")]:
        monkeypatch.delenv(name)

    def set_variables(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"REPORTGEN_SMTP_{name}", str(value))

    return set_variables


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """List the pauses between tries instead of sitting through them."""
    taken = []
    monkeypatch.setattr("reportgen.mail.transport.sleep", taken.append)
    return taken


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def serve(authority, configure, tmp_path):
    """Start a server on loopback, and point the environment at it."""
    started = []

    def start(security="starttls", *, certified_as="127.0.0.1", **options):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(certified_as).configure_cert(context)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        office, port = PostOffice(needs_login=security != "none"), free_port()
        started.append(office.open(port, security, context, **options))
        configure(HOST="127.0.0.1", PORT=port, FROM="audit@example.com", CA_FILE=tmp_path / "ca.pem")
        configure(SECURITY=security)
        if office.needs_login:
            configure(USER=USER, PASSWORD=PASSWORD)
        return office

    yield start
    for controller in started:
        controller.stop()
