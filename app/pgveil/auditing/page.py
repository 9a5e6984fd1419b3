"""An audit or a plan as one self-contained page, for the data's owner to read and sign."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from pgveil import limits
from pgveil.auditing.cut_plot import CutPlot
from pgveil.auditing.facts import Facts
from pgveil.auditing.findings import LISTED_CUTS, Audit, PatternAudit
from pgveil.errors import Hold
from pgveil.exporting.atomic import replacing

PATTERNS_SHOWN = 25
PLOTS_SHOWN = 6
ROWS_SHOWN = 10

# Control characters, and those that turn the text around them the other way.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Published:
    job: str
    at: datetime
    run_seconds: float
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Planned:
    job: str
    at: datetime
    last_published: datetime | None = None
    holds: Sequence[Hold] = ()
    approval: str | None = None
    options: Sequence[str] = ()  # those that set this plan apart from a plain run
    warnings: Sequence[str] = ()


def write_page(audit: Audit, facts: Facts, occasion: Published | Planned, path: Path) -> None:
    patterns = sorted(audit.patterns, key=_by_urgency)
    plotted = [pattern for pattern in patterns if pattern.cuts][:PLOTS_SHOWN]
    template = _environment().get_template("page.html")
    page = template.render(
        audit=audit,
        facts=facts,
        occasion=occasion,
        planned=isinstance(occasion, Planned),
        patterns=patterns[:PATTERNS_SHOWN],
        plots=[(pattern, CutPlot(pattern.cuts)) for pattern in plotted],
        listed_cuts=LISTED_CUTS,
        rows_shown=ROWS_SHOWN,
        rule_limit=limits.MINED_RULES,
    )
    with replacing(path, private=True) as temporary:
        temporary.write_text(page, encoding="utf-8")


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("pgveil.auditing"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        amount=_amount,
        moment=_moment,
        number="{:,}".format,
        percent=_percent,
        shortened=_shortened,
        visible=_visible,
    )
    return environment


def _by_urgency(pattern: PatternAudit) -> tuple[bool, bool, int]:
    """Sort the patterns that need attention first, since not all may fit on the page."""
    return pattern.met, not pattern.signs, -pattern.support_before


def _amount(value: Decimal | None, places: int | None = None) -> str:
    if value is None:
        return "unknown"
    if places is None:
        places = 0 if value == value.to_integral_value() else 2
    return f"{value:,.{places}f}"


def _moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}".strip()


def _percent(share: float) -> str:
    """Three significant figures, but a share never rounds to 0% or to 100%."""
    if 0 < share < 0.0001:
        return "<0.01%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.0%}" if share >= 1 else f"{share * 100:.3g}%"


def _shortened(text: str, length: int) -> str:
    """Without its middle, since a cut's label ends in its value."""
    return text if len(text) <= length else f"{text[: length // 2 - 1]}…{text[-(length // 2) :]}"


def _visible(text: str) -> str:
    return _INVISIBLE.sub(lambda match: f"<U+{ord(match[0]):04X}>", text)
