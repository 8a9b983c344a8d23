"""The `koti_classifier` and `koti` components, and `doc._.koti`."""

import multiprocessing
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import get_torch_default_device

from ..errors import Phq9Error
from ..pipeline.storage import Stored
from .mentions import KeywordMention
from .model import Learned, NoteModel, Reading
from .results import NoteFindings, quote_findings
from .settings import Settings
from .splitter import KeywordSplitter, get_keyword_mentions, set_keyword_mentions
from .task import Task

_DEFAULTS = vars(Settings()) | {"prompts": False}


class PromptClassifier(Stored):
    """Classify a note from the keywords that a `koti_splitter` has marked in it.

    The result goes in `doc._.koti[task]`, and with `prompts` it holds what the model read.
    """

    def __init__(
        self, task: str | dict[str, Any] | Task, settings: Settings, *, prompts: bool = False
    ) -> None:
        self.splitter = KeywordSplitter(task, paper_keywords=settings.insertion != "windows")
        self.settings = settings
        self.prompts = prompts
        self.learned: Learned | None = None
        self.device = get_torch_default_device()
        # A mistake shows now, unless the task is yet to come from a saved pipeline.
        if isinstance(self.splitter.get_state()["task"], dict):
            self.note_model  # noqa: B018

    @property
    def task(self) -> Task:
        return self.splitter.task

    # Not "model": spaCy looks for that on every new component, before its state is loaded.
    @cached_property
    def note_model(self) -> NoteModel:
        _use_one_thread_in_workers()
        return NoteModel(self.task, self.settings, self.device, self.learned)

    def set_learned(self, learned: Learned | None) -> None:
        """Take what training gave, or with `None` go back to zero-shot."""
        self.note_model = NoteModel(self.task, self.settings, self.device, learned)
        self.learned = learned

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            readings = [self.note_model.prepare(doc.text, self._get_mentions(doc)) for doc in docs]
            for doc, findings in zip(docs, self.predict(readings), strict=True):
                attrs = {"findings": findings, "show_prompts": self.prompts}
                doc.spans[f"koti_{self.task.name}"].attrs.update(attrs)
                yield doc

    def prepare(self, text: str) -> Reading:
        """Find a text's keywords and make its prompts, with no Doc."""
        return self.note_model.prepare(text, self.splitter.find(text))

    def predict(self, readings: Sequence[Reading]) -> list[NoteFindings]:
        _use_one_thread_in_workers()
        return self.note_model.predict(readings)

    def get_state(self) -> dict[str, Any]:
        return self.splitter.get_state() | {"learned": self.learned and vars(self.learned)}

    def set_state(self, state: dict[str, Any]) -> None:
        self.splitter.set_state(state)
        self.set_learned(state["learned"] and Learned(**state["learned"]))

    def __getstate__(self) -> dict[str, Any]:
        # The pretrained model is loaded by name, or shared, wherever the pickle is opened.
        return {name: value for name, value in vars(self).items() if name != "note_model"}

    def _get_mentions(self, doc: Doc) -> Sequence[KeywordMention]:
        name = self.task.name
        if name not in (found := get_keyword_mentions(doc) or {}):
            raise Phq9Error(
                f"No koti_splitter has read this Doc for the task {name!r}. Add one before the"
                " koti_classifier, or use 'koti', which is both."
            )
        return found[name]


class Koti(PromptClassifier):
    """The splitter and the classifier in one."""

    def _get_mentions(self, doc: Doc) -> Sequence[KeywordMention]:
        mentions = self.splitter.find(doc.text)
        set_keyword_mentions(doc, self.task.name, mentions)
        return mentions


def _register(factory: str, component: type[PromptClassifier]) -> Any:
    @Language.factory(factory, default_config=_DEFAULTS, assigns=["doc.spans", "doc._.koti"])
    def make(
        nlp: Language,
        name: str,
        task: str | dict[str, Any],
        encoder: str,
        insertion: str,
        max_tokens: int | None,
        calibrate: bool | None,
        no_keyword: str,
        prompts: bool,
    ) -> PromptClassifier:
        if component is Koti and name != factory and isinstance(task, dict):
            task = {"name": name} | task  # Two tasks with no name would share one result.
        choices: dict[str, Any] = {"insertion": insertion, "no_keyword": no_keyword}
        settings = Settings(encoder=encoder, max_tokens=max_tokens, calibrate=calibrate, **choices)
        return component(task, settings, prompts=prompts)

    return make


_register("koti_classifier", PromptClassifier)
make_koti = _register("koti", Koti)  # The entry point.


def _use_one_thread_in_workers() -> None:
    # A worker's siblings need the other cores, and PyTorch's thread pool hangs after a fork.
    if multiprocessing.parent_process():
        torch.set_num_threads(1)


def _get_results(doc: Doc) -> dict[str, dict[str, Any]] | None:
    results = {}
    for task in get_keyword_mentions(doc) or ():
        attrs = doc.spans[f"koti_{task}"].attrs
        if "findings" in attrs:
            prompts = attrs["show_prompts"]
            results[task] = quote_findings(doc.text, attrs["findings"], prompts=prompts)
    return results or None


Doc.set_extension("koti", getter=_get_results, force=True)
