"""Which user of this machine is at the other end of a connection. Only Linux tells."""

import ipaddress
import os
import struct

Address = tuple[str, int]

PEER_USER = "xref.peer_user"
"""In a request's environment: a function that gives the client's user, or None."""

_TABLES = ("/proc/net/tcp", "/proc/net/tcp6")
_MAPPED_PREFIX = bytes(10) + b"\xff\xff"  # An IPv6 socket that talks to an IPv4 address, as Java's do.
_READINGS = 3  # A reading can miss a row while other connections come and go.


def can_tell_users() -> bool:
    return os.access(_TABLES[0], os.R_OK)


def user_at(client: Address, server: Address) -> int | None:
    """The user who owns the client's socket. None if it is not on this machine, or has been closed."""
    for table in _TABLES * _READINGS:
        ends = " ".join(_spelled(end, is_wide=table.endswith("6")) for end in (client, server))
        try:
            with open(table) as rows:
                fields = next((row.split() for row in rows if f": {ends} " in row), None)
        except OSError:
            continue
        if fields:
            # A socket that its process has closed has no inode, and shows as root's.
            return int(fields[7]) if fields[9] != "0" else None
    return None


def _spelled(end: Address, is_wide: bool) -> str:
    packed = ipaddress.ip_address(end[0]).packed
    if is_wide and len(packed) == 4:
        packed = _MAPPED_PREFIX + packed
    return "".join(f"{word:08X}" for (word,) in struct.iter_unpack("=I", packed)) + f":{end[1]:04X}"
