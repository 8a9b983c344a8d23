"""Compute what the user models read of each post, once, and keep it in a cache that holds no text.

Every kind of features starts with nine scores:

    patterns    1 for each symptom that the rules count
    scores      the pipeline's scores
    vectors     those, then the symptom vectors
    embeddings  the scores with no gate, then the post's embedding
"""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import numpy
import srsly
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..errors import Phq9Error
from ..ml.heads import pool_sentences
from ..pipeline.annotations import get_skipped
from ..pipeline.composite import Phq9
from ..pipeline.gate import Gate
from ..pipeline.heads import SymptomHeads
from ..pipeline.user_scorer import WIDE_FEATURES, UserScorer
from ..users.workers import map_texts

FORMAT_VERSION = 1
KINDS = ("patterns", "scores", *WIDE_FEATURES)
_CHUNK_POSTS = 500

#: One post's features, by kind.
Features = dict[str, NDArray[numpy.float32]]


def find_features(
    nlp: Language,
    texts: Iterable[str],
    kinds: Collection[str],
    *,
    cache: str | Path | None = None,
    workers: int = 1,
) -> Iterator[Features]:
    """Yield each text's features, from one pass of the encoder at most.

    `cache` is a folder. It gets an SQLite file for each pipeline, whose rows are found by a hash
    of the text, so a run that was stopped goes on where it was. With none, a temporary file sees
    that a text that recurs is read once.
    """
    nlp = get_own_pipeline(nlp)
    path: str | Path = ""
    if cache is not None:
        Path(cache).mkdir(parents=True, exist_ok=True)
        path = Path(cache) / f"features-v{FORMAT_VERSION}-{get_fingerprint(nlp)}.sqlite"
    with closing(sqlite3.connect(path, timeout=600)) as database:
        try:
            database.execute("CREATE TABLE IF NOT EXISTS features (key PRIMARY KEY, value)")
        except sqlite3.DatabaseError as error:
            raise Phq9Error(f"{path}: The cache is unusable ({error}). Delete it.") from None
        tasks = (_look_up(database, chunk, kinds) for chunk in minibatch(texts, _CHUNK_POSTS))
        compute = partial(_compute_features, kinds=kinds)
        for (chunk, found, new), computed in map_texts(nlp, compute, tasks, workers):
            found.update(zip(new, computed, strict=True))
            rows = [(_key(t, kind), found[t][kind].tobytes()) for t in new for kind in kinds]
            with database:
                database.executemany("REPLACE INTO features VALUES (?, ?)", rows)
            yield from (found[text] for text in chunk)


def _compute_features(nlp: Language, texts: list[str], kinds: Collection[str]) -> list[Features]:
    """Each kind is as the pipeline gives it once `prepare_pipeline` has been called for it."""
    heads = _find_heads(nlp, kinds) if set(kinds) != {"patterns"} else None
    left_out = (SymptomHeads, UserScorer) if heads else (Gate, SymptomHeads, UserScorer)
    with nlp.memory_zone():
        docs = [nlp.make_doc(text) for text in texts]
        for name, pipe in nlp.components:
            if not isinstance(pipe, left_out) and (
                isinstance(pipe, Gate) or name in nlp.pipe_names
            ):
                docs = list(pipe.pipe(docs) if hasattr(pipe, "pipe") else map(pipe, docs))
        found = [dict.fromkeys(("patterns", "scores"), _get_scores(doc)) for doc in docs]
        if heads:
            readings = heads.read(docs, gated="embeddings" not in kinds)
            for doc, rows, features in zip(docs, readings, found, strict=True):
                if "embeddings" in kinds:
                    features["embeddings"] = _join(*_weigh(heads, doc, rows, "embeddings"))
                    rows[get_skipped(doc)] = numpy.nan
                features["scores"], vectors = _weigh(heads, doc, rows, "vectors")
                features["vectors"] = _join(features["scores"], vectors)
    return [{kind: features[kind] for kind in kinds} for features in found]


def prepare_pipeline(nlp: Language, kind: str) -> None:
    """Enable just those of the gate and the heads that features of this kind come from."""
    _find_heads(nlp, [kind])
    for name, pipe in nlp.components:
        if isinstance(pipe, SymptomHeads):
            pipe.cfg["keep"] = kind if kind in WIDE_FEATURES else None
        if isinstance(pipe, Gate | SymptomHeads):
            is_idle = kind == "patterns" or (kind == "embeddings" and isinstance(pipe, Gate))
            (nlp.disable_pipe if is_idle else nlp.enable_pipe)(name)


def get_own_pipeline(nlp: Language) -> Language:
    """The pipeline inside `nlp`'s `phq9` component, if it has one."""
    return next((pipe.nlp for _, pipe in nlp.pipeline if isinstance(pipe, Phq9)), nlp)


def get_fingerprint(nlp: Language) -> str:
    """A hash of all that features depend on. Training a user model does not change it."""
    digest = hashlib.sha256(version("en_phq9").encode())
    for name, pipe in nlp.components:
        state: Any = pipe
        if isinstance(pipe, SymptomHeads):
            digest.update(srsly.json_dumps(pipe.cfg["weights"]).encode())
            state = pipe.model
        if isinstance(pipe, Gate | SymptomHeads) or (
            name in nlp.pipe_names and not isinstance(pipe, UserScorer)
        ):
            digest.update(srsly.json_dumps(nlp.get_pipe_config(name), sort_keys=True).encode())
            digest.update(state.to_bytes() if hasattr(state, "to_bytes") else b"")
    return digest.hexdigest()[:16]


def _find_heads(nlp: Language, kinds: Collection[str]) -> SymptomHeads | None:
    heads = next((pipe for _, pipe in nlp.components if isinstance(pipe, SymptomHeads)), None)
    if heads is None and set(kinds) & set(WIDE_FEATURES):
        raise Phq9Error("This method needs a pipeline with phq9_heads. Start from 'en_phq9'.")
    return heads


def _weigh(heads: SymptomHeads, doc: Doc, rows: NDArray[Any], kind: str) -> tuple[Any, Any]:
    heads.set_annotations([doc], [rows])
    return _get_scores(doc), pool_sentences(heads.model, rows)[kind]


def _get_scores(doc: Doc) -> NDArray[numpy.float32]:
    if doc._.symptoms is None:
        raise Phq9Error("This pipeline finds no symptoms. Start from 'en_phq9' or 'rules'.")
    return numpy.array(list(doc._.symptoms.values()), dtype="float32")


def _join(*parts: NDArray[Any]) -> NDArray[numpy.float32]:
    return numpy.concatenate(parts, dtype="float32")


def _look_up(
    database: sqlite3.Connection, texts: list[str], kinds: Collection[str]
) -> tuple[tuple[list[str], dict[str, Features], list[str]], list[str]]:
    """A task for `map_texts`: the texts that are new, under a key that has what is known."""
    found: dict[str, Features] = {text: {} for text in texts}
    for text, kind in product(found, kinds):
        query = database.execute("SELECT value FROM features WHERE key = ?", [_key(text, kind)])
        for (value,) in query:
            found[text][kind] = numpy.frombuffer(value, dtype="float32")
    new = [text for text, features in found.items() if len(features) < len(kinds)]
    return (texts, found, new), new


def _key(text: str, kind: str) -> bytes:
    return hashlib.sha256(f"{kind} {text}".encode(errors="surrogatepass")).digest()[:16]
