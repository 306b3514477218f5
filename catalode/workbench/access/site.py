"""Where a workbench listens, and under which names a browser may reach it."""

import errno
import ipaddress
import re
import socket
import ssl
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from catalode.errors import CatalodeError

DEFAULT_PORT = 8642
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Site:
    host: str = _LOOPBACK[0]
    cert: Path | None = None
    key: Path | None = None
    proxy: str | None = None
    """The https address of a proxy that passes requests on."""
    names: Sequence[str] = ()
    """The names by which other computers know this one."""

    @property
    def for_group(self) -> bool:
        """Whether other computers can reach it."""
        return bool(self.proxy or self.names) or not self._ip.is_loopback

    @property
    def encrypted(self) -> bool:
        return bool(self.cert or self.proxy)

    def check(self, has_users: bool) -> None:
        """Refuse to open a store to the network without names and encryption."""
        if self.proxy and not _is_https_origin(self.proxy):
            raise CatalodeError(
                "--proxy takes the address that the group types, with https and no path, such as "
                f'https://catalode.example.org, and not "{self.proxy}".'
            )
        if self.cert or self.key:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
                    self.cert or "", self.key, password=""
                )
            except OSError as error:
                raise CatalodeError(
                    "--cert and --key must be a certificate and its private key, as PEM files "
                    f"with no password: {error}"
                ) from None
        needs = {
            "named users (`catalode user add NAME --role curator`)": has_users,
            "TLS (--cert and --key) or a proxy that provides it (--proxy)": self.encrypted,
        }
        if self.for_group and (lacking := [need for need, met in needs.items() if not met]):
            raise CatalodeError(f"Serving other computers needs {', and '.join(lacking)}.")

    def listen(self, port: int | None) -> socket.socket:
        """With no `port`, the default one. If that is taken, a user alone gets any free one."""
        family = socket.AF_INET6 if self._ip.version == 6 else socket.AF_INET
        wanted = DEFAULT_PORT if port is None else port
        try:
            listening = socket.create_server((str(self._ip), wanted), family=family, backlog=1024)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise CatalodeError(
                    f"Cannot listen on {self.host}, port {wanted}: {error.strerror}."
                ) from None
            if port is None and not self.for_group:
                return self.listen(0)
            raise CatalodeError(
                f"Port {wanted} is in use, perhaps by another `catalode serve`. "
                "Stop that program, or choose another port with --port."
            ) from None
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listening

    def address(self, port: int) -> str:
        if self.proxy:
            return self.proxy.lower().removesuffix("/").removesuffix(":443")
        name = self._known_as[0]
        return f"{self._scheme}://{f'[{name}]' if ':' in name else name}:{port}"

    def is_own_host(self, host: str) -> bool:
        """A stranger's name that has been pointed at this computer is not."""
        with suppress(ValueError):
            parts = urlsplit(f"//{host}")
            return parts.hostname in self._known_as and parts.netloc == host and "@" not in host
        return False

    def own_origin(self, host: str) -> str:
        """The origin of its pages, as a browser that asked for `host` states it."""
        return self.address(0) if self.proxy else f"{self._scheme}://{host.lower()}"

    @property
    def _scheme(self) -> str:
        return "https" if self.cert else "http"

    @cached_property
    def _known_as(self) -> list[str]:
        own = socket.gethostname() if self._ip.is_unspecified else self.host
        outer = [urlsplit(self.proxy).hostname or ""] if self.proxy else []
        return [name.lower() for name in (*self.names, own, *outer, *_LOOPBACK)]

    @cached_property
    def _ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
        try:
            found = socket.getaddrinfo(self.host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise CatalodeError(
                f'--host takes an address of this computer, such as 0.0.0.0, not "{self.host}".'
            ) from None
        return ipaddress.ip_address(min(found, key=lambda it: it[0])[4][0])


def _is_https_origin(address: str) -> bool:
    return bool(re.fullmatch(r"https://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/?", address, re.I))
