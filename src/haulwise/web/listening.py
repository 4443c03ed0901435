"""Opens the socket that a server listens on."""

import socket

from haulwise.errors import InputError, check_whole


def listen(host: str, port: int) -> socket.socket:
    """A port of 0 takes any that is free."""
    check_whole("--port", port, 0, 65_535)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener
