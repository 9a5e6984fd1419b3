"""The part of a run's summary that stays true until the next release, as the catalogue keeps it.

The keys are spelt out, since they are stored and must outlive any renaming of the summary's fields.
"""

from typing import Any

from pgveil.summary import GroupEffect, ItemEffect, PatternEffect, Summary


def as_json(summary: Summary) -> dict[str, Any]:
    return {
        "deletions": summary.deletions,
        "protected_deletions": summary.protected_deletions,
        "sanitization_rate": summary.sanitization_rate,
        "dissimilarity": summary.dissimilarity,
        "patterns": [
            {"label": p.label, "items": p.items, "targets": p.targets, "left_alone": p.left_alone}
            | {"support_before": p.support_before, "support_after": p.support_after}
            for p in summary.patterns
        ],
        "groups": [
            {"label": g.label, "group": g.group, "items": g.items}
            | {"rows": g.rows, "deletions": g.deletions}
            for g in summary.groups
        ],
        "waiting": summary.waiting,
        "victims": [
            {"label": v.label, "item": v.item, "deletions": v.deletions}
            | {"lines": v.lines, "sums": v.sums}
            for v in summary.victims
        ],
    }


def recall(summary: Summary, saved: dict[str, Any]) -> None:
    summary.deletions = saved["deletions"]
    summary.protected_deletions = saved["protected_deletions"]
    summary.sanitization_rate = saved["sanitization_rate"]
    summary.dissimilarity = saved["dissimilarity"]
    summary.patterns = list(map(_pattern, saved["patterns"]))
    summary.groups = [
        GroupEffect(g["label"], g["group"], g["items"], g["rows"], g["deletions"])
        for g in saved.get("groups", ())
    ]
    summary.wait_for(saved.get("waiting", {}))
    summary.victims = victims(saved)


def victims(saved: dict[str, Any]) -> list[ItemEffect]:
    return [
        ItemEffect(v["label"], v["item"], v["deletions"], v["lines"], v["sums"])
        for v in saved["victims"]
    ]


def source_supports(saved: dict[str, Any]) -> list[int]:
    return [pattern["support_before"] for pattern in saved["patterns"]]


def _pattern(saved: dict[str, Any]) -> PatternEffect:
    return PatternEffect(
        saved["label"],
        saved["items"],
        saved["targets"],
        saved["support_before"],
        saved["support_after"],
        already_out=0,
        left_alone=saved["left_alone"],
    )
