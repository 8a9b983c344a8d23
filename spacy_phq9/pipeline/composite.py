"""A whole pipeline of ours as one component of someone else's."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_model_from_config
from thinc.api import Config

from ..symptoms import check_subject
from .heads import SymptomHeads
from .loading import get_overrides, load
from .sentencizer import Sentencizer
from .storage import FORMAT_VERSION, check_format


@Language.factory(
    "phq9",
    assigns=["doc.spans", "doc._.symptoms"],
    default_config={"model": "en_phq9", "subject": "writer", "encoder": None, "exact": False},
)
def make_phq9(
    nlp: Language, name: str, model: str, subject: str, encoder: str | None, exact: bool
) -> "Phq9":
    return Phq9(model, subject=subject, encoder=encoder, exact=exact)


class Phq9:
    """Find symptoms, and leave the host's tokens, sentences, entities and categories alone.

    The arguments are those of `spacy_phq9.load`. A saved host holds its own copy of the pipeline,
    so `model` is read only at first use, and not at all by a host that was loaded.
    """

    def __init__(
        self, model: str, *, subject: str, encoder: str | None = None, exact: bool = False
    ) -> None:
        self.source = model
        self.settings: dict[str, Any] = {
            "subject": check_subject(subject),
            "encoder": encoder,
            "exact": exact,
        }

    @cached_property
    def nlp(self) -> Language:
        """The inner pipeline, whose components take patterns and cues as usual."""
        return _make_guest(load(self.source, **self.settings))

    def __call__(self, doc: Doc) -> Doc:
        return self.nlp(doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return self.nlp.pipe(stream, batch_size=batch_size)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        weights = self.nlp.to_bytes(exclude=["vocab", "tokenizer"])
        state = {"format": FORMAT_VERSION, "config": self.nlp.config.to_str(), "weights": weights}
        return srsly.msgpack_dumps(state)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        state: Any = srsly.msgpack_loads(data)
        check_format(state, "phq9 component")
        overrides = get_overrides(Config().from_str(state["config"]), **self.settings)
        nlp = load_model_from_config(Config().from_str(state["config"], overrides=overrides))
        self.nlp = _make_guest(nlp.from_bytes(state["weights"], exclude=["vocab", "tokenizer"]))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        (Path(path) / "state.msgpack").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes((Path(path) / "state.msgpack").read_bytes())


def _make_guest(nlp: Language) -> Language:
    for _, component in nlp.components:
        if isinstance(component, Sentencizer):
            component.set_starts = False
        elif isinstance(component, SymptomHeads):
            component.set_cats = False
    return nlp
