"""Counting beside merely opening the photos, and beside YOLO11n: python -m benchmarks.speed LABELS"""

import json
import os
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import click
import cv2

from benchmarks.photos import phone_photos, whole_tree
from benchmarks.server import count_run, installation, largest_worker_mb
from detection.batch import on_all_cores
from detection.detectors import choose_model, load_detector
from detection.labels import read_labels
from detection.photos import Photo
from tallyrow.cli.up import OURSELVES
from tallyrow.memory import keep_buffers


def seconds(job: Callable[[], object]) -> float:
    return min(timeit.repeat(job, number=1, repeat=2))


@click.command()
@click.argument("labels", type=Path)
@click.option(
    "--photos", "count", default=300, help="How many 12-megapixel photos to make from the canopy photos in LABELS."
)
@click.option(
    "--peer", type=Path, help="The Python of an environment with ultralytics, onnx, onnxslim and onnxruntime."
)
@click.option("--memory", "memory_photos", default=0, help="Also watch a worker's memory over this many photos.")
def main(labels: Path, count: int, peer: Path | None, memory_photos: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch, sources = Path(name), read_labels(labels)
        scratch.chmod(0o755)
        photos, frame = phone_photos(sources, count, scratch / "photos"), whole_tree(sources, scratch / "tree.jpg")[0]
        os.sync()

        opening = seconds(lambda: sum(on_all_cores(lambda path: cv2.imread(str(path)) is None, photos)))

        def report(what: str, taken: float) -> None:
            click.echo(f"{what:34} {count / taken:6.1f} photos/s {taken / opening:6.2f} times opening")

        report("Opening with OpenCV", opening)
        command: list[str | Path] = [*OURSELVES, "detect", scratch / "photos", "--coco", scratch / "found.json"]
        ours = seconds(lambda: subprocess.check_output(command))
        report("tallyrow detect", ours)
        keep_buffers()  # as the command and the workers do; only now, so that opening was OpenCV's own
        detector = load_detector(choose_model())
        on_frame = seconds(lambda: detector.detect(Photo.read(frame)))
        click.echo(f"A whole-tree frame on one core: {on_frame:.2f} s")

        with installation(scratch / "home") as (api, up):
            report("Upload to tree counts", seconds(lambda: count_run(api, photos)))
            for done in range(count, memory_photos + count, count):
                count_run(api, photos)
                click.echo(
                    "After {} photos a worker has {:.0f} MB, at most {:.0f}".format(done, *largest_worker_mb(up))
                )
            count_run(api, [frame])
            click.echo(f"A worker's peak, with a whole-tree frame: {largest_worker_mb(up)[1]:.0f} MB")

        if peer:
            script = [peer.absolute(), "-P", Path(__file__).with_name("yolo_peer.py"), scratch / "photos", frame]
            theirs = json.loads(subprocess.check_output(script, cwd=scratch).splitlines()[-1])  # type: ignore[arg-type]
            for key, what in (("predict", "YOLO11n predict"), ("per_core", "YOLO11n, a process a core")):
                report(what, theirs[key])
                click.echo(f"  tallyrow detect is {theirs[key] / ours:.2f} times as fast")
            click.echo(f"YOLO11n on its tiles: {theirs['tiles']:.2f} s; we take {on_frame / theirs['tiles']:.2f} of it")


if __name__ == "__main__":
    main()
