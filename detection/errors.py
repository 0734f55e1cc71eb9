class BadInput(ValueError):
    """A file or value that a user gave can't be used. The message names the cause, in one line."""


class NotAPhoto(BadInput):
    """The file is of another kind, rather than a photo with something wrong."""
