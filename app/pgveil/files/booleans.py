"""How a one-hot matrix says yes and no."""

import re

_YES = "1 1.0 1,0 true t yes y x wahr vrai verdadero"
_NO = "0 0.0 0,0 false f no n ? - falsch faux falso"
_FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_QUANTITY = re.compile(r"(\d+(?:[.,]\d+)?)(?:[eE][-+]?\d+)?")


def boolean(cell: str) -> bool | None:
    return _FLAGS.get(cell.strip().lower())


def is_held(cell: str) -> bool | None:
    """A quantity above 0 says yes too."""
    quantity = _QUANTITY.fullmatch(cell)
    return bool(quantity[1].strip("0.,")) if quantity else boolean(cell)
