"""How a one-hot matrix says yes and no."""

_YES = "1 1.0 1,0 true t yes y x wahr vrai verdadero"
_NO = "0 0.0 0,0 false f no n ? - falsch faux falso"
_FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def boolean(cell: str) -> bool | None:
    return _FLAGS.get(cell.strip().lower())
