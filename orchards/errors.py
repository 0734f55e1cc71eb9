from detection.errors import BadInput


class Refused(BadInput):
    """A service won't do as asked. `field` names the input at fault, if there is one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Conflict(Refused):
    """The request is sound, but clashes with what is stored."""


class TooOften(Refused):
    def __init__(self, message: str, wait_s: int) -> None:
        super().__init__(message)
        self.wait_s = wait_s
