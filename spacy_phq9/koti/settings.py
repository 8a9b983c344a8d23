"""The choices of classifying and of training. The command line reads them, so no import is slow."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from ..errors import Phq9Error

DEFAULT_MODEL = "distilbert/distilbert-base-uncased"

#: "windows" is ours. The others are the paper's three insertions, and its rival.
Insertion = Literal["windows", "koti", "sti-k", "sti-s", "chunks"]
#: A note with no keyword gets the task's default class, or the model reads its start.
NoKeyword = Literal["silent", "read"]
Sampling = Literal["balanced", "random"]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What is left as `None` follows the insertion."""

    #: The hub name or folder of a masked language model.
    encoder: str = DEFAULT_MODEL
    insertion: Insertion = "windows"
    #: The most tokens in a prompt, the template included. The model's own limit caps it.
    max_tokens: int | None = None
    #: Divide the label words' probabilities by those that the template alone gives.
    calibrate: bool | None = None
    no_keyword: NoKeyword = "silent"

    def __post_init__(self) -> None:
        check_choice("insertion", self.insertion, Insertion)
        check_choice("no-keyword rule", self.no_keyword, NoKeyword)

    @property
    def budget(self) -> int:
        if self.max_tokens is None:
            return 64 if self.insertion == "windows" else 512
        return self.max_tokens

    @property
    def calibrates(self) -> bool:
        return self.insertion == "windows" if self.calibrate is None else self.calibrate


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to train. What is left as `None` follows the insertion."""

    #: How many of the model's top layers to tune. The paper tunes "all", embeddings included.
    layers: int | Literal["all"] | None = None
    learn_rate: float | None = None
    batch_size: int | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        if self.layers not in (None, "all") and not (
            isinstance(self.layers, int) and self.layers >= 0
        ):
            raise Phq9Error(f"Cannot tune {self.layers!r} layers. Give 0 or more, or 'all'.")
        for name in ("learn_rate", "batch_size", "epochs"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise Phq9Error(f"The {name.replace('_', ' ')} is {value}. Make it more than 0.")


def check_choice(what: str, value: str, choices: Any) -> None:
    if value not in get_args(choices):
        raise Phq9Error(f"Unknown {what} {value!r}. Use one of: {', '.join(get_args(choices))}.")
