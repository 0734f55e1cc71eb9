"""What a cell says. Each reader raises ValueError with the rest of a sentence that starts with the cell."""

import re
import unicodedata
from datetime import UTC, datetime

from dateutil import parser

from detection.wording import _

NOTHING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"}
GROUPED = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*")
DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?")
DEGREES = re.compile(
    r"(?P<before>[nsew-]?) ?(?P<whole>[\d.,]+) ?[°ºo度 ]? ?(?:(?P<minutes>[\d.,]+) ?['′’分] ?)?"
    r"(?:(?P<seconds>[\d.,]+) ?(?:[\"”秒]|''|′′) ?)?(?P<after>[nsew]?)"
)
UNIX_TIME = re.compile(r"(\d{10})[.,]?(\d*)")  # in seconds, or in thousandths, millionths or billionths
YEAR_FIRST = re.compile(r"(\d{4})[:年](\d+)[:月](\d+)日?")  # as EXIF and Chinese have it


def tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold().replace("−", "-").removeprefix("'")


def number(text: str) -> float:
    """With a decimal point or comma. If it has both, the first only groups its digits."""
    digits = re.sub("[ '’]", "", tidy(text))
    if "," in digits and "." in digits:
        digits = digits.replace(min(",.", key=digits.index), "")
    if not DECIMAL.fullmatch(digits := digits.replace(",", ".")) or len(digits) > 40:
        raise ValueError(_("is not a number."))
    return float(digits)


def count(text: str) -> float:
    """Fruit is whole, so 1,200, 1.200 and 1 200 can only mean twelve hundred."""
    value = float(re.sub(r"\D", "", tidy(text))) if GROUPED.fullmatch(tidy(text)) else number(text)
    if not 0 <= value < 1e9:
        raise ValueError(_("is not a count."))
    return value


def position(text: str) -> float:
    """A tree's place in its row: a whole number, or a letter as a spreadsheet's columns have."""
    if re.fullmatch("[a-z]{1,3}", letters := tidy(text)):
        return sum(26**power * (ord(letter) - ord("a") + 1) for power, letter in enumerate(reversed(letters)))
    if not (value := number(text)).is_integer() or abs(value) > 1e6:
        raise ValueError(_("is not a whole number up to a million."))
    return value


def coordinate(text: str) -> float:
    """A plain number, or degrees such as 23°33'01.5"N."""
    parts = DEGREES.fullmatch(tidy(text)[:60])
    if not parts:
        return number(text)
    whole, minutes, seconds = (number(parts[name] or "0") for name in ("whole", "minutes", "seconds"))
    return (whole + minutes / 60 + seconds / 3600) * (-1 if {parts["before"], parts["after"]} & {*"sw-"} else 1)


def moment(text: str, *, day_first: bool) -> datetime:
    """A date and time, with a zone only if it gives one."""
    if unix := UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(f"{unix[1]}.{unix[2]}"), UTC)
    text = YEAR_FIRST.sub(r"\1-\2-\3 ", text[:60])
    try:
        read = parser.parse(text, default=datetime.min, dayfirst=day_first and not re.match(r"\d{4}", text))
    except (ValueError, OverflowError):
        read = datetime.min
    if read.year < 1970:
        raise ValueError(_("is not a date and time, as 2026-06-01 09:30:05 is."))
    return read
