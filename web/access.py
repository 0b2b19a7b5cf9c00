"""The table's key. A browser shows it once, in the address, and from then on in a cookie."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from .folder import TableFolder, write_private

_KEY_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none is easily taken for another, as it may be typed
_KEY_LENGTH = 12
_VALID_KEY = re.compile(rb"[\w-]{%d,}" % _KEY_LENGTH)  # long enough, and safe in an address and a cookie


class Access(NamedTuple):
    """Where the table listens, and the key that every request needs."""

    host: str
    key: str
    invitations: Sequence[str] = ()  # the addresses for other devices, with the key

    @property
    def cookie_name(self) -> str:
        """A browser shares its cookies between the ports of a host, so each key has a cookie of its own."""
        return f"meadowgym_{hashlib.sha256(self.key.encode()).hexdigest()[:6]}"

    def is_key(self, text: str) -> bool:
        return text.isascii() and secrets.compare_digest(text, self.key)


def kept_key(folder: TableFolder) -> str:
    """The folder's key, which is made at first use. It outlasts the server, so open pages go on working."""
    with folder.locked():
        key = folder.key.read_bytes().strip() if folder.key.exists() else b""
        if not key:
            key = "".join(secrets.choice(_KEY_CHARACTERS) for _ in range(_KEY_LENGTH)).encode()
            write_private(folder.key, key)
    if not _VALID_KEY.fullmatch(key):  # it may be a file of the user's, so it is not replaced
        raise ValueError(f"{folder.key} is not a table's key: move it away, and a new key will be made")
    return key.decode()
