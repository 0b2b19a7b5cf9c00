"""Reaching the table from a phone: this machine's addresses, and the key that lets a device in."""

import ipaddress
import secrets
import socket
from pathlib import Path

import psutil

from ..envs.util.files import replacing

_KEY_SIGNS = "abcdefghjkmnpqrstuvwxyz23456789"  # none is easily taken for another, as it may be typed
_KEY_LENGTH = 12


def _remoteness(address: str) -> tuple[bool, bool, bool]:
    """Home networks are mostly 192.168.x.x or 10.x.x.x. Containers' bridges are mostly 172.x.x.x."""
    return (
        not ipaddress.ip_address(address).is_private,
        not address.startswith("192."),
        address.startswith("172."),
    )


def local_addresses() -> list[str]:
    """Those at which another device may reach this machine, likeliest first. Nothing is sent to find them."""
    working = {name for name, status in psutil.net_if_stats().items() if status.isup}
    addresses = [
        ipaddress.ip_address(found.address)
        for name, listed in psutil.net_if_addrs().items()
        for found in listed
        if name in working and found.family == socket.AF_INET
    ]
    reachable = [str(each) for each in addresses if not (each.is_loopback or each.is_link_local)]
    return sorted(reachable, key=_remoteness)


def kept_key(path: Path) -> str:
    """It outlasts the server, so that a phone in the middle of a game need not scan it again."""
    if not path.exists() or len(path.read_text(encoding="utf-8").strip()) < _KEY_LENGTH:
        key = "".join(secrets.choice(_KEY_SIGNS) for _ in range(_KEY_LENGTH))
        with replacing(path) as draft:
            draft.touch(0o600)
            draft.write_text(key, encoding="utf-8")
    return path.read_text(encoding="utf-8").strip()
