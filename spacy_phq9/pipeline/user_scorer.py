from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Config, Model
from thinc.types import Floats1d, Ragged

from ..errors import Phq9Error
from ..ml import user_cnn  # noqa: F401  Registers the architecture.
from ..resources import CONFIGS
from .storage import Stored

_DEFAULTS = Config().from_disk(CONFIGS / "users.cfg")["component"]


@Language.factory("phq9_users", default_config=_DEFAULTS)
def make_user_scorer(
    nlp: Language, name: str, model: Model[Ragged, Floats1d], max_posts: int
) -> "UserScorer":
    return UserScorer(model, max_posts=max_posts)


class UserScorer(Stored):
    """Carries the user model in a pipeline, for `score_users`. It leaves Docs as they are."""

    def __init__(self, model: Model[Ragged, Floats1d], *, max_posts: int = 400) -> None:
        if max_posts < 1:
            raise Phq9Error(f"phq9_users cannot read {max_posts} posts. Raise max_posts.")
        self.model = model
        self.max_posts = max_posts
        self.is_trained = False

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def predict(self, users: Sequence[NDArray[numpy.float32]]) -> list[float]:
        """A score from 0 to 1 for each user, from an array (posts, 9) in time order."""
        self.require_trained()
        if not users:
            return []
        logits = self.model.ops.to_numpy(self.model.predict(self.make_batch(users)))
        return (0.5 + 0.5 * numpy.tanh(logits.astype("float64") / 2)).tolist()

    def make_batch(self, users: Sequence[NDArray[numpy.float32]]) -> Ragged:
        used = [scores[: self.max_posts] for scores in users]
        ops: Any = self.model.ops
        return Ragged(ops.asarray2f(numpy.vstack(used)), ops.asarray1i([len(s) for s in used]))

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
