"""The afterstate value network, and the agents that think with it."""

from ...moved import forwarder

__getattr__ = forwarder(__name__)
