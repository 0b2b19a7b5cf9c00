"""The games in words: their rules, prompts for a language model, its replies, and the text env."""
