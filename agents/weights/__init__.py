"""The format of weights files, and the shipped ones."""
