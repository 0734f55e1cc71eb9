"""PostgreSQL's COPY, for more rows than the ORM moves quickly."""

from collections.abc import Iterable
from typing import Any

from psycopg import sql


def copying(cursor: Any, table: str, columns: Iterable[str], direction: str) -> Any:
    names = sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, columns)), sql.SQL(direction)
    return cursor.copy(sql.SQL("COPY {} ({}) {}").format(*names))
