"""A real SMTP server, which can be told to misbehave."""

import base64
import socket
from collections import defaultdict
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

USER, PASSWORD, TOKEN = "audit@example.com", "correct horse", "ya29.a-token"
HANG_UP = "hang up"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def parsed(content):
    return message_from_bytes(content, policy=policy.default)


class PostOffice:
    def __init__(self, *, needs_login):
        self.needs_login, self.password = needs_login, PASSWORD
        self.replies = defaultdict(list)
        """The next replies to a command, or to a recipient's address."""
        self.logins, self.envelopes = [], []

    def open(self, port, security, context, **options):
        secured = {
            "starttls": {"tls_context": context, "require_starttls": True},
            "tls": {"ssl_context": context, "auth_require_tls": False},
            "none": {"auth_require_tls": False},
        }[security]
        controller = Controller(self, "127.0.0.1", port, authenticator=self._check, **secured, **options)
        controller.start()
        return controller

    @property
    def deliveries(self):
        return [envelope.rcpt_tos for envelope in self.envelopes]

    @property
    def messages(self):
        return [parsed(envelope.content) for envelope in self.envelopes]

    def _reply(self, server, key, usual="250 OK"):
        reply = self.replies[key].pop(0) if self.replies[key] else usual
        if reply == HANG_UP:
            server.transport.abort()
        return reply

    def _check(self, server, session, envelope, mechanism, given):
        self.logins.append(mechanism)
        if self.replies["AUTH"]:
            return AuthResult(success=False, handled=False, message=self._reply(server, "AUTH"))
        if tuple(given) == (USER.encode(), self.password.encode()):
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 5.7.8 Not {given.password.decode()}")

    async def auth_XOAUTH2(self, server, arguments):
        self.logins.append("XOAUTH2")
        if base64.b64decode(arguments[1]).decode() == f"user={USER}\x01auth=Bearer {TOKEN}\x01\x01":
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False, message=f"535 5.7.8 Not {arguments[1]}")

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.needs_login and not session.authenticated:
            return "530 5.7.0 Log in first"
        if (reply := self._reply(server, "MAIL")).startswith("250"):
            envelope.mail_from = address
        return reply

    async def handle_RCPT(self, server, session, envelope, address, options):
        if (reply := self._reply(server, address)).startswith("250"):
            envelope.rcpt_tos.append(address)
        return reply

    async def handle_DATA(self, server, session, envelope):
        if not (reply := self._reply(server, "DATA")).startswith(("4", "5")):
            self.envelopes.append(envelope)
        return reply

    async def handle_QUIT(self, server, session, envelope):
        return self._reply(server, "QUIT", "221 Bye")
