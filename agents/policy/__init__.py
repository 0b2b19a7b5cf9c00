"""Policy networks without torch, and the agent that plays one."""
