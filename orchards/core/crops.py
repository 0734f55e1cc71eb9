"""What differs between crops."""

from typing import NamedTuple

PICKING_COLOUR = 0.7  # the ripeness from which fruit is ready, unless its cultivar says otherwise


class ShippedCultivar(NamedTuple):
    """Starting values, which each farm gets a copy of."""

    name: str
    weight_g: float | None = None
    ready_from: float = PICKING_COLOUR
    overripe_from: float | None = None


class Crop(NamedTuple):
    name: str
    weight_g: float  # of one fruit at harvest, where the cultivar gives none
    cultivars: tuple[ShippedCultivar, ...]


LYCHEE = Crop(
    name="lychee",
    weight_g=21,  # the median of the cultivars below
    cultivars=(
        ShippedCultivar("Feizixiao 妃子笑", 27.5, ready_from=0.5, overripe_from=0.9),  # past its best when fully red
        ShippedCultivar("Guiwei 桂味", 17),
        ShippedCultivar("Nuomici 糯米糍", 25),
        ShippedCultivar("Baitangying 白糖罂", 24.8),
        ShippedCultivar("Heiye 黑叶", 18.3),
        ShippedCultivar("Huaizhi 怀枝", 17),
        ShippedCultivar("Jing Gang Hong Nuo 井冈红糯"),
        ShippedCultivar("Tai So (Mauritius)", 24),
        ShippedCultivar("Kwai May Pink", 22),
        ShippedCultivar("Bengal", 20),
        ShippedCultivar("Brewster", 19),
    ),
)
CROPS = {crop.name: crop for crop in (LYCHEE,)}
