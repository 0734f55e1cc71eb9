"""Rebuild a shipped model from the public sets: python -m detection.training.rebuild CROP METHOD FOLDER"""

from dataclasses import replace
from pathlib import Path

import click

from detection.acc_pca import fitting as acc_pca
from detection.detectors import choose_model, shipped_path
from detection.guo2019 import training as guo2019
from detection.model_file import Model
from detection.net.training.colours import greened
from detection.training.examples import Example
from detection.training.public_sets import PublicSets, is_on_a_tree


def net(crop: str, training: PublicSets, kept_out: PublicSets) -> Model:
    from detection.net.runtime import GRAPH
    from detection.net.training import fitting, network

    if crop == "tea":
        return fitting.for_tea(training, kept_out, choose_model(crop="lychee"))
    GRAPH.write_bytes(network.graph())
    return fitting.for_lychee(training, kept_out)


def outlined_lychee(sets: PublicSets) -> list[acc_pca.Outlined]:
    """Photos on trees. Nearly all are ripe, so in every third the fruit is repainted green."""
    photos = [acc_pca.Outlined.of(photo) for photo in sets.lychee if is_on_a_tree(Example.of(photo))]
    for number in range(0, len(photos), 3):
        green = greened(photos[number].image, photos[number].truth)
        photos[number] = replace(photos[number], image=green)
    return photos


@click.command()
@click.argument("crop", type=click.Choice(["lychee", "tea"]))
@click.argument("method", type=click.Choice(["net", "guo2019", "acc-pca"]))
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def rebuild(crop: str, method: str, folder: Path) -> None:
    """FOLDER holds lychee-web, other-fruit and tea, each with a COCO labels.json. See docs/model-card.md."""
    path, (training, kept_out) = shipped_path(crop, method), PublicSets.read(folder)
    if method == "net":
        model = net(crop, training, kept_out)
    elif method == "guo2019":
        model = Model(method, crop, guo2019.fit(training.lychee_examples() + training.foliage_examples()))
    else:
        photos = outlined_lychee(training) if crop == "lychee" else list(map(acc_pca.Outlined.of, training.tea))
        model = Model(method, crop, acc_pca.fit(photos).arrays())
    path.write_bytes(model.pack())
    click.echo(f"Wrote {path}")


if __name__ == "__main__":
    rebuild()
