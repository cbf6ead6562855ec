"""Everything that needs scikit-learn."""

from .classifiers import RecursiveClassifier, TreeLinearClassifier, TreeSVC, VotedPerceptron
from .explanation import Explanation, Fragment
from .kde import KDEParser
from .nystroem import TreeNystroem
from .ranker import TreeRanker
from .regressors import TreeKernelRidge, TreeLinearRegressor, TreeSVR
from .strings import KDEStringPredictor
from .vectorizer import TreeVectorizer

__all__ = [
    "Explanation",
    "Fragment",
    "KDEParser",
    "KDEStringPredictor",
    "RecursiveClassifier",
    "TreeKernelRidge",
    "TreeLinearClassifier",
    "TreeLinearRegressor",
    "TreeNystroem",
    "TreeRanker",
    "TreeSVC",
    "TreeSVR",
    "TreeVectorizer",
    "VotedPerceptron",
]
