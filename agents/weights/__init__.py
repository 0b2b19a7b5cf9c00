"""The format of weights files, and the shipped ones."""

from ...moved import forwarder

__getattr__ = forwarder(__name__)
