"""What every game shares: the contract of a state, and the classes that step many states at once."""
