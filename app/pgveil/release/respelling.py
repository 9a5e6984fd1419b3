"""Refusing a source that has renamed its items or renumbered its transactions.

The ledger would miss its victims under their new names, and publish them.
"""

from collections.abc import Mapping

from psycopg.sql import Composable, Identifier, Literal

from pgveil.database.statements import listed
from pgveil.errors import InputError
from pgveil.job.patterns import Brief
from pgveil.release.twins import suspicious_twins
from pgveil.store.records import Published
from pgveil.store.workspace import Workspace

_NEARLY_ALL = 0.9
_SEVERAL = 5


def check_spellings_stayed(
    workspace: Workspace, brief: Brief, supports: Mapping[str, int], past: Published, keys: bool
) -> None:
    """`keys` is False where the job vouches for its keys."""
    scope = None if past.stale else "pending"
    tables = {"published": "release", "deleted": "ledger", "source": "transaction_items"}
    rows = {field: workspace.within(table, scope) for field, table in tables.items()}
    if workspace.shape.positional or not workspace.row("respelling.any_before", None, **rows)[0]:
        return
    sides = {"before": workspace.compose("respelling.before", **rows), "source": rows["source"]}
    _check_items(workspace, brief, supports, sides)
    if keys:
        _check_keys(workspace, past, sides)


def _check_items(
    workspace: Workspace, brief: Brief, supports: Mapping[str, int], sides: Mapping[str, Composable]
) -> None:
    watched = {name for (name,) in workspace.execute("respelling.ledger_items")}
    watched = set(map(brief.identity, watched | set(brief.policy.items)))
    watched -= {brief.identity(name) for name, support in supports.items() if support}
    watched -= set(map(brief.identity, brief.hide.absent))
    if not watched:
        return
    vanished = {"vanished": [name for name in supports if brief.identity(name) in watched]}
    for old, new in workspace.execute("respelling.renamed_item", vanished, **sides):
        advice = (
            "If it was renamed, list both names in hide.same, so that its patterns and victims "
            "follow it. If it is no longer on sale, list it in hide.absent."
        )
        fact = "has left the source, and the transactions that held it now hold"
        raise InputError(
            f"{brief.places.get(old, 'An earlier victim')} {fact} a new item. {advice}",
            named=f'"{old}" {fact} "{new}". {advice}',
        )


def _check_keys(workspace: Workspace, past: Published, sides: Mapping[str, Composable]) -> None:
    plain = listed(
        workspace.compose("respelling.plain", column=Identifier(column))
        for column in workspace.shape.stored_key
    )
    workspace.execute("respelling.find_rewritten", None, **sides)
    changed, twins, shifted, shifted_twins, respelt = map(
        int, workspace.row("respelling.moved_transactions", plain_key=plain)
    )
    wholesale = twins >= max(2, _NEARLY_ALL * max(changed, past.source_transactions))
    in_place = shifted_twins >= max(_SEVERAL, _NEARLY_ALL * shifted)
    if respelt or wholesale or in_place or (twins := _twins_beyond_chance(workspace, past)):
        raise InputError(
            f"{twins:,} released transactions seem to be back under other keys, where the ledger "
            "cannot find their victims. Restore the keys: look for lost zeros, another time zone "
            "or rows numbered afresh. If they really are new transactions, set "
            "source.stable_keys = true."
        )


def _twins_beyond_chance(workspace: Workspace, past: Published) -> int:
    """The second look reads the whole source, to leave out baskets that are simply bought often."""
    twins = 0
    for distinctive in (False, True):
        turnover = workspace.execute("respelling.turnover", distinctive=Literal(distinctive))
        if not (twins := suspicious_twins(turnover.fetchall(), past.source_transactions)):
            break
    return twins
