"""The report on a farm or a block that one would hand to a buyer."""

from collections.abc import Iterator
from typing import Any

from django.utils.formats import date_format
from django.utils.text import capfirst
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from reportlab.graphics.shapes import Drawing, Rect
from reportlab.lib.colors import HexColor
from reportlab.platypus import Flowable, KeepTogether, Spacer

from frontend import units
from frontend.reports.contents import Contents
from frontend.reports.pdf_map import readiness_map
from frontend.reports.typesetting import LEAF, WIDTH, document, panel, table, text
from frontend.templatetags.figures import percent, ranged_percent
from frontend.words import words_of
from orchards.core.estimating.uncertain import Uncertain
from orchards.harvest.estimates import Estimate
from orchards.harvest.farm_total import FarmTotal, farm_totals
from orchards.harvest.lots import Lot


def report(contents: Contents) -> bytes:
    made = _("Yield and harvest report, %(day)s") % {"day": date_format(contents.farm.today())}
    story: list[Flowable] = [text(contents.name, "title"), text(made)]
    if contents.farm.simulated:
        story.append(
            text(_("Simulated farm: its trees, photos and hand counts are computer-made. The counting is real."))
        )
    for total in (totals := farm_totals(contents.estimates)):
        story += [text(words_of(total.crop)["W_crop"], "heading")] * (len(totals) > 1)
        story += [headline(total), *([] if contents.block else blocks(total))]
    if not totals:
        story += [Spacer(0, 12), text(_("Not scanned yet"))]
    elif contents.block:
        story += [*working(contents.estimates[0]), *readiness_map(contents)]
    story += [*supply(contents), KeepTogether(list(notes()))]
    return document(contents.name, f"Tallyrow · {made}", story)


def interval(kg: Uncertain) -> str:
    if not kg.interval:
        return _("Too few hand counts for an interval")
    return _("%(range)s (90%% interval)") % {"range": units.interval(*kg.interval)} if kg.spread else ""


def window(lot: Lot) -> str:
    if lot.is_finished or not lot.window:
        return _("picked") if lot.is_finished else "–"
    day, earliest, latest = (date_format(day, "SHORT_DAY") for day in lot.window[:3])
    return f"{day}\n{earliest} – {latest}"


def headline(total: FarmTotal) -> Flowable:
    words = words_of(total.crop)
    first = [text(f"{_('Expected yield')} · {total.basis.label}", "quiet")]
    facts = [_("Season %(season)s") % {"season": total.season}]
    if total.scanned_on:
        facts.append(_("Last photographed %(day)s.") % {"day": date_format(total.scanned_on)})
    if total.kg:
        first += [text(units.mass(total.kg.value), "big"), text(interval(total.kg))]
        first += [text(words["w_yield_is"], "quiet")] * total.is_before_drop
        covered = {"trees": f"{total.trees:,}", "some": len(total.in_yield), "all": len(total.blocks)} | words
        covers = _("For %(trees)s %(w_trees)s in %(some)s of %(all)s blocks.")
        if len(total.blocks) == 1:
            covers = (
                _("The block's %(trees)s %(w_trees)s.")
                if total.is_whole_farm
                else _("For these %(trees)s %(w_trees)s.")
            )
        facts += [covers % covered, *[units.per_area(total.t_per_ha)] * bool(total.t_per_ha)]
    else:
        first += [text(_("Not yet"), "big"), text(_("Needs hand counts"))]
    if total.picked_kg:
        amounts = {"picked": units.mass(total.picked_kg), "left": units.mass(total.remaining_kg or 0)}
        facts.append(_("%(picked)s picked, %(left)s to come") % amounts)
    return panel([first, list(map(text, facts))])


def blocks(total: FarmTotal) -> Iterator[Flowable]:
    def yields(one: Estimate, lot: Lot) -> Any:
        if not lot.kg or one.season != total.season:
            return _("Needs hand counts") if one.trees_scanned and one.season == total.season else _("Not scanned yet")
        words = words_of(one.crop)
        caveats = [str(one.basis.label), *[_("only what was photographed")] * (not one.is_whole_block)]
        caveats += [words["w_yield_is"]] * (not lot.stays and not lot.is_finished)
        return [
            text(f"{units.mass(lot.kg.value)} · {interval(lot.kg)}".strip(" ·")),
            text(" · ".join(caveats), "quiet"),
        ]

    rows = [
        [
            [text(lot.block), text(lot.cultivar or "", "quiet")],
            yields(one, lot),
            *(
                [percent(lot.stages.pickable_share), window(lot), date_format(one.scanned_on, "SHORT_DAY")]
                if one.scanned_on and one.season == total.season
                else [""] * 3
            ),
        ]
        for one in total.blocks
        for lot in one.lots
    ]
    yield text(_("Blocks"), "heading")
    yield table(
        [_("Block"), _("Expected yield"), _("Ready"), _("Half ready"), _("Scanned")], rows, [3, 6, 1.3, 2.8, 1.7]
    )
    if len(cultivars := total.cultivars) > 1:
        rows = [
            [one.cultivar or _("Not known"), units.mass(one.kg.value), interval(one.kg), units.per_area(one.t_per_ha)]
            for one in cultivars
            if one.kg
        ]
        yield text(_("By cultivar"), "heading")
        yield table([_("Cultivar"), _("Expected yield"), "", _("Yield by area")], rows, [3, 2, 4.5, 4])


def working(estimate: Estimate) -> Iterator[Flowable]:
    words, rows = words_of(estimate.crop), list[list[object]]()
    rows.append([_("%(W_trees)s photographed") % words, f"{estimate.trees_scanned:,}"])
    rows.append([_("%(W_fruit)s seen") % words, f"{estimate.seen:,}"])
    rows.append([_("Hand counts"), estimate.sample_size])
    for lot in estimate.lots:
        name = f"{lot.cultivar}: " if lot.cultivar else ""
        if lot.scanned_fruit:
            rows.append([name + _("%(w_fruit)s when scanned") % words, units.ranged(lot.scanned_fruit)])
            grams = f"{units.ranged(lot.weight_g.figure)} · {lot.weight_g.origin.label}"
            rows.append([name + _("grams a %(w_one_fruit)s") % words, grams])
        if lot.stays:
            rows.append(
                [
                    name + _("share that stays to harvest"),
                    f"{ranged_percent(lot.stays.figure)}% · {lot.stays.origin.label}",
                ]
            )
        if estimate.is_fruit:
            rows.append([name + _("ready at the last scan"), percent(lot.stages.pickable_share)])
            told = f" · {lot.window.label}" if lot.window and not lot.is_finished else ""
            rows.append([name + _("half ready"), window(lot).replace("\n", " · ") + told])
    yield text(_("How the yield is worked out"), "heading")
    yield table([], [[capfirst(str(name)), value] for name, value in rows], [1, 1])


def supply(contents: Contents) -> Iterator[Flowable]:
    if not (most_kg := max((week.kg for week in contents.weeks.values()), default=0)):
        return

    def bar(picked_kg: float, kg: float) -> Drawing:
        drawing = Drawing(length := 0.27 * WIDTH, 9)
        for part, colour in ((kg, HexColor("#8fc79c")), (picked_kg, LEAF))[: 1 + bool(picked_kg)]:
            drawing.add(Rect(0, 0, length * part / most_kg, 9, fillColor=colour, strokeColor=None))  # type: ignore[arg-type]
        return drawing

    rows = [
        [
            date_format(monday, "SHORT_DAY"),
            units.mass(week.picked_kg) if week.picked_kg else "–",
            f"{units.mass(week.planned.value)} · {interval(week.planned)}" if week.planned.value else "–",
            bar(week.picked_kg, week.kg),
        ]
        for monday, week in contents.weeks.items()
    ]
    yield text(_("Weekly supply"), "heading")
    yield table([_("Week from"), _("Picked"), _("To pick"), ""], rows, [1.3, 1.4, 4.4, 2.9])
    if lost_kg := contents.plan.loss_kg(contents.block.id if contents.block else None):
        yield text(_("%(kg)s would go over-ripe unpicked, and is not in the plan.") % {"kg": units.mass(lost_kg)})
    if left_out := [lot.block.name for lot, _why in contents.plan.left_out if not contents.block]:
        yield text(f"{_('Not in the plan:')} {' · '.join(dict.fromkeys(left_out))}", "quiet")


def notes() -> Iterator[Flowable]:
    yield text(_("How to read this"), "heading")
    yield text(
        _(
            "These are estimates, not weighed amounts. The crop was counted in photos, and scaled to counts made by "
            "hand, since leaves hide some and some shows twice. About nine harvests in ten should fall within their "
            "interval, barring "
            "storms, pests and the like. A figure before drop will read high. Harvest dates are uncertain too, so "
            "fruit may move into the week before or after."
        ),
        "quiet",
    )
    if get_language() != "en-gb":
        yield text(
            _("This translation is machine-made. If it differs from the English, the English is right."), "quiet"
        )
