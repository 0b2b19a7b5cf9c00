"""Policy networks without torch, and the agent that plays one."""

from ...moved import forwarder

__getattr__ = forwarder(__name__)
