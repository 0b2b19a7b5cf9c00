"""`selfplay`: masked PPO in plain torch, straight on the batch engine. Only `trainer` needs torch."""
