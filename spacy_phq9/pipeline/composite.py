"""A whole pipeline of ours as one component of someone else's."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import dropwhile
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_model_from_config
from thinc.api import Config

from ..errors import Phq9Error
from ..symptoms import check_subject
from .heads import SymptomHeads
from .loading import get_overrides, load
from .sentencizer import Sentencizer
from .storage import FORMAT_VERSION, StoredAsBytes, check_format

# The host supplies these.
_UNSAVED = ("vocab", "tokenizer")


@Language.factory(
    "phq9",
    assigns=["doc.spans", "doc._.symptoms"],
    default_config={"model": "en_phq9", "subject": "writer", "encoder": None, "exact": False},
)
def make_phq9(
    nlp: Language, name: str, model: str, subject: str, encoder: str | None, exact: bool
) -> "Phq9":
    return Phq9(nlp, model, subject=subject, encoder=encoder, exact=exact)


class Phq9(StoredAsBytes):
    """Find symptoms, and leave the host's tokens, sentences, entities and categories alone.

    The arguments after `host` are those of `spacy_phq9.load`. A saved host holds its own copy of
    the pipeline, so `model` is read only at first use, and not at all by a host that was loaded.
    """

    def __init__(
        self,
        host: Language,
        model: str,
        *,
        subject: str,
        encoder: str | None = None,
        exact: bool = False,
    ) -> None:
        self.host = host
        self.source = model
        self.settings: dict[str, Any] = {
            "subject": check_subject(subject),
            "encoder": encoder,
            "exact": exact,
        }

    @cached_property
    def nlp(self) -> Language:
        """The inner pipeline, whose components take patterns and cues as usual."""
        nlp = load(self.source, **self.settings)
        if not any(isinstance(component, Sentencizer) for _, component in nlp.pipeline):
            raise Phq9Error(
                f"The model {self.source!r} has no phq9_sentencizer, so 'phq9' cannot run it."
                " Use 'en_phq9', 'rules' or a pipeline that was trained from one of them."
            )
        return _make_guest(nlp)

    def __call__(self, doc: Doc) -> Doc:
        self._check_place()
        return self.nlp(doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        self._check_place()
        return self.nlp.pipe(stream, batch_size=batch_size)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        weights = self.nlp.to_bytes(exclude=[*_UNSAVED, *exclude])
        state = {"format": FORMAT_VERSION, "config": self.nlp.config.to_str(), "weights": weights}
        return srsly.msgpack_dumps(state)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        state: Any = srsly.msgpack_loads(data)
        check_format(state, "phq9 component")
        overrides = get_overrides(Config().from_str(state["config"]), **self.settings)
        nlp = load_model_from_config(Config().from_str(state["config"], overrides=overrides))
        self.nlp = _make_guest(nlp.from_bytes(state["weights"], exclude=[*_UNSAVED, *exclude]))
        return self

    def _check_place(self) -> None:
        """spaCy does not move a Doc's span groups when its tokens are merged or split."""
        for name, _ in dropwhile(lambda pipe: pipe[1] is not self, self.host.pipeline):
            if self.host.get_pipe_meta(name).retokenizes:
                raise Phq9Error(
                    f"{name!r} changes the tokens after 'phq9', which would misplace its spans."
                    f" Add 'phq9' after {name!r}."
                )


def _make_guest(nlp: Language) -> Language:
    for _, component in nlp.components:
        if isinstance(component, Sentencizer):
            component.set_starts = False
        elif isinstance(component, SymptomHeads):
            component.set_cats = False
    return nlp
