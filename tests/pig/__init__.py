"""The dice game Pig: all that a new game needs. `docs/architecture.md` walks through it."""

from meadowgym.games import declare


def declare_pig():
    declare("pig", "Pig", rules="pig.rules:Pig")
    declare("pig-v1", "Pig", rules="pig.rules:ForgivingPig")
