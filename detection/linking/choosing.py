"""Choosing the frames of a video that are worth looking at: one each time the view has moved on."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from detection.arrays import Array
from detection.videos import Video, VideoFrame

PART_S = 10  # a video is always cut at these times, so that any number of workers choose the same frames
GLIMPSE_PX, GRID = 240, 7
STEP = 0.08  # of the long side, for the near part of the scene
LONGEST_WAIT_S = 1  # so that a stop leaves its mark, by which a clock can be set
SHORTEST_WAIT_WHEN_LOST_S = 0.1


def part_starts(video: Video) -> list[float]:
    return [float(start) for start in range(0, max(1, int(np.ceil(video.duration_s))), PART_S)]


def chosen_frames(video: Video, part_start_s: float | None = None) -> Iterator[VideoFrame]:
    """Of one part, or of all: each part's first frame, those that moved enough, and the video's last."""
    to_end = part_start_s in (None, part_starts(video)[-1])
    start_s = part_start_s or 0
    frames = video.frames(start_s, np.inf if to_end else start_s + PART_S, on_all_cores=part_start_s is None)
    return moved_on(frames, with_last=to_end)


def moved_on(frames: Iterable[VideoFrame], *, with_last: bool = True) -> Iterator[VideoFrame]:
    chosen = frame = before = None
    for frame in frames:
        glimpse = frame.glimpse(GLIMPSE_PX)
        if not chosen or before is None or before.shape != glimpse.shape or part_of(frame) != part_of(chosen):
            moved, is_due = np.zeros((GRID**2, 2)), True
        else:
            move, waited_s = movement(before, glimpse), frame.offset_s - chosen.offset_s
            moved += 0 if move is None else move
            is_due = waited_s >= (SHORTEST_WAIT_WHEN_LOST_S if move is None else LONGEST_WAIT_S)
        before = glimpse
        if is_due or extent(moved) >= STEP * GLIMPSE_PX:
            chosen, moved = frame, np.zeros_like(moved)
            yield frame
    if with_last and frame and frame is not chosen:
        yield frame


def part_of(frame: VideoFrame) -> float:
    return frame.offset_s // PART_S


def extent(moved: Array) -> float:
    """How far near things moved: in the frame, or against far ones, as when the camera circles a tree."""
    least, most = np.quantile(moved, [0.08, 0.92], axis=0)
    return float(np.hypot(*np.max([np.abs(least), np.abs(most), most - least], axis=0)))


def movement(before: Array, after: Array) -> Array | None:
    """How the scene moved at each point of a grid, (n, 2), or None if too little of it can be followed."""
    across, down = (np.linspace(0.1 * side, 0.9 * side, GRID) for side in before.shape[::-1])
    points = np.stack(np.meshgrid(across, down), -1).reshape(-1, 2).astype(np.float32)
    moved, found, error = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), winSize=(13, 13), maxLevel=3)
    followed = (found == 1) & (error < 0.45 * before.std())
    if followed.sum() < len(points) / 4:
        return None
    moves = moved - points
    return np.where(followed, moves, np.median(moves[followed[:, 0]], axis=0))
