"""Python's syntax trees."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any, NamedTuple

from ._native import Tree, tree_from_preorder
from .errors import InputError, InputTypeError

# They say nothing about the structure that is not said elsewhere.
IDLE_FIELDS = {"ctx", "kind", "simple", "type_comment", "type_ignores"}


class Field(NamedTuple):
    name: str
    values: list[Any]


def from_ast(code: ast.AST | str | Callable[..., Any], *, names: bool = True) -> Tree:
    """The tree of an ``ast`` node, of source code, or of a function or class.

    A node has its class's name. A field that holds a list, or may be absent, is a node of its own, which
    tells an ``if``'s body from its ``else``. Without ``names``, identifiers are left out and constants
    stand as their types, so that only the structure is compared.

    >>> print(from_ast("x + 1"))
    (Module (body (Expr (BinOp (Name x) Add (Constant 1)))))
    """
    nodes: list[tuple[str, int]] = []
    waiting: list[tuple[object, int]] = [(_node_of(code), 0)]
    while waiting:
        node, depth = waiting.pop()
        if isinstance(node, Field):
            label, children = node.name, node.values
        elif isinstance(node, ast.AST):
            label, children = type(node).__name__, list(_children(node, names))
        else:
            label, children = str(node), []
        nodes.append((label, depth))
        waiting.extend((child, depth + 1) for child in reversed(children))
    return tree_from_preorder(nodes)


def _node_of(code: object) -> ast.AST:
    if isinstance(code, ast.AST):
        return code
    if callable(code):
        compiled = getattr(inspect.unwrap(code), "__code__", None)
        try:
            if compiled is not None and compiled.co_name == "<lambda>":
                return _lambda_of(compiled)
            source = inspect.getsource(code)
        except (OSError, TypeError) as cause:
            raise InputError(f"its source code cannot be found: {cause}", "code") from cause
        # A string of several lines inside a method would defeat dedenting.
        is_indented = source[0].isspace()
        first = _parse(f"if 1:\n{source}" if is_indented else source).body[0]
        return first.body[0] if isinstance(first, ast.If) else first
    if not isinstance(code, str):
        raise InputTypeError(f"expected an ast node, source code or a function, not {code!r}", "code")
    return _parse(textwrap.dedent(code))


def _lambda_of(compiled: CodeType) -> ast.Lambda:
    """Its lines may hold more, or be no statement. It is the innermost whose body has its instructions."""
    module = _parse("".join(inspect.findsource(compiled)[0]))
    found = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.Lambda) and node.lineno == compiled.co_firstlineno
    ]
    spans = [span for span in compiled.co_positions() if None not in span and span[2:] != (0, 0)]

    def holds(body: ast.expr, span: tuple[Any, ...]) -> bool:
        line, last_line, column, last_column = span
        starts_inside = (body.lineno, body.col_offset) <= (line, column)
        return starts_inside and (last_line, last_column) <= (body.end_lineno, body.end_col_offset)

    if len(found) > 1 and spans:
        found = [node for node in found if any(holds(node.body, span) for span in spans)]
    elif len(found) > 1:
        # Python 3.12 gives no positions for a body that is a constant.
        found = [node for node in found if _essence(_compiled(node)) == _essence(compiled)]
        found = found if len(set(map(ast.dump, found))) == 1 else []
    if not found:
        raise InputError("this lambda cannot be found in its source code", "code")
    return found[-1]


def _compiled(node: ast.Lambda) -> CodeType:
    constants = compile(ast.Expression(node), "<lambda>", "eval").co_consts
    return [constant for constant in constants if isinstance(constant, CodeType)][-1]


def _essence(compiled: CodeType) -> object:
    return compiled.co_code, compiled.co_varnames, repr(compiled.co_consts)


def _parse(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as cause:
        raise InputError(cause.msg, "code", cause.lineno or 1, cause.offset or 1, cause.text or "") from cause


def _children(node: ast.AST, names: bool) -> Iterator[object]:
    if isinstance(node, ast.Constant | ast.MatchSingleton):
        yield repr(node.value) if names else type(node.value).__name__
        return
    for field, value in ast.iter_fields(node):
        values = value if isinstance(value, list) else [] if value is None else [value]
        values = [item for item in values if names or not isinstance(item, str)]
        if field in IDLE_FIELDS or not values:
            continue
        is_optional = getattr(type(node), field, ...) is None
        yield Field(field, values) if isinstance(value, list) or is_optional else value
