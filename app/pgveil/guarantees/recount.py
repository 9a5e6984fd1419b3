"""Hidden or not published: the recount that stands between every strategy and the release.

It keeps the release's supports from run to run. A run counts out the published rows of the
transactions that it works on, and counts in the rows that it would publish for them.
"""

from collections import Counter
from functools import cached_property

from psycopg.sql import SQL, Composable, Composed

from pgveil.dataset.cuts import Cuts
from pgveil.dataset.dataset import Dataset
from pgveil.errors import GuaranteeError
from pgveil.policy import Itemset, Policy
from pgveil.suggest import some

# The planner reports a cut that expects 5 and is 3 standard deviations off, so these leave it room.
_BEYOND_NOISE = {"least_expected": 5.5, "deviations": 3.25}


class Recount:
    """The policy must be in the catalogue. `cuts` is None unless it has a chance target."""

    def __init__(self, dataset: Dataset, policy: Policy, cuts: Cuts | None) -> None:
        self._dataset, self._policy, self._cuts = dataset, policy, cuts
        self._is_whole = False

    def forget_all(self) -> None:
        self._dataset.execute("recount.forget_all")
        self._is_whole = True

    def supports(self) -> Counter[Itemset]:
        return Counter({tuple(items): n for items, n in self._dataset.execute("recount.supports")})

    def add(
        self,
        rows: Composable,
        sign: int,
        keys: Composable | None = None,
        new: Composable | None = None,
    ) -> None:
        """`rows` are whole transactions. `keys` has their keys, and `new` the unpublished ones."""
        dataset = self._dataset
        if self._cuts:
            shared = "recount.cuts_of_whole" if self._is_whole else "recount.cuts_of_night"
            dataset.execute(
                "recount.gather_cuts",
                self._items | {"is_whole": self._is_whole},
                upcoming=rows,
                shared_cuts=dataset.compose(shared),
                and_cuts=Composed([SQL(" || ") + cut for cut in self._cuts.expressions()]),
                key_table=new or dataset.compose("fragment.no_transactions"),
            )
            dataset.execute("recount.add_cuts", {"sign": sign})
            return
        (count,) = dataset.row("recount.count_transactions", upcoming=keys or rows)
        if count or sign > 0:
            dataset.execute("recount.gather", self._items, upcoming=rows)
            dataset.execute("recount.add", {"sign": sign, "transactions": count})

    def verify(self, staged: Composable, reported: set[int], *, has_ledger: bool) -> list[int]:
        """Each pattern's support in the release to come, provided that all meet their targets.

        A chance target must hold in every cut too, unless the planner has `reported` its pattern.
        """
        dataset, patterns = self._dataset, self._policy.patterns
        if has_ledger:
            rows = dataset.compose("fragment.next_release") if self._is_whole else staged
            self.add(rows, +1, new=dataset.compose("fragment.new_transactions"))
        else:
            keys = dataset.compose("fragment.first_keys")
            self.add(dataset.compose("fragment.first_release"), +1, keys)
        verdicts = dataset.execute("recount.judge").fetchall()
        missed = [
            f"{pattern.label} (support {support:,})"
            for pattern, (support, met) in zip(patterns, verdicts, strict=True)
            if not met
        ]
        _refuse(missed, "over their targets")
        if self._cuts:
            apart = set(dataset.column("recount.judge_cuts", _BEYOND_NOISE)) - reported
            _refuse(
                [patterns[number].label for number in sorted(apart)], "far from chance in a cut"
            )
            dataset.execute("recount.forget_tonight")
        return [support for support, _ in verdicts]

    @cached_property
    def _items(self) -> dict[str, object]:
        kind = {"type": self._dataset.shape.item.base_type}
        found = self._dataset.execute("recount.names", kind).fetchall()
        names, numbers, rarest, shortest = ([row[place] for row in found] for place in range(4))
        # As a constant of the item's own type, the list is hashed and not searched for every row.
        lists = {"typed_names": sorted(set(names)), "names": names, "numbers": numbers}
        return {**lists, "rarest": rarest, "shortest": min(shortest, default=1)}


def _refuse(missed: list[str], how: str) -> None:
    if missed:
        raise GuaranteeError(
            f"The recount found {len(missed):,} patterns {how}, so nothing was published: "
            f"{some(missed)}. This is a fault in pgveil. Please report it, and try another "
            "strategy meanwhile."
        )
