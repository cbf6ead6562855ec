"""The trees of tree-sitter and spaCy. Neither package is imported: their objects are only read."""

from typing import Any

from ._native import Tree, tree_from_preorder
from .errors import InputError, InputTypeError


def from_tree_sitter(node: Any, *, names: bool = True) -> Tree:
    """The tree of a tree-sitter ``Tree`` or ``Node``, in any language.

    A node has its type for a label. Keywords and operators are leaves, while comments, brackets, quotes and
    separators are left out. With ``names``, an identifier or a literal has its text below it.
    """
    root = getattr(node, "root_node", node)
    if not hasattr(root, "is_named"):
        raise InputTypeError(f"expected a Tree or a Node of tree-sitter, not {node!r}", "node")
    nodes: list[tuple[str, int]] = []
    waiting = [(root, 0)]
    while waiting:
        own, depth = waiting.pop()
        nodes.append((own.type, depth))
        if names and own.is_named and not own.children and own.text:
            nodes.append((own.text.decode(errors="backslashreplace"), depth + 1))
        waiting.extend((child, depth + 1) for child in reversed(own.children) if _has_meaning(child))
    return tree_from_preorder(nodes)


def _has_meaning(node: Any) -> bool:
    # A syntax error is an extra too, and holds code.
    if node.is_named:
        return bool(node.is_error or not node.is_extra)
    return bool(node.type.strip("()[]{},;:.'\"` \t\r\n"))


def from_spacy(text: Any) -> Tree:
    """The dependency tree of a parsed spaCy ``Doc`` or ``Span``, as ``read_trees`` cleans one of CoNLL-U.

    Each word heads a phrase that is named for its relation, over its own tag and its dependents' phrases.
    Several sentences stand under one ``ROOT``. A crossing arc is kept, so its words may change places.
    """
    if not hasattr(text, "sents") or not hasattr(text, "doc"):
        raise InputTypeError(f"expected a Doc or a Span of spaCy, not {text!r}", "text")
    words = {token.i: token for token in text}
    if not any(not token.is_space for token in words.values()) or not all(
        token.dep_ for token in words.values()
    ):
        raise InputError("it has no parsed words; the pipeline needs a parser", "text")
    roots = [token for token in words.values() if token.head.i == token.i or token.head.i not in words]
    nodes = [("ROOT", 0)] if len(roots) > 1 else []
    waiting = [(root, len(nodes), False) for root in reversed(roots)]
    while waiting:
        token, depth, is_tag = waiting.pop()
        dependents = [child for child in token.children if child.i in words]
        if is_tag:
            nodes += [(token.tag_ or token.pos_ or "_", depth), (token.text, depth + 1)]
        elif dependents or not token.is_space:
            nodes.append((token.dep_.lower(), depth))
            parts = sorted([token, *dependents], key=lambda part: -part.i)
            waiting.extend((part, depth + 1, part.i == token.i) for part in parts)
    return tree_from_preorder(nodes)
