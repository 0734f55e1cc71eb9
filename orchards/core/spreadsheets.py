"""Writing for spreadsheets."""


def as_text(cell: str) -> str:
    """A user's text, marked so that a spreadsheet won't run it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
