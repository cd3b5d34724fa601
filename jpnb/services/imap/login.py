"""Reaching an IMAP server, and logging in."""

import ipaddress
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from jpnb.errors import JpnbError

if TYPE_CHECKING:
    from imapclient import IMAPClient

Security = Literal["tls", "starttls", "none"]

TLS_PORT, PLAIN_PORT = 993, 143
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Account:
    """Where and how to log in. `ImapSorter` describes the fields."""

    host: str
    port: int
    user: str
    password: Callable[[], str] = field(repr=False)
    security: Security
    oauth2: bool
    ssl_context: ssl.SSLContext | None

    def __post_init__(self) -> None:
        if self.security not in ("tls", "starttls", "none"):
            raise JpnbError(f"security is 'tls', 'starttls' or 'none', not {self.security!r}.")
        if self.security == "none" and not is_loopback(self.host):
            raise JpnbError(
                f"{self.host}: without TLS, the password and the mail would cross the network "
                "in the clear. --no-tls is for localhost, 127.0.0.1 and ::1 only."
            )

    def __str__(self) -> str:
        return f"{self.host} port {self.port}"

    @contextmanager
    def connect(self) -> Iterator["IMAPClient"]:
        """Yield a client that has logged in."""
        # First, since a command that asks for a passphrase could outlast the server's patience.
        password = self.password()
        client = self._open()
        try:
            self._log_in(client, password)
            yield client
            with suppress(OSError, client.Error):
                client.logout()
        finally:
            with suppress(OSError):
                client.shutdown()

    def _open(self) -> "IMAPClient":
        try:
            from imapclient import IMAPClient
        except ModuleNotFoundError as error:
            raise JpnbError(
                'IMAP needs IMAPClient. In jpnb\'s folder, run: pip install ".[imap]"'
            ) from error

        context = self.ssl_context or ssl.create_default_context()
        try:
            client = IMAPClient(
                self.host,
                self.port,
                ssl=self.security == "tls",
                ssl_context=context,
                timeout=TIMEOUT_SECONDS,
            )
            if self.security == "starttls":
                if not client.has_capability("STARTTLS"):
                    client.shutdown()
                    raise JpnbError(f"{self}: does not offer STARTTLS. Try port {TLS_PORT}.")
                client.starttls(context)
        except ssl.SSLCertVerificationError as error:
            raise JpnbError(
                f"{self}: its certificate is not trusted ({error.verify_message}). Use the name "
                "that is on the certificate, or give its issuer with --ca-file."
            ) from error
        except ssl.SSLError as error:
            if error.reason not in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
                raise
            raise JpnbError(f"{self}: does not begin with TLS. Try --starttls.") from error
        # IMAPClient writes some commands in two pieces, and the second would wait for an ACK.
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Local times would change with the machine's time zone.
        client.normalise_times = False
        return client

    def _log_in(self, client: "IMAPClient", password: str) -> None:
        from imapclient.exceptions import LoginError

        try:
            if self.oauth2 and client.has_capability("AUTH=XOAUTH2"):
                client.oauth2_login(self.user, password)
            elif self.oauth2:
                client.oauthbearer_login(self.user, password)
            elif client.has_capability("AUTH=PLAIN") or not (self.user + password).isascii():
                client.plain_login(self.user, password)
            else:
                client.login(self.user, password)
        except LoginError as error:
            # IMAPClient reports a dropped connection as a failed login too.
            if isinstance(error.__context__, client.AbortError):
                raise ConnectionAbortedError("the connection ended at login") from None
            reason = str(error).replace(password, "***") if password else str(error)
            secret = "token" if self.oauth2 else "password"
            raise JpnbError(
                f"{self}: refused the login of {self.user} ({reason:.200}). Check the user and "
                f"the {secret}. Some providers take only an app password, or --oauth2."
            ) from None


def is_loopback(host: str) -> bool:
    """Tell by the name alone, since DNS may answer differently a moment later.

    >>> [is_loopback(host) for host in ("localhost", "::1", "127.0.0.1.example", "192.0.2.1")]
    [True, True, False, False]
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
