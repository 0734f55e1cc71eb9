"""Django finds the tables here. Each is defined with its subject."""

from orchards.counting.models import Analysis, Detector, FrameResult, Job, PassResult, TreeCount
from orchards.farms.models import Device, Farm, Invitation, Member, Role, Token
from orchards.harvest.models import (
    BlockSeason,
    ColourTally,
    CrewDay,
    FixedPick,
    Forecast,
    HandCount,
    Kept,
    Pick,
    TagCount,
    WeightSample,
)
from orchards.register.models import Block, Cultivar, Tree
from orchards.review.models import Correction
from orchards.runs.models import Camera, File, Frame, Pass, Rig, Run, Side, Upload

__all__ = [
    "Analysis",
    "Block",
    "BlockSeason",
    "Camera",
    "ColourTally",
    "Correction",
    "CrewDay",
    "Cultivar",
    "Detector",
    "Device",
    "Farm",
    "File",
    "FixedPick",
    "Forecast",
    "Frame",
    "FrameResult",
    "HandCount",
    "Invitation",
    "Job",
    "Kept",
    "Member",
    "Pass",
    "PassResult",
    "Pick",
    "Rig",
    "Role",
    "Run",
    "Side",
    "TagCount",
    "Token",
    "Tree",
    "TreeCount",
    "Upload",
    "WeightSample",
]  # fmt: skip
