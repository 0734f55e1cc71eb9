"""Counting on the vehicle, as frames come."""

import json
import time
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2

from detection.batch import on_all_cores
from detection.crops import PICKING_COLOUR, Crop
from detection.detectors import Detector
from detection.errors import BadInput
from detection.linking.looking import Look, look_at
from detection.linking.running import RunningCount
from detection.pictures import Picture, as_jpeg
from detection.quality import BLURRED, DARK
from tallyrow.agent.folder import ON_BOARD, write_whole
from tallyrow.agent.receiver import Receiver
from tallyrow.agent.recording import Recording

SHOWN_PX, COUNTED_EVERY_S = 960, 2
RECENT, FAULTY = 10, 3  # frames
BEHIND_BY_S, SILENT_FOR_S = 5, 5
WARNINGS = {
    DARK: "Too dark. Turn on the lights, or come back by day.",
    BLURRED: "Blurred. Slow down, or clean the lens.",
}


class Board:
    def __init__(
        self, detector: Detector, crop: Crop, notes: Path | None, recording: Recording | None, receiver: Receiver | None
    ) -> None:
        self._detector, self._crop, self._notes, self._recording, self._receiver = (
            detector,
            crop,
            notes,
            recording,
            receiver,
        )
        self._running, self._faults = RunningCount(has_ground=crop.is_fruit), deque[str](maxlen=RECENT)
        self._latest: tuple[Picture, Look] | None = None
        self._frames, self._behind_s, self._heard_at = 0, 0.0, time.monotonic()
        self.counts: dict[str, Any] = {"fruit": 0, "ready_share": None, "frames": 0, "breaks": 0}

    def follow(self, frames: Iterable[tuple[float, Picture]]) -> None:
        started, counted_at = None, 0.0
        try:
            for came_at, offset_s, picture, look, jpeg in on_all_cores(
                self._look, ((time.monotonic(), *frame) for frame in frames)
            ):
                started = came_at - offset_s if started is None else started
                self._heard_at, self._latest, self._frames = (
                    time.monotonic(),
                    look and (picture, look),
                    self._frames + 1,
                )
                self._behind_s = self._heard_at - started - offset_s
                self._faults.append(look.fault if look else "")
                if look and look.view:
                    self._running.add(look.view)
                if self._recording:
                    self._recording.add(jpeg, started + offset_s, self._receiver.clock_s if self._receiver else None)
                if self._heard_at - counted_at > COUNTED_EVERY_S:
                    counted_at = self._heard_at
                    self._count()
        finally:
            self._count()

    def _look(self, frame: tuple[float, float, Picture]) -> tuple[float, float, Picture, Look | None, bytes]:
        try:
            return *frame, look_at(frame[2], self._detector), as_jpeg(frame[2].pixels()) if self._recording else b""
        except BadInput:  # a damaged photo, which the server will list
            return *frame, None, b""

    def _count(self) -> None:
        ripeness, breaks = self._running.so_far()
        ready = round(float((ripeness >= PICKING_COLOUR).mean()), 3) if len(ripeness) and self._crop.is_fruit else None
        before, self.counts = (
            self.counts,
            {"fruit": len(ripeness), "ready_share": ready, "frames": self._frames, "breaks": int(breaks)},
        )
        if self._notes and self.counts != before:
            write_whole(self._notes / ON_BOARD, json.dumps(self.counts).encode())

    @property
    def warnings(self) -> list[str]:
        faults = list(self._faults)
        found = [text for fault, text in WARNINGS.items() if faults.count(fault) >= min(FAULTY, len(faults) or 1)]
        found += ["No GPS fix."] * bool(self._receiver and not self._receiver.has_fix)
        found += ["Counting is falling behind. Slow down."] * (self._behind_s > BEHIND_BY_S)
        return found + ["No new picture."] * (time.monotonic() - self._heard_at > SILENT_FOR_S)

    def picture(self) -> bytes | None:
        """The latest frame with its fruit, drawn only when someone looks."""
        if not (latest := self._latest):
            return None
        picture, look = latest
        image = picture.pixels(SHOWN_PX).copy()
        for box in (look.fruit.boxes * image.shape[1] / picture.width).round().astype(int).tolist():
            cv2.rectangle(image, box, (255, 235, 0), 2)
        return as_jpeg(image)
