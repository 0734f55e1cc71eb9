"""Trees by their labels."""

from django.utils.translation import gettext as _

from orchards.core.tables.table import label as tidy
from orchards.errors import Refused
from orchards.models import Block, Tree
from orchards.register.revisions import revise


def tree_or_new(*, block: Block | None, label: str) -> Tree:
    if not block:
        raise Refused(_("A tree's label needs a run that names its block."), "tree")
    tree, is_new = Tree.objects.get_or_create(block=block, label=tidy(label))
    if is_new:
        revise([block], is_settled=False)
    return tree


def tree_named(*, block: Block, label: str, field: str = "tree") -> Tree:
    """As someone typed it: letter case matters only where it tells two trees apart."""
    alike = list(block.trees.filter(label__iexact=tidy(label)))
    found = [tree for tree in alike if tree.label == tidy(label)] or alike
    if len(found) != 1:
        raise Refused(_("%(block)s has nothing labelled “%(label)s”.") % {"block": block.name, "label": label}, field)
    return found[0]
