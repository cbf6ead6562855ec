"""Machine learning on trees: kernels, estimators for scikit-learn, grammars and parsers.

>>> import treewise
>>> treewise.gram(["(NP (D a) (N dog))", "(NP (D a) (N cat))"]).round(2).tolist()
[[1.0, 0.61], [0.61, 1.0]]
"""

import importlib
import os
from typing import TYPE_CHECKING

from . import _native, _pickling, attach, kde, memory, rna
from ._complexity import complexity
from ._encoders import Encoder, LanguageModel
from ._evalb import evalb
from ._foreign_trees import from_spacy, from_tree_sitter
from ._grammar import Grammar
from ._inputs import Parse, TreeLike
from ._kernels import gram
from ._native import Graph, Tree
from ._parser import Analysis, Parser
from ._reading import Dataset, read_examples, read_trees, sample_trees
from ._reranker import Reranker
from ._search import count_matches, search
from ._similar import neighbour_graph, similar
from ._syntax import from_ast
from ._tables import as_rows
from .errors import (
    DataError,
    FileError,
    InputError,
    InputTypeError,
    MissingFileError,
    NumericError,
    SettingError,
    TreewiseError,
    TreewiseWarning,
)

__version__: str = _native.VERSION

__all__ = [
    "Analysis",
    "DataError",
    "Dataset",
    "Encoder",
    "Explanation",
    "FileError",
    "Fragment",
    "Grammar",
    "Graph",
    "InputError",
    "InputTypeError",
    "KDEParser",
    "KDEStringPredictor",
    "LanguageModel",
    "MissingFileError",
    "NumericError",
    "Parse",
    "Parser",
    "RecursiveClassifier",
    "Reranker",
    "SettingError",
    "Tree",
    "TreeKernelRidge",
    "TreeLike",
    "TreeLinearClassifier",
    "TreeLinearRegressor",
    "TreeNystroem",
    "TreeRanker",
    "TreeSVC",
    "TreeSVR",
    "TreeVectorizer",
    "TreewiseError",
    "TreewiseWarning",
    "VotedPerceptron",
    "as_rows",
    "attach",
    "complexity",
    "count_matches",
    "evalb",
    "from_ast",
    "from_spacy",
    "from_tree_sitter",
    "gram",
    "kde",
    "memory",
    "neighbour_graph",
    "read_examples",
    "read_trees",
    "rna",
    "sample_trees",
    "search",
    "similar",
]

if TYPE_CHECKING:
    from ._estimators import (
        Explanation,
        Fragment,
        KDEParser,
        KDEStringPredictor,
        RecursiveClassifier,
        TreeKernelRidge,
        TreeLinearClassifier,
        TreeLinearRegressor,
        TreeNystroem,
        TreeRanker,
        TreeSVC,
        TreeSVR,
        TreeVectorizer,
        VotedPerceptron,
    )
else:
    # Importing scikit-learn takes a second, which the command and the parsers should not pay.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'treewise' has no attribute {name!r}")
        return getattr(importlib.import_module("treewise._estimators"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


_pickling.register()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_native.before_fork,
        after_in_parent=_native.after_fork_in_parent,
        after_in_child=_native.after_fork_in_child,
    )
