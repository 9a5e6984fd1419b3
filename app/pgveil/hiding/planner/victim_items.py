"""Which of a pattern's items to delete, for a confidence or chance target."""

from pgveil.hiding.planner.inputs import PlannerInputs
from pgveil.policy import Chance, Confidence, Itemset, Pattern


def preferred_items(pattern: Pattern, inputs: PlannerInputs) -> Itemset:
    """The items to take victims from, for as long as they have rows that may be deleted."""
    sensitivities = inputs.policy.sensitivities
    choices = tuple(item for item in pattern.items if sensitivities[item])
    for target in pattern.targets:
        if isinstance(target, Confidence):
            # Deleting from the antecedent would lower both sides of the ratio.
            choices = tuple(item for item in choices if item not in target.antecedent) or choices
    if Chance() not in pattern.targets:
        return choices
    # If several items shared the deletions, every subset would stay common and the pattern would be
    # rarer than they predict. If only the rarest item is deleted, the subsets that hold it fall
    # with the pattern. A pair has no such subsets, and reaches chance soonest by losing its
    # commoner item.
    sign = -1 if len(pattern.items) == 2 else 1
    supports = inputs.item_supports
    return (min(choices, key=lambda item: (-sensitivities[item], sign * int(supports[item]))),)
