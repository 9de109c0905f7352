"""The mail server and the sender, from the environment. No error repeats a value that could be a secret."""

import ipaddress
import os
import re
import ssl
from dataclasses import dataclass, field
from email.headerregistry import Address

from reportgen.errors import UsageError
from reportgen.mail.addresses import addresses_in

PREFIX = "REPORTGEN_SMTP_"

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_HOST_NAME = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?", re.ASCII)


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: str
    trust: ssl.SSLContext | None
    timeout: int
    retries: int
    user: str
    password: str = field(repr=False)
    token: str = field(repr=False)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def server_from_environment() -> Server:
    """Check everything that can be checked without connecting."""
    host, security = _host(), _security()
    server = Server(
        host=host,
        port=_whole_number("PORT", _PORTS[security], 1, 65_535),
        security=security,
        trust=None if security == "none" else _trust(),
        timeout=_whole_number("TIMEOUT", 60, 1, 3600),
        retries=_whole_number("RETRIES", 3, 0, 10),
        user=_variable("USER"),
        # Spaces may belong to a password; a line end was left by the file that it came from.
        password=os.environ.get(f"{PREFIX}PASSWORD", "").rstrip("\r\n"),
        token=_variable("TOKEN"),
    )
    _check_login(server)
    return server


def sender_from_environment(*, required: bool) -> Address:
    if given := _variable("FROM"):
        if len(found := addresses_in(given)) != 1:
            raise UsageError(f"{PREFIX}FROM must be one mail address, such as reports@example.com.")
        return found[0]
    if len(found := addresses_in(_variable("USER"))) == 1:
        return found[0]
    if required:
        raise UsageError(f"set {PREFIX}FROM to the sender's address, such as reports@example.com.")
    return Address(addr_spec="reportgen@localhost")


def _variable(name: str) -> str:
    """An empty variable is unset: that is how CI systems pass a secret that is missing."""
    return os.environ.get(PREFIX + name, "").strip()


def _host() -> str:
    if not (host := _variable("HOST")):
        raise UsageError(
            f"mail needs a server. Set {PREFIX}HOST, for example to smtp.example.com.\n"
            "Or write the message to a file with --eml, or send nothing with --no-email."
        )
    if not _HOST_NAME.fullmatch(host):
        try:
            return str(ipaddress.ip_address(host.strip("[]")))
        except ValueError:
            raise UsageError(
                f"{PREFIX}HOST must be a host name alone, such as smtp.example.com. "
                f"A port goes in {PREFIX}PORT."
            ) from None
    return host


def _security() -> str:
    # Port 465 speaks TLS from the first byte, and would wait in silence for it.
    security = _variable("SECURITY").lower() or ("tls" if _variable("PORT") == "465" else "starttls")
    if security not in _PORTS:
        raise UsageError(f"{PREFIX}SECURITY must be starttls, tls or none.")
    return security


def _whole_number(name: str, default: int, least: int, most: int) -> int:
    text = _variable(name) or str(default)
    if not (re.fullmatch("[0-9]{1,9}", text) and least <= int(text) <= most):
        raise UsageError(f"{PREFIX}{name} must be a whole number from {least} to {most}.")
    return int(text)


def _trust() -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=_variable("CA_FILE") or None)
    except OSError as error:
        why = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise UsageError(f"cannot use the file that {PREFIX}CA_FILE names: {why}.") from None


def _check_login(server: Server) -> None:
    secret = "TOKEN" if server.token else "PASSWORD" if server.password else None
    if server.token and server.password:
        raise UsageError(f"set {PREFIX}PASSWORD or {PREFIX}TOKEN, not both.")
    if secret and not server.user:
        raise UsageError(f"{PREFIX}{secret} is set, so set {PREFIX}USER too.")
    if server.user and not secret:
        raise UsageError(f"{PREFIX}USER is set, so set {PREFIX}PASSWORD or {PREFIX}TOKEN too.")
    if secret and server.security == "none":
        raise UsageError(
            f"{PREFIX}{secret} would be sent in the clear. Set {PREFIX}SECURITY to starttls or tls."
        )
    if server.token and not (server.user + server.token).isascii():
        raise UsageError(f"with a token, {PREFIX}USER and {PREFIX}TOKEN must be ASCII.")
