"""First-pass attachment: learning from a treebank how the next word joins the parse so far.

A treebank is a path, a list of ``Path`` objects, or trees. Results have the keys of the command's
``--json``, and rates are percentages.

The settings are the flags of ``treewise attach train``, with its defaults: ``seed``, ``pooled``, ``reduce``
and ``classes`` (the tags of each class of words, by its name); for the perceptron ``decay``, ``max_height``,
``learn_decays``, ``normalize``, ``epochs`` and ``update``; for the network ``units``, ``positions``,
``recipe``, ``learning_rate``, ``batch_size``, ``max_epochs``, ``patience`` and ``pretrain``; for the
contextual model ``tags_only``, ``contextual_epochs``, and ``encoder`` with its settings, as for
``Parser.train``. ``compare`` adds ``models``, ``sizes``, ``splits`` and ``paths_from``.
The command's ``--help`` lists the choices of each.
"""

from typing import Any, Self, Unpack

from . import _native
from ._encoders import EncoderLike
from ._inputs import Progress, Reading, StrPath, Treebank, optional_source, tree_source
from ._keywords import Grid, Settings, for_rust, reading_in

__all__ = ["Model", "compare"]


def compare(
    train: Treebank,
    *,
    dev: Treebank | None = None,
    test: Treebank | None = None,
    report: StrPath | None = None,
    skip_bad: bool = False,
    n_jobs: int | None = None,
    progress: Progress = False,
    **grid: Unpack[Grid],
) -> dict[str, Any]:
    """Trains each model at each size, and compares them on ``test``.

    A set that is not given is a random tenth of ``train``. ``pandas.DataFrame(result["runs"])`` has a row
    for each model, size and split, and ``result["contrasts"]`` tests each two models. ``report`` is a file
    for an HTML page of the learning curves and the worst mistakes.

    >>> import treewise
    >>> result = compare(treewise.sample_trees(), models=["frequency", "perceptron"], sizes=[100])
    >>> [(run["model"], run["sentences"]) for run in result["runs"]]
    [('frequency', 100), ('perceptron', 100)]
    """
    reading = reading_in(grid)
    sources = (
        tree_source(train, "train", reading),
        optional_source(dev, "dev", reading),
        optional_source(test, "test", reading),
    )
    experiment = _native.AttachExperiment(*sources, for_rust(grid), skip_bad, (n_jobs, False))
    return experiment.run(report, (n_jobs, progress))


class Model:
    """A model of attachment, from ``train`` or ``load``. It shares its files with the command."""

    _model: _native.AttachModel

    def __init__(self) -> None:
        raise TypeError("a Model comes from Model.train or Model.load")

    @classmethod
    def _of(cls, model: _native.AttachModel) -> Self:
        wrapper = cls.__new__(cls)
        wrapper._model = model
        return wrapper

    @classmethod
    def train(
        cls,
        trees: Treebank,
        *,
        dev: Treebank | None = None,
        model: str | None = None,
        skip_bad: bool = False,
        n_jobs: int | None = None,
        progress: Progress = False,
        **settings: Unpack[Settings],
    ) -> Self:
        """Trains one model: by default the perceptron or, with an ``encoder``, the contextual model.

        The recursive network stops early on ``dev``, or else on a tenth of ``trees``.
        """
        reading = reading_in(settings)
        sources = tree_source(trees, "trees", reading), optional_source(dev, "dev", reading)
        return cls._of(
            _native.AttachModel.fit(
                *sources, {"model": model, **for_rust(settings)}, skip_bad, (n_jobs, progress)
            )
        )

    @classmethod
    def load(
        cls, path: StrPath, *, encoder: "EncoderLike | None" = None, precision: str | None = None
    ) -> Self:
        """Reads a file from ``save`` or from ``treewise attach train``, as ``Parser.load`` does."""
        return cls._of(_native.AttachModel.load(path, {"encoder": encoder, "precision": precision}))

    def save(self, path: StrPath) -> None:
        """Writes a file for ``load`` and for ``treewise attach eval``."""
        self._model.save(path)

    def evaluate(
        self,
        trees: Treebank,
        *,
        skip_bad: bool = False,
        n_jobs: int | None = None,
        progress: Progress = False,
        **reading: Unpack[Reading],
    ) -> dict[str, Any]:
        """Attaches each word to its gold left context: ``accuracy``, ``by_class``, ``coverage`` and more."""
        return self._model.evaluate(tree_source(trees, "trees", reading), skip_bad, (n_jobs, progress))

    @property
    def kernels(self) -> dict[str, str]:
        """With ``learn_decays``: the kernel that was learnt for each class of words, as ``gram`` takes it."""
        return dict(self._model.kernels())

    def __repr__(self) -> str:
        return f"<attach.Model: {self._model.learner()}>"
