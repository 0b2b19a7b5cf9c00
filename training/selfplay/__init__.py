"""`selfplay`: masked PPO, straight on the batch engine. `trainer.py` is the algorithm."""
