"""Printing results as the docs show them."""

from collections.abc import Iterable, Sequence

import click


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    click.echo(f"\n{title}\n\n| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for row in rows:
        cells = ("–" if cell is None else f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        click.echo(f"| {' | '.join(cells)} |")
