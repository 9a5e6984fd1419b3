"""`pgveil audit`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import pgveil
from pgveil.cli.failures import EXIT_CODES, reported
from pgveil.cli.options import Database, Job, Json, LogSql, MinConfidence, MinSupport, Partner
from pgveil.cli.terminal import (
    SHOWN,
    itemset,
    note,
    percent,
    print_json,
    progress,
    say,
    table,
    warn,
)
from pgveil.errors import GuaranteeError
lazy from pgveil.auditing.findings import Audit, PatternAudit
lazy from pgveil.operations.audit import Audited

_LISTED = 10
_VERDICTS = {
    "failed": "A partner can mine a pattern that misses its target.",
    "exposed": "The targets are met, but a partner's analyst could work out a pattern.",
    "hidden": "None of the audit's searches points at a pattern.",
}


def audit(
    job: Job,
    database: Database = None,
    log_sql: LogSql = None,
    partner: Partner = None,
    min_support: MinSupport = None,
    min_confidence: MinConfidence = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write a page to sign.")] = None,
    as_json: Json = False,
) -> None:
    """Recount the published release: what it hides, what it costs, what it still shows."""
    with reported(as_json, names=True):
        with progress() as listener:
            audited = pgveil.audit(
                job,
                database=database,
                partner=partner,
                min_support=min_support,
                min_confidence=min_confidence,
                html=html,
                progress=listener,
            )
        warn(audited.warnings)
        if as_json:
            head = {key: value for key, value in vars(audited).items() if key != "findings"}
            print_json(head | vars(audited.findings))
        else:
            _show(audited)
        if html:
            note(f"Wrote {html}. It names the patterns: keep it confidential.")
        if not audited.findings.passed:
            note("Error: The release misses a target. Run the job to mend it.")
            raise Exit(EXIT_CODES[GuaranteeError])


def _show(audited: Audited) -> None:
    found = audited.findings
    targets = "meets every target" if found.passed else "DOES NOT meet every target"
    say(f"Database: {audited.database}")
    subject = f"The pool of {audited.view}" if audited.partners else audited.view
    say(f"{subject}, published {audited.published_at:%Y-%m-%d %H:%M %Z}, {targets}.")
    say(f"Verdict: {found.verdict}. {_VERDICTS[found.verdict]}")
    say()
    metrics = {
        "Hiding failure": found.hiding_failure,
        "Misses cost": found.misses_cost,
        "Artifactual patterns": found.artifactual_patterns,
        "Sanitization rate": found.sanitization_rate,
        "Dissimilarity": found.dissimilarity,
    }
    for name, share in metrics.items():
        say(f"{name}: {'not measured' if share is None else percent(share)}")
    say(f"Time of the run: {audited.run_seconds:.2f} s")
    _patterns(found)
    if found.items:
        say()
        rows = [(one.item, one.deletions, percent(one.share)) for one in found.items]
        table(("Item", "Deletions", "Share deleted"), rows)
    if found.min_support is not None:
        _losses(found)


def _patterns(found: Audit) -> None:
    patterns = sorted(found.patterns, key=lambda pattern: (pattern.met, not pattern.signs))
    rows = [
        (
            itemset(p.items),
            p.support_before,
            p.support_after,
            p.hole_rank,
            p.companion_rank,
            ("EXPOSED" if p.signs else "") if p.met else "MISSED",
        )
        for p in patterns
    ]
    say()
    ranks = (
        f"Hole rank (of {found.hole_candidates:,})",
        f"Companion rank (of {found.companion_pairs:,})",
    )
    table(("Pattern", "Before", "After", *ranks, ""), rows)
    say()
    for pattern in patterns[:SHOWN]:
        _exposure(pattern)


def _exposure(pattern: PatternAudit) -> None:
    if not (pattern.met and pattern.signs):
        say(f"{itemset(pattern.items)}: {pattern.exposure}")
        return
    say(f"{itemset(pattern.items)} is exposed:")
    for sign in pattern.signs:
        say(f"  - {sign.sentence}")
    for advice in dict.fromkeys(sign.advice for sign in pattern.signs):
        say(f"  What to change: {advice}")


def _losses(found: Audit) -> None:
    say()
    say(
        f"Lost itemsets: {found.lost_itemsets:,} of the {found.keepable_itemsets:,} frequent ones "
        f"that could have been kept. Another {found.hidden_itemsets:,} had to go."
    )
    if found.lost:
        rows = [(itemset(one.items), one.support_before, one.support_after) for one in found.lost]
        table(("Lost itemset", "Before", "After"), rows, _LISTED)
    if found.lost_rules is None:
        return
    say()
    say(
        f"Lost rules, at {percent(found.min_confidence or 0)} confidence: {found.lost_rules:,} of "
        f"{found.keepable_rules:,}. New rules: {found.new_rules:,}."
    )
    for title, rules in (("Lost rule", found.rules_lost), ("New rule", found.rules_new)):
        changes = [
            (
                f"{itemset(rule.antecedent)} => {itemset(rule.consequent)}",
                rule.support_before,
                rule.support_after,
                percent(rule.confidence_before),
                percent(rule.confidence_after),
            )
            for rule in rules
        ]
        if changes:
            table(
                (title, "Support before", "After", "Confidence before", "After"), changes, _LISTED
            )
