"""The addresses at which the table is reached, from this machine and from a phone."""

import ipaddress
import socket

import psutil

LOOPBACK = ("localhost", "127.0.0.1", "::1")
EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # and where this machine then finds the table


def _remoteness(address: str) -> tuple[bool, bool, bool]:
    """Home networks are mostly 192.168.x.x or 10.x.x.x. Containers' bridges are mostly 172.x.x.x."""
    return (
        not ipaddress.ip_address(address).is_private,
        not address.startswith("192."),
        address.startswith("172."),
    )


def _local_addresses() -> list[str]:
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


def addresses_for_other_devices(host: str) -> list[str]:
    """Where they find a server that listens on `host`."""
    if host == "0.0.0.0":
        return _local_addresses()
    return [] if host in LOOPBACK or host in EVERYWHERE else [host]
