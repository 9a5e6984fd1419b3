"""An itemset between brackets, as JSON, Python, NumPy or R prints it. Parsed, never evaluated."""

import ast
import json
import re
import warnings

from pgveil.files.rows import cell_text, filled

_BRACKETED = re.compile(r"(?:frozenset|set)\(.*\)|\{.*\}|\[.*\]|\(.*\)", re.DOTALL)
_BRACES = re.compile(r"frozenset\(\{(.*)\}\)|\{(.*)\}", re.DOTALL)
_ARULES = re.compile(r"\{(?!['\"]|np\.).*\}", re.DOTALL)
_ELEMENT = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[1-9]\d*+|0""")
_NUMPY = re.compile(rf"\[\s*+(?:(?:{_ELEMENT.pattern})\s++)+(?:{_ELEMENT.pattern})\s*+\]")
_WRAPPER = re.compile(r"frozenset|set|(np|numpy)\.(str_|u?int\d*|float\d*)")


def parse_itemset(text: str) -> list[str] | None:
    """The items, or None if the text is not an itemset between brackets."""
    text = text.strip()
    if not _BRACKETED.fullmatch(text):
        return None
    if _NUMPY.fullmatch(text):  # without its commas, Python would join the strings
        text = f"[{','.join(_ELEMENT.findall(text))}]"
    # arules does not quote, so its {007,1e3} must not be read as Python's numbers.
    if not _ARULES.fullmatch(text):
        for parse in (_json, _python):
            try:
                return parse(text)
            except ValueError, SyntaxError, RecursionError, MemoryError:
                continue
    braces = _BRACES.fullmatch(text)
    return filled((braces[1] or braces[2] or "").split(",")) if braces else None


def json_items(values: object) -> list[str]:
    if not isinstance(values, list) or not all(type(value) in (str, int) for value in values):
        raise ValueError("not a list of items")
    return list(map(str, values))


def _json(text: str) -> list[str]:
    return json_items(json.loads(text))


def _python(text: str) -> list[str]:
    with warnings.catch_warnings(action="ignore"):
        return filled(_constants(ast.parse(text, mode="eval").body))


def _constants(node: ast.expr) -> list[str]:
    match node:
        case ast.Constant(value=str() | int() | float() as value):
            return [cell_text(value)]
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() as value)):
            return [str(-value)]
        case ast.Set(elts=members) | ast.List(elts=members) | ast.Tuple(elts=members):
            return [item for member in members for item in _constants(member)]
        case ast.Call(args=members, keywords=[]) if _WRAPPER.fullmatch(ast.unparse(node.func)):
            return [item for member in members for item in _constants(member)]
    raise ValueError("not a literal")
