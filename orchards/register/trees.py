"""Trees by their labels."""

import unicodedata

from django.utils.translation import gettext as _

from orchards.errors import Refused
from orchards.models import Block, Tree


def tidy(label: str) -> str:
    """Apple's file names spell é as two characters, and keyboards as one."""
    return unicodedata.normalize("NFC", label).strip()


def tree_or_new(*, block: Block, label: str) -> Tree:
    return Tree.objects.get_or_create(block=block, label=tidy(label))[0]


def tree_named(*, block: Block, label: str) -> Tree:
    """As someone typed it: letter case matters only where it tells two trees apart."""
    alike = list(block.trees.filter(label__iexact=tidy(label)))
    found = [tree for tree in alike if tree.label == tidy(label)] or alike
    if len(found) != 1:
        raise Refused(_("%(block)s has nothing labelled “%(label)s”.") % {"block": block.name, "label": label}, "tree")
    return found[0]
