"""All that a run has, whatever its algorithm: a folder, logs, evaluations and checkpoints."""
