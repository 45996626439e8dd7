from collections.abc import Sequence

from ._records import Message, Refusal


class Error(Exception):
    """A run failed, or a handle was used too late."""

    def __init__(self, text: str, messages: Sequence[Message] = ()) -> None:
        super().__init__(text)
        self.messages = tuple(messages)


class UsageError(Error, ValueError):
    """An option is unknown, has a wrong value, or does not fit the file."""


class Refused(Error):
    """A step is not legal here, or a nest cannot be written."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(str(refusal))
        self.refusal = refusal

    def __reduce__(self) -> tuple[type["Refused"], tuple[Refusal]]:
        return Refused, (self.refusal,)


class FitnessWarning(UserWarning):
    """A fitness failed on some candidates, and the search went on without them."""
