"""Everything that differs between crops. A new crop needs an entry here and a model for its first method."""

from typing import NamedTuple

from detection.wording import gettext_noop

PICKING_COLOUR = 0.7  # the ripeness from which fruit is ready, unless its cultivar says otherwise


class ShippedCultivar(NamedTuple):
    """Starting values, which each farm gets a copy of."""

    name: str
    weight_g: float | None = None
    ready_from: float = PICKING_COLOUR
    overripe_from: float | None = None


class Words(NamedTuple):
    """What this crop's growers call things, under the names that code and API use for every crop."""

    crop: str
    one_fruit: str
    fruit: str
    tree: str
    trees: str
    bearing_trees: str
    how_to_count: str
    yield_is: str  # with no figure for losses


class Crop(NamedTuple):
    name: str
    methods: tuple[str, ...]  # that ship a model for it; the first measures best
    is_fruit: bool  # round, and ready when its skin turns red
    by_quadrat: bool  # counted by hand on a sample of its area, rather than whole
    count_holds_days: int  # a hand count further than this from a scan says little about the camera
    weight_g: float  # of one fruit at harvest, where the cultivar gives none
    weight_varies: float  # how far off a starting weight may be: one standard deviation, as a share
    words: Words
    cultivars: tuple[ShippedCultivar, ...] = ()


LYCHEE = Crop(
    name="lychee",
    methods=("net", "guo2019", "hough", "watershed", "edge-sampling", "acc-pca"),
    is_fruit=True,
    by_quadrat=False,
    count_holds_days=21,
    weight_g=21,  # the median of the cultivars below
    weight_varies=0.15,
    words=Words(
        crop=gettext_noop("lychee"),
        one_fruit=gettext_noop("fruit"),
        fruit=gettext_noop("fruit"),
        tree=gettext_noop("tree"),
        trees=gettext_noop("trees"),
        bearing_trees=gettext_noop("bearing trees"),
        how_to_count=gettext_noop("Count all the fruit on these trees, which run from light crops to heavy."),
        yield_is=gettext_noop("before drop"),
    ),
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
TEA = Crop(
    name="tea",
    methods=("net", "acc-pca"),
    is_fruit=False,
    by_quadrat=True,
    count_holds_days=3,
    weight_g=0.5,  # a round figure with no source: a plucking standard can halve or double it
    weight_varies=0.4,
    words=Words(
        crop=gettext_noop("tea"),
        one_fruit=gettext_noop("shoot"),
        fruit=gettext_noop("shoots"),
        tree=gettext_noop("section"),
        trees=gettext_noop("sections"),
        bearing_trees=gettext_noop("row sections"),
        how_to_count=gettext_noop("Pluck a quadrat in each of these sections, which run from sparse to dense."),
        yield_is=gettext_noop("as fresh leaf"),
    ),
)
CROPS = {crop.name: crop for crop in (LYCHEE, TEA)}
