"""Groups of keywords that several estimators or functions take, with their types."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, cast, dataclass_transform

from ._defaults import KERNEL, NETWORK, PREDICTOR
from ._encoders import EncoderLike, Training
from ._inputs import Reading, StrPath
from .errors import SettingError

T = TypeVar("T")


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(kind: type[T]) -> type[T]:
    """Gives a class the constructor that scikit-learn expects, which only stores its fields."""
    return dataclass(kw_only=True, eq=False, repr=False)(kind)


@parameters
class KernelParameters:
    kernel: str = KERNEL.kernel
    decay: float = KERNEL.decay
    mu: float = KERNEL.mu
    normalize: bool = KERNEL.normalize


@parameters
class TextParameters:
    accurate: bool = False
    encoder: "EncoderLike | None" = None
    layers: Iterable[int] | None = None
    precision: str | None = None


@parameters
class LabelParameters:
    probability: bool = PREDICTOR.probability
    label_from: str | None = None
    ignore_label: Any = None


@parameters
class KernelLearnerParameters(KernelParameters, TextParameters):
    learn_decays: bool = PREDICTOR.learn_decays
    memory_mb: float | None = None


@parameters
class SvmParameters(KernelLearnerParameters):
    C: float = PREDICTOR.C
    fit_intercept: bool = PREDICTOR.fit_intercept
    tol: float = PREDICTOR.tol


@parameters
class LinearParameters(KernelParameters, TextParameters):
    learn_decays: bool = PREDICTOR.learn_decays
    loss: str = PREDICTOR.loss
    fragment_size: int = PREDICTOR.fragment_size
    C: float = PREDICTOR.C
    fit_intercept: bool = PREDICTOR.fit_intercept
    tol: float = PREDICTOR.tol


@parameters
class NetworkParameters(TextParameters):
    cell: str = PREDICTOR.cell
    dropout: float = PREDICTOR.dropout
    word_vectors: StrPath | None = None
    units: int | None = None
    positions: int | None = None
    recipe: str = NETWORK.recipe
    learning_rate: float | None = None
    batch_size: int | None = None
    max_epochs: int | None = None
    patience: int | None = None


class Settings(Reading, Training, total=False):
    """The keywords of ``attach``: the flags of ``treewise attach train``, with its defaults."""

    seed: int
    pooled: bool
    reduce: bool
    classes: Mapping[str, Iterable[str]]
    """The tags of each class of words, by its name."""
    decay: float
    """The perceptron's λ."""
    learn_decays: bool
    max_height: int
    normalize: bool
    epochs: int
    update: str
    units: int
    positions: int
    recipe: str
    learning_rate: float
    batch_size: int
    max_epochs: int
    patience: int
    pretrain: bool
    tags_only: bool
    contextual_epochs: int


class Grid(Settings, total=False):
    """What ``attach.compare`` trains, as in ``treewise attach compare``."""

    models: Iterable[str]
    sizes: Iterable[int | Literal["all"]]
    splits: int
    paths_from: str


def reading_in(keywords: Settings) -> Reading:
    return cast(Reading, {name: value for name, value in keywords.items() if name in Reading.__annotations__})


def for_rust(keywords: Settings) -> dict[str, Any]:
    """Those that are not about reading. The classes become the lines of the command's file."""
    settings = {name: value for name, value in keywords.items() if name not in Reading.__annotations__}
    classes: Any = settings.get("classes")
    if classes is None:
        return settings
    if not isinstance(classes, Mapping):
        raise SettingError(f"must be a dict from names to lists of tags, not {classes!r}", "classes")
    lines = []
    for name, tags in classes.items():
        fields = [name, *tags] if isinstance(tags, Iterable) and not isinstance(tags, str) else []
        is_word = [isinstance(field, str) and field.split() == [field] for field in fields]
        if len(fields) < 2 or not all(is_word) or name.startswith("#"):
            raise SettingError(
                f"needs a name and a list of tags, each one word, not {name!r}: {tags!r}", "classes"
            )
        lines.append(" ".join(fields))
    return {**settings, "classes": "\n".join(lines)}
