from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Config, Model
from thinc.types import Floats1d, Ragged

from ..errors import Phq9Error
from ..ml import pattern_count, user_cnn  # noqa: F401 (registers the architectures)
from ..resources import CONFIGS
from ..symptoms import SYMPTOMS
from .annotations import get_pooled, get_skipped
from .chunks import chunk_by_length
from .storage import Stored

#: The kinds of features that hold more than a post's nine scores.
WIDE_FEATURES = ("vectors", "embeddings")

_DEFAULTS = Config().from_disk(CONFIGS / "users.cfg")["component"]
# The posts that go through the model at once, which bounds the memory that it takes.
_CHUNK_POSTS = 4_000


@Language.factory("phq9_users", default_config=_DEFAULTS)
def make_user_scorer(
    nlp: Language, name: str, model: Model[Ragged, Floats1d], max_posts: int
) -> "UserScorer":
    return UserScorer(model, max_posts=max_posts)


class UserScorer(Stored):
    """Carries the user model in a pipeline, for `score_users`. It leaves Docs as they are.

    max_posts: How many of a user's posts the model is trained on, and is given by default.
    """

    def __init__(self, model: Model[Ragged, Floats1d], *, max_posts: int = 400) -> None:
        if max_posts < 1:
            raise Phq9Error(f"phq9_users cannot read {max_posts} posts. Raise max_posts.")
        self.model = model
        self.max_posts = max_posts
        self.is_trained = False

    def __call__(self, doc: Doc) -> Doc:
        return doc

    @property
    def features(self) -> str:
        """What the model needs of a post: "patterns", "scores", "vectors" or "embeddings"."""
        return self.model.attrs["features"]

    def get_features(self, doc: Doc) -> NDArray[numpy.float32] | None:
        """A post's nine scores and then its vectors or embedding, or None if the scores will do."""
        if self.features not in WIDE_FEATURES:
            return None
        if (pooled := get_pooled(doc)) is None:
            raise Phq9Error(
                f"phq9_users reads {self.features}, which phq9_heads did not keep. Run the"
                " pipeline that train_user_model made, with its heads."
            )
        if self.features == "embeddings" and get_skipped(doc):
            raise Phq9Error("phq9_users reads every sentence's embedding. Disable phq9_gate.")
        scores = list(doc._.symptoms.values())
        return numpy.concatenate([scores, numpy.frombuffer(pooled, "<f4")], dtype="float32")

    def predict(self, users: Sequence[NDArray[numpy.float32]]) -> list[float]:
        """A score from 0 to 1 for each user, from all of an array (posts, width) in time order."""
        self.require_trained()
        return (0.5 + 0.5 * numpy.tanh(self.get_logits(users) / 2)).tolist()

    def without_symptom(self, posts: NDArray[numpy.float32], symptom: str) -> NDArray[Any]:
        """A copy of a user's array in which no post has any of `symptom`'s score or vector.

        An embedding has no part that is one symptom's, and stays as it is.
        """
        index = SYMPTOMS.index(symptom)
        posts = numpy.array(posts)
        posts[:, index] = 0
        if self.features == "vectors":
            numpy.hsplit(posts[:, len(SYMPTOMS) :], len(SYMPTOMS))[index][:] = 0
        return posts

    def get_logits(self, users: Sequence[NDArray[numpy.float32]]) -> NDArray[numpy.float64]:
        batches = map(self.make_batch, chunk_by_length(users, _CHUNK_POSTS))
        logits = [self.model.ops.to_numpy(self.model.predict(batch)) for batch in batches]
        return numpy.concatenate([numpy.empty(0), *logits])

    def make_batch(self, users: Sequence[NDArray[numpy.float32]]) -> Ragged:
        ops: Any = self.model.ops
        return Ragged(ops.asarray2f(numpy.vstack(users)), ops.asarray1i([len(u) for u in users]))

    def require_trained(self) -> None:
        if not self.is_trained:
            raise Phq9Error(
                "The component 'phq9_users' has no weights. Train it with train_user_model, or "
                "remove it to score users by their count of symptoms."
            )

    def get_state(self) -> dict[str, Any]:
        return {"model": self.model.to_bytes() if self.is_trained else None}

    def set_state(self, state: dict[str, Any]) -> None:
        self.is_trained = state["model"] is not None
        if self.is_trained:
            self.model.from_bytes(state["model"])
