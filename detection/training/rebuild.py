"""Rebuild a shipped model from the public sets: python -m detection.training.rebuild METHOD FOLDER"""

from pathlib import Path

import click

from detection.detectors import shipped_path
from detection.model_file import Model
from detection.training.public_sets import PublicSets


@click.command()
@click.argument("method", type=click.Choice(["net", "guo2019"]))
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def rebuild(method: str, folder: Path) -> None:
    """FOLDER holds lychee-web, other-fruit and tea, each with a COCO labels.json. See docs/model-card.md."""
    training, kept_out = PublicSets.read(folder)
    if method == "net":
        from detection.net.runtime import GRAPH
        from detection.net.training.fitting import from_public_sets
        from detection.net.training.network import graph

        GRAPH.write_bytes(graph())
        model = from_public_sets(training, kept_out)
    else:
        from detection.guo2019.training import fit

        model = Model(method, "lychee", fit(training.lychee_examples() + training.foliage_examples()))
    shipped_path(model.crop, method).write_bytes(model.pack())
    click.echo(f"Wrote {shipped_path(model.crop, method)}")


if __name__ == "__main__":
    rebuild()
