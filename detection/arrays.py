"""Names for the arrays that the package passes around."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Rgb = Array  # uint8, (height, width, 3)
Mask = Array  # uint8, (height, width), 1 on the target
Boxes = Array  # float, (n, 4): x, y, width, height
