"""Log lines, as JSON or as text, with no secret in them."""

import logging
import re

from pythonjsonlogger.orjson import OrjsonFormatter

SECRETS = re.compile(r"""(/join/|/reset/|%2Fjoin%2F|Bearer )[^\s"'\\]+|(://)[^\s/@]+(?=@)""")


class Scrubbed(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return SECRETS.sub(r"\1\2[hidden]", super().format(record))


class Text(Scrubbed):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")


class Json(Scrubbed, OrjsonFormatter):
    def __init__(self) -> None:
        names = {"levelname": "level", "name": "logger"}
        OrjsonFormatter.__init__(self, ["levelname", "name", "message"], rename_fields=names, timestamp="time")
