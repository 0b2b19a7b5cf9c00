"""Game records: their format, their files, recording and replay."""

from ...moved import forwarder

__getattr__ = forwarder(__name__)
