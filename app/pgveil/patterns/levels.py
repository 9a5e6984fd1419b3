"""The level at which `pgveil mine` looks: items, the job's groups, or a product column's values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pgveil.errors import InputError
from pgveil.job.groups import Group
from pgveil.job.model import Job
from pgveil.mining.roll_up import UNNAMED, RollUp
from pgveil.patterns.products import ProductList
from pgveil.suggest import counted, fold


@dataclass(frozen=True)
class Level:
    by: str | None  # the product column
    groups: dict[str, Group]  # those that are asked for by name
    job: Job

    @classmethod
    def of(cls, job: Job, by: str | None, wanted: Sequence[str]) -> Level:
        return cls(by, {name: job.groups[name] for name in wanted if name in job.groups}, job)

    @property
    def product_columns(self) -> set[str]:
        asked = {column for group in self.groups.values() for column in group.where}
        return asked | ({self.by} if self.by else set())

    def roll_up(self, items: Sequence[str], products: ProductList) -> RollUp:
        """It leaves out what lies within a group or around it, and so goes with it trivially."""
        if not self.by and not self.groups:
            return RollUp(items)
        members = self._members(items, products)
        for name in members.keys() & {*items}:
            raise InputError(
                "A group has the name of an item. Rename the group.",
                named=f'The group "{name}" has the name of an item. Rename the group.',
            )
        others = self._values(items, products) if self.by else {item: {item} for item in items}
        for name, own in others.items():
            if not any(own <= group or group <= own for group in members.values() if group):
                members.setdefault(name, own)
        counts_as: dict[str, list[str]] = {item: [] for item in items}
        for name, own in members.items():
            for item in own:
                counts_as[item].append(name)
        return RollUp.of(items, lambda item: counts_as[item] or [UNNAMED], self.groups)

    def warnings(self, items: Sequence[str], products: ProductList) -> Iterator[str]:
        if not self.by:
            return
        values = products.values_of(self.by)
        if missing := len({*items} - values.keys()):
            yield f'The product list gives no "{self.by}" for {counted(missing, "item")}, left out.'
        for name, members in self._members(items, products).items():
            if len({value for item in members for value in values.get(item, ())}) > 1:
                yield (
                    f'The members of "{name}" have a "{self.by}" too. Such an item counts as '
                    "both, as it would in a pattern, so it raises their lift even when it is "
                    "bought alone."
                )

    def wanted(self, name: str, names: Sequence[str], items: Sequence[str]) -> str:
        """What `--item` means among the rolled-up names."""
        alike = [other for other in names if fold(other) == fold(name)] if self.by else []
        if self.by and not alike and name in items:
            raise InputError(
                "With --by, --item takes a value or a group. Put that item in a group."
            )
        return name if name in names or not alike else alike[0]

    def _members(self, items: Sequence[str], products: ProductList) -> dict[str, set[str]]:
        return {
            name: (products.matching(group.where) if group.where else {*group.items}) & {*items}
            for name, group in self.groups.items()
        }

    def _values(self, items: Sequence[str], products: ProductList) -> dict[str, set[str]]:
        assert self.by
        found: dict[str, set[str]] = {}
        values = products.values_of(self.by)
        for item in items:
            for value in values.get(item, ()):
                found.setdefault(self._name(value), set()).add(item)
        return found

    def _name(self, value: str) -> str:
        """In a rule file, a plain name is the job's group if there is one of that name."""
        group = self.job.groups.get(value)
        where = {c: [*map(fold, own)] for c, own in group.where.items()} if group else None
        is_plain = where in (None, {self.by: [fold(value)]}) and not value.startswith(f"{self.by}=")
        return value if is_plain else f"{self.by}={value}"
