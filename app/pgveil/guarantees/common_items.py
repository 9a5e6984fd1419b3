"""Refusing "chance" where the source has a lift of 1 by construction."""

from pgveil.errors import InputError
from pgveil.hiding.chance.inputs import ChanceInputs
from pgveil.patterns.named_policy import NamedPolicy
from pgveil.policy import Chance

_NEARLY_ALL = 0.95


def refuse_common_items(named: NamedPolicy, inputs: ChanceInputs) -> None:
    shares = inputs.source.item_supports()[inputs.items] / len(inputs.source)
    patterns = (pattern for pattern in named.policy.patterns if Chance() in pattern.targets)
    for pattern in patterns:
        item = max(pattern.items, key=shares.__getitem__)
        if shares[item] >= _NEARLY_ALL:
            fault = (
                f"is in {shares[item]:.0%} of the source's transactions, so its lift is about 1 "
                'whatever it sells with, and "chance" would hide nothing. If the source is cut '
                "down to the transactions that hold it, use all transactions as the source, and "
                "give the partner its part with `holding` in [[partners]]. If not, choose another "
                "target."
            )
            raise InputError(
                f"An item or group of {pattern.label} {fault}",
                named=f'"{named.policy.items[item]}", of {pattern.label}, {fault}',
            )
