"""The parts of `selfplay` that stand in for the CPU's under `--device cuda`. They take and give tensors."""
