"""`tallyrow detect`"""

import json
from pathlib import Path

import click
from tqdm import tqdm

from detection.batch import on_all_cores
from detection.detectors import choose_model, load_detector
from detection.drawings import Drawings
from detection.errors import BadInput, NotAPhoto
from detection.folders import PHOTO_SUFFIXES, files_in, printable
from detection.photos import Photo
from detection.results import Counted, Unreadable, write_coco
from tallyrow.cli.options import FOLDER, NEW_FILE, json_option, model_options


@click.command()
@click.argument("paths", nargs=-1, required=True, type=Path)
@model_options
@click.option("--coco", type=NEW_FILE, help="Write every photo and fruit to this COCO file.")
@click.option("--overlays", type=FOLDER, help="Draw each photo's fruit in this folder.")
@click.option("--masks", type=FOLDER, help="Write each photo's mask here, for methods that segment.")
@click.option("--explain", type=FOLDER, help="Draw each stage of the method here, a folder a photo.")
@json_option
def detect(
    paths: tuple[Path, ...],
    crop: str | None,
    method: str | None,
    model_file: Path | None,
    coco: Path | None,
    overlays: Path | None,
    masks: Path | None,
    explain: Path | None,
    as_json: bool,
) -> None:
    """Find fruit in photos, and in folders of them."""
    model = choose_model(crop=crop, method=method, file=model_file)
    detector = load_detector(model)
    drawings = Drawings(detector, overlays, masks, explain)
    files = {file: name for file, name in files_in(paths).items() if not drawings.is_output(file)}
    drawings.check(files)
    if coco:
        coco.parent.mkdir(parents=True, exist_ok=True)

    def count(file: Path) -> Counted | Unreadable | None:
        try:
            photo = Photo.read(file)
            fruit = detector.detect(photo)
            drawings.write(files[file], photo, fruit)
        except BadInput as error:
            is_other_file = isinstance(error, NotAPhoto) and file.suffix.lower() not in PHOTO_SUFFIXES
            return None if is_other_file else Unreadable(printable(files[file]), str(error))
        return Counted(printable(files[file]), photo.width, photo.height, fruit)

    results = list(tqdm(on_all_cores(count, files), "Detecting", len(files), unit="photo", disable=None))
    counted = [result for result in results if isinstance(result, Counted)]
    unreadable = [result for result in results if isinstance(result, Unreadable)]
    if not counted and not unreadable:
        raise BadInput(f"There are no photos in {', '.join(map(str, paths))}.")
    if coco:
        with coco.open("wb") as out:
            write_coco(counted, model.crop, out)
    report(counted, unreadable, as_json)
    if unreadable:
        first = unreadable[0]
        raise BadInput(
            f"{len(unreadable)} of {len(counted) + len(unreadable)} photos not counted. {first.name}: {first.error}"
        )


def report(counted: list[Counted], unreadable: list[Unreadable], as_json: bool) -> None:
    total = sum(len(photo.fruit) for photo in counted)
    if as_json:
        photos = [{"name": photo.name, "fruit": len(photo.fruit)} for photo in counted]
        click.echo(json.dumps({"fruit": total, "photos": photos, "unreadable": list(map(vars, unreadable))}))
        return
    lines = [f"{len(photo.fruit):7}  {photo.name}" for photo in counted]
    lines += [f"{'?':>7}  {photo.name}: {photo.error}" for photo in unreadable]
    click.echo("\n".join([*lines, f"{total:7}  in all; what shows in two photos is counted twice"]))
