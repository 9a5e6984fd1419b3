"""From the lookup tables to a situation for the planner, and from its decision back to rows."""

import numpy as np
from psycopg.sql import Identifier, Literal

from pgveil.hiding.planner.inputs import KNOWN, RELEASABLE, PlannerInputs, RowState, ScopeCounts
from pgveil.hiding.planner.result import Decision
from pgveil.mining.arrays import Numbers
from pgveil.policy import Chance, Share
from pgveil.store import copying
from pgveil.store.holders import Holders, integers, unite
from pgveil.store.policies import Installed
from pgveil.store.records import Loaded, Published
from pgveil.store.workspace import Workspace


class Lookup:
    """Builds the lookup tables and reads them. `past` is None where there is no ledger to keep."""

    def __init__(
        self, workspace: Workspace, installed: Installed, past: Published | None, same_policy: bool
    ) -> None:
        self._workspace = workspace
        self._policy = installed.policy
        self._spellings = installed.spellings
        self._has_past = past is not None
        workspace.execute("victims.create")
        if past:
            workspace.execute("victims.recall")
        workspace.execute("victims.analyze_known")
        self._build(past is not None and not past.stale and same_policy)
        self._sizes = integers(workspace.row("lookup.sizes")[0])
        self._holders = {
            item_id: Holders.all(integers(ranks), RowState.PUBLISHED if past else RowState.NEW)
            for item_id, ranks in workspace.execute("lookup.item_holders")
        }
        self._earlier: list[Holders] = []
        if past:
            self._recall(past)
        spelt: list[list[Holders]] = [[] for _ in self._policy.items]
        for spelling in self._spellings:
            if spelling.item_id in self._holders:
                spelt[spelling.item].append(self._holders[spelling.item_id])
        self._items = list(map(unite, spelt))

    def situation(self, loaded: Loaded) -> PlannerInputs:
        policy, items = self._policy, self._items
        supports = np.zeros(len(policy.items), dtype=np.int32)
        for spelling in self._spellings:
            supports[spelling.item] += spelling.support
        sent = dict(self._workspace.execute("lookup.pattern_holders").fetchall())
        current = merged = self._sight(loaded, items, merged=False)
        if self._workspace.row("victims.any_absent")[0]:
            merged = self._sight(loaded, items, merged=True)
        if self._has_past:
            merged = self._with_departed(merged)
        return PlannerInputs(
            policy,
            pattern_holders=[integers(sent.get(number)) for number in range(len(policy.patterns))],
            item_holders=[holders.ranks for holders in items],
            item_states=[holders.states for holders in items],
            item_supports=supports,
            sizes=self._sizes,
            release=current,
            all_copies=merged,
            seed=self._workspace.secret,
        )

    def add_victims(self, decision: Decision) -> None:
        """A victim goes in every spelling that still stands."""
        order = np.argsort(decision.items, kind="stable")
        bounds = np.searchsorted(decision.items[order], np.arange(1, len(self._policy.items)))
        chosen = np.split(decision.transactions[order], bounds)
        rows: list[Numbers] = [np.empty((4, 0), dtype=np.int32)]
        for item_id, item, _, _ in self._spellings:
            if len(chosen[item]) and (holders := self._holders.get(item_id)):
                hit = np.isin(holders.ranks, chosen[item]) & (holders.states & RELEASABLE > 0)
                ranks, united = holders.ranks[hit], self._items[item]
                states = united.states[united.ranks.searchsorted(ranks)]
                flags = states & KNOWN > 0, states != RowState.RETRACTED
                rows.append(np.stack([ranks, np.full_like(ranks, item_id), *flags]))
        self._workspace.execute("victims.create_chosen")
        copying.copy(self._workspace, "victims.copy_chosen", copying.binary(*np.hstack(rows)))
        self._workspace.execute("victims.add_chosen")

    def _build(self, same_policy: bool) -> None:
        if same_policy:
            self._workspace.execute("lookup.find_suspects")
        rows = self._workspace.within("transaction_items", "tmp_suspects" if same_policy else None)
        rows = self._workspace.compose("lookup.with_absent", rows=rows)
        parameters = {
            "restrictive": [spelling.item_id for spelling in self._spellings],
            "shortest": min(len(pattern.items) for pattern in self._policy.patterns),
        }
        self._workspace.execute("lookup.build", parameters, rows=rows)
        lookups = ("sensitive", "pattern", "item")
        self._workspace.worn |= {f"{lookup}_transactions" for lookup in lookups}

    def _recall(self, past: Published) -> None:
        workspace = self._workspace
        workspace.execute("victims.find_doubtful", stale=Literal(past.stale))
        source = workspace.within("transaction_items", "tmp_doubtful")
        unpublished = workspace.execute("victims.unpublished", source=source)
        for item_id, ranks in unpublished:
            self._holders[item_id].mark(integers(ranks), RowState.NEW)
        for item_id, known, in_source, ranks in workspace.execute("victims.earlier"):
            state = (
                (RowState.RETRACTED if in_source else RowState.ABSENT) if known else RowState.HIDDEN
            )
            if item_id in self._holders:
                self._holders[item_id].mark(integers(ranks), state)
            else:
                self._earlier.append(Holders.all(integers(ranks), state))

    def _sight(self, loaded: Loaded, items: list[Holders], merged: bool) -> ScopeCounts:
        workspace, patterns = self._workspace, self._policy.patterns
        sizes = self._sizes.copy()
        for holders in (*self._holders.values(), *self._earlier):
            sizes[holders.ranks[holders.states != RowState.ABSENT]] -= 1
        for holders in (*items, *self._earlier):
            sizes[holders.in_sight(merged)] += 1
        # Each of these counts is a pass over data, made only if some target depends on it.
        transactions, supports = loaded.transactions, {}
        if any(isinstance(target, Share | Chance) for one in patterns for target in one.targets):
            transactions -= workspace.row("victims.emptied", merged=Literal(merged))[0]
        if any(pattern.parts() for pattern in patterns):
            rows = workspace.compose("victims.in_sight", merged=Literal(merged))
            workspace.execute("verify.count", rows=rows)
            supports = {tuple(part): count for part, count in workspace.execute("verify.counts")}
        return ScopeCounts(transactions, sizes, supports, {})

    def _with_departed(self, sight: ScopeCounts) -> ScopeCounts:
        """A reader who keeps every copy still has the transactions that have left the source."""
        workspace = self._workspace
        (departed,) = workspace.row("ledger.count_departed")
        if not departed:
            return sight
        rows = workspace.compose("ledger.departed_rows")
        workspace.execute("verify.count", rows=rows, key=Identifier("key_digest"))
        counts = {tuple(items): count for items, count in workspace.execute("verify.counts")}
        supports = {part: count + counts[part] for part, count in sight.supports.items()}
        return ScopeCounts(sight.transactions + departed, sight.sizes, supports, counts)
