"""Where the web server listens, and how people reach it."""

import errno
import ipaddress
import os
import socket
from dataclasses import dataclass

from detection.errors import BadInput


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    def listen(self) -> socket.socket:
        try:
            family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
            return socket.create_server((self.host, self.port), family=family, backlog=1024)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise BadInput(f"Port {self.port} is in use by another program. Choose another with --port.") from error
            raise BadInput(f"Can't listen on {self.host}, port {self.port}: {error.strerror}.") from error

    @property
    def local_url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    @property
    def public_url(self) -> str:
        return os.environ.get("TALLYROW_URL", "").rstrip("/") or self.local_url


def is_on_network(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]) not in map(ipaddress.ip_address, ("127.0.0.1", "::1"))
