"""Messages that a server can translate. Commands, which have no Django, give them in English."""

from collections.abc import Callable

translate: Callable[[str], str] = str


def _(message: str, /, **values: object) -> str:
    return translate(message).format(**values)


def gettext_noop(word: str) -> str:
    """Marks a word for translation, which happens where it is shown."""
    return word
