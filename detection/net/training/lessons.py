"""The endless mixture of scenes that the network learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from detection.arrays import Array
from detection.net.training import clutter, colours, pasting
from detection.net.training.scenes import SIDE_PX, Scene, Source, log_uniform, mixed
from detection.training.examples import Example
from detection.training.public_sets import PublicSets, is_on_a_tree


def fruit_px(random: Generator) -> float:
    """Mostly canopy sizes, which are the hardest; sometimes more than one pass should mark."""
    low, high = random.choice(np.array([(6, 10), (10, 30), (30, 90), (110, 300)]), p=[0.08, 0.52, 0.32, 0.08])
    return log_uniform(low, high, random)


def any_of(sources: Sequence[Source], random: Generator) -> Source:
    return sources[int(random.integers(len(sources)))]


@dataclass(frozen=True)
class FarmLessons:
    """A user's own photos, with their fruit as it is."""

    photos: Sequence[Source]
    first_side_px: float
    resized: float = 0.5  # the share of scenes with fruit at any size, rather than near what the first pass sees

    def __call__(self, random: Generator) -> Scene:
        scene = None
        for _ in range(3):  # a reduced photo may not fill the square
            source = any_of(self.photos, random)
            scale = min(1, self.first_side_px / max(source.pixels.shape)) * log_uniform(0.55, 1.6, random)
            if random.random() < self.resized:
                scale = fruit_px(random) / source.fruit_px
            cut, filled = source.cut(min(scale, 2), random)
            scene = cut if scene is None else scene.under(cut, filled)
            if filled.all():
                break
        assert scene is not None
        return scene


@dataclass(frozen=True)
class PublicLessons:
    """Few lychee photos made to go far, with other orchards' fruit and with foliage that has none."""

    lychee: Sequence[Source]
    other_fruit: Sequence[Source]
    foliage: Sequence[Source]
    cutouts: Sequence[pasting.Cutout]

    @classmethod
    def of(cls, sets: PublicSets) -> Self:
        lychee = Source.all_of(sets.lychee_examples())
        return cls(
            lychee=lychee + 5 * [source for source in lychee if is_on_a_tree(source)],
            other_fruit=Source.all_of(map(Example.of, sets.other_fruit)),
            foliage=Source.all_of(sets.foliage_examples()),
            cutouts=[cutout for photo in sets.lychee for cutout in pasting.cutouts(photo)],
        )

    def __call__(self, random: Generator) -> Scene:
        make = [self.real_lychee, self.pasted_lychee, self.real_other_fruit, self.no_fruit]
        scene = make[random.choice(4, p=[0.38, 0.22, 0.18, 0.22])](random)
        if random.random() < 0.07:
            clutter.add_caption(scene.pixels, random)
        return scene

    def harder(self, random: Generator) -> Scene:
        """The usual scenes, with more of what a network that has learnt those still gets wrong."""
        kind, size_px = random.choice(4, p=[0.52, 0.12, 0.08, 0.28]), min(fruit_px(random), 100)
        if kind == 0:
            return self(random)
        if kind == 3:
            return self.half_hidden(log_uniform(16, 90, random), random)
        source = any_of(self.foliage if random.random() < 0.6 else self.other_fruit, random)
        scene = source.cut(log_uniform(0.32, 0.9, random), random, on_fruit=0)[0]
        if kind == 1:
            scene = replace(scene.unjudged(), pixels=colours.out_of_focus(scene.pixels, random))
        else:
            pixels, sky = colours.backlit(scene.pixels, random)
            scene = replace(scene.covered_by(sky), pixels=pixels)
        if random.random() < 0.35:
            scene = pasting.hung(scene, self.cutouts, size_px, random)
            return colours.unripened(scene, random) if random.random() < 0.5 else scene
        return scene

    def half_hidden(self, size_px: float, random: Generator) -> Scene:
        """Real fruit behind leaves, drawn or from another lychee tree, and behind other fruit."""
        scene = self.real_lychee(random, size_px)
        if len(scene.boxes) and random.random() < 0.3:
            return pasting.hung(scene, self.cutouts, size_px, random, pasting.in_front_of(scene.boxes, size_px, random))
        if random.random() < 0.5:
            source = any_of(self.lychee, random)
            front, filled = source.cut(np.clip(size_px / source.fruit_px, 0.4, 2), random, on_fruit=0)
            mask = clutter.leafy(front.pixels, random) * filled
            return replace(scene.covered_by(mask), pixels=mixed(scene.pixels, front.pixels, mask))
        leaves = any_of(self.foliage, random).cut(log_uniform(0.8, 3, random), random)[0]
        return scene.under(leaves, clutter.leaves(int(2 + (SIDE_PX / size_px) ** 2 / 3), 3 * size_px, random))

    def real_lychee(self, random: Generator, size_px: float | None = None) -> Scene:
        size_px = size_px or fruit_px(random)
        source = max((any_of(self.lychee, random) for _ in range(3 if size_px > 100 else 1)), key=lambda s: s.fruit_px)
        scene = self.among_leaves(*source.cut(min(size_px / source.fruit_px, 2), random), size_px, random)
        return colours.unripened(scene, random) if random.random() < 0.4 else scene

    def pasted_lychee(self, random: Generator) -> Scene:
        size_px = min(fruit_px(random), 100)
        scene = pasting.hung(self.leaves(size_px, random), self.cutouts, size_px, random)
        return colours.unripened(scene, random) if random.random() < 0.6 else scene

    def real_other_fruit(self, random: Generator) -> Scene:
        """Only from afar, where an apple, a cherry and a lychee look alike."""
        source = any_of(self.other_fruit, random)
        scale = np.clip(log_uniform(11, 32, random) / source.fruit_px, 0.25, 1.3)
        return self.among_leaves(*source.cut(scale, random, on_fruit=0.9), 20, random)

    def among_leaves(self, cut: Scene, filled: Array, size_px: float, random: Generator) -> Scene:
        return cut if filled.all() else self.leaves(size_px, random).under(cut, filled)

    def no_fruit(self, random: Generator) -> Scene:
        return self.leaves(log_uniform(10, 70, random), random, trouble=0.5)

    def leaves(self, size_px: float, random: Generator, trouble: float = 0.2) -> Scene:
        """Foliage to suit fruit of that size; with chance `trouble` each, red flush, loose leaves and flowers."""
        kind = random.choice(3, p=[0.45, 0.35, 0.2])
        source = any_of([self.foliage, self.other_fruit, self.lychee][kind], random)
        least = 190 / min(source.pixels.shape[:2])
        scale = np.clip(size_px / (source.fruit_px if kind == 2 else 45) * log_uniform(0.6, 1.6, random), least, 1.6)
        scene, filled = source.cut(scale, random, on_fruit=0)
        scene = scene.covered_by(1 - filled)
        pixels = scene.pixels
        if kind == 1 and scale > 0.9:  # plainly no lychees; nor are they a fair example of what is not fruit
            scene = scene.unjudged()
        if not len(scene.boxes) and random.random() < 1.2 * trouble:
            pixels = colours.flushed(pixels, random)
        if random.random() < trouble / 2:
            other = any_of(self.foliage, random).cut(log_uniform(0.4, 1.5, random), random)[0].pixels
            loose = clutter.leaves(int(random.integers(2, 14)), min(size_px, 50) * random.uniform(1.5, 4), random)
            tinted = colours.repainted(
                other, np.ones(256, np.float32), random.uniform(-10, 75), 1.8, 1.3, np.ones_like(loose)
            )
            scene, pixels = scene.covered_by(loose), mixed(pixels, tinted, loose)
        if not len(scene.boxes) and random.random() < trouble / 1.5:
            clutter.add_flowers(pixels, random)
        return replace(scene, pixels=pixels)
