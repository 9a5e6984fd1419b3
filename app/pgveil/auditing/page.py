"""The audit as one self-contained page, for the data's owner to read and sign."""

import re
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from pgveil import limits
from pgveil.auditing.findings import Audit, PatternAudit
from pgveil.exporting.atomic import replacing

PATTERNS_SHOWN = 25
ROWS_SHOWN = 10

# Control characters, and those that turn the text around them the other way.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def write_page(
    audit: Audit, path: Path, *, job: str, view: str, published_at: datetime, run_seconds: float
) -> None:
    environment = Environment(
        loader=PackageLoader("pgveil.auditing", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,}".format, percent=_percent, visible=_visible)
    page = environment.get_template("page.html").render(
        audit=audit,
        patterns=sorted(audit.patterns, key=_by_urgency)[:PATTERNS_SHOWN],
        rows_shown=ROWS_SHOWN,
        rule_limit=limits.MINED_RULES,
        job=job,
        view=view,
        published=f"{published_at:%Y-%m-%d %H:%M %Z}".strip(),
        run_seconds=run_seconds,
    )
    with replacing(path, private=True) as temporary:
        temporary.write_text(page, encoding="utf-8")


def _by_urgency(pattern: PatternAudit) -> tuple[bool, bool, bool, int]:
    """Sort the patterns that need attention first, since not all may fit on the page."""
    return pattern.met, not pattern.conspicuous, not pattern.just_under, -pattern.support_before


def _percent(share: float) -> str:
    """Three significant figures, but a share never rounds to 0% or to 100%."""
    if 0 < share < 0.0001:
        return "<0.01%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.0%}" if share >= 1 else f"{share * 100:.3g}%"


def _visible(text: str) -> str:
    return _INVISIBLE.sub(lambda match: f"<U+{ord(match[0]):04X}>", text)
