"""Attributes that compiled code relies on, and so must not be rebound."""

from typing import Any


def refusal(owner: object, name: str) -> AttributeError:
    return AttributeError(
        f"{name} cannot be changed once this {type(owner).__name__} is made: make a new one"
    )


class _Fixed:
    """It has no `__get__`, so a read goes straight to the instance."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: object) -> None:
        if vars(instance).setdefault(self._name, value) is not value:
            raise refusal(instance, self._name)


def fixed() -> Any:
    """Declare an attribute that can be set once."""
    return _Fixed()
