"""A program that turns a workbook on standard input into JSON: each sheet's rows.

The reader sets aside memory for every cell up to the furthest, and aborts if it can't. So it runs apart, under a cap.
"""

import io
import resource
import sys

import orjson
from python_calamine import CalamineError, CalamineWorkbook

MOST_MEMORY_BYTES, MOST_SECONDS, MOST_CELLS = 1_500_000_000, 60, 10_000_000
DAMAGED = 3


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for limit, most in ((resource.RLIMIT_DATA, MOST_MEMORY_BYTES), (resource.RLIMIT_CPU, MOST_SECONDS)):
        resource.setrlimit(limit, (most, most))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
    except CalamineError as error:
        sys.exit(1 if "Cell limit" in str(error) else DAMAGED)
    if sum((sheet.end[0] + 1) * (sheet.end[1] + 1) for sheet in sheets if sheet.end) > MOST_CELLS:
        sys.exit(1)
    rows = [sheet.to_python(skip_empty_area=False) for sheet in sheets]
    sys.stdout.buffer.write(orjson.dumps(rows, default=str, option=orjson.OPT_PASSTHROUGH_DATETIME))


if __name__ == "__main__":
    main()
