"""The ways in which the table says no. A ValueError is a third, for a request that is wrong in itself."""


class Refusal(Exception):
    """A request that cannot be met. `status` is the HTTP status, and `detail` a cause in technical words."""

    def __init__(self, status: int, message: str, detail: object = "") -> None:
        super().__init__(message)
        self.status, self.detail = status, str(detail)


class ConsentNeeded(Exception):
    """A request that would show something hidden. The page puts the message to the person, and asks again."""
