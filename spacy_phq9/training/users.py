"""Train a user model by any of the methods, and put it in a pipeline."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.util import load_config, load_config_from_str
from thinc.api import Config

from ..errors import Phq9Error
from ..pipeline.user_scorer import UserScorer
from ..resources import CONFIGS
from .features import get_own_pipeline, prepare_pipeline
from .labelled_users import LabelledUsers, Posts
from .user_fitting import Epoch, Timeline, fit_scorer, make_scorer

#: The paper's six, from the most constrained to the least, and then two variants of ours.
METHODS = (
    *("pattern_threshold", "pattern_cnn", "scores", "vectors", "plus", "unconstrained"),
    *("scores_monotone", "vectors_monotone"),
)


def load_user_config(
    method: str | Path | None = None, overrides: Mapping[str, Any] | None = None
) -> Config:
    """The settings of one of `METHODS` or of a file, over the defaults.

    `overrides` has dotted keys, as in `{"training.max_epochs": 3}`.
    """
    config = load_config(CONFIGS / "users.cfg")
    path = CONFIGS / "users" / f"{method}.cfg" if method in METHODS else method
    if path is not None and not Path(path).is_file():
        raise Phq9Error(f"Unknown method {str(path)!r}. Use {', '.join(METHODS)} or a .cfg file.")
    try:
        merged = config.merge(_read_method(Path(path))) if path else config
        merged = Config().from_str(merged.to_str(), overrides=dict(overrides or {}))
        make_scorer(merged)
    except Phq9Error:
        raise
    except Exception as error:
        problem = " ".join(str(error).split())
        raise Phq9Error(f"The user model's settings are not valid: {problem}") from None
    _check_settings(merged, config)
    return merged


def make_timelines(
    nlp: Language,
    posts: Posts,
    labels: Mapping[Any, bool] | None = None,
    *,
    config: Config | str | Path | None = None,
    cache: str | Path | None = None,
    workers: int = 1,
) -> list[Timeline]:
    """The features that the method needs, for each user with a label and some text.

    `labels` says whether each user is a case. By default, the `label` of their posts does.
    """
    scorer = make_scorer(_get_config(config))
    users = LabelledUsers(posts, labels, max_posts=scorer.max_posts)
    rows = users.get_features(nlp, [scorer.features], cache=cache, workers=workers)
    pairs = zip(users.split(rows[scorer.features]), users.is_case, strict=True)
    return [Timeline(features, is_case, scorer.features) for features, is_case in pairs]


def train_user_model(
    nlp: Language,
    train: Posts | Sequence[Timeline],
    dev: Posts | Sequence[Timeline] | None = None,
    *,
    config: Config | str | Path | None = None,
    cache: str | Path | None = None,
    workers: int = 1,
) -> list[Epoch]:
    """Train a `phq9_users` component and put it in `nlp`, in place of any that is there.

    The encoder and the heads stay as they are. The pattern methods disable the gate and the heads,
    and "plus" and "unconstrained" disable the gate.

    train: A Source or records with labels, or the timelines that this pipeline made of them.
    dev: The same, for early stopping. By default, a share of `train`.
    config: One of `METHODS`, a file or what `load_user_config` gave. By default, "scores_monotone".
    cache: A folder that keeps the posts' features for later runs.
    workers: The processes that compute the features.
    """
    config = _get_config(config)

    def get_timelines(users: Any) -> Sequence[Timeline]:
        if isinstance(users, Sequence) and all(isinstance(user, Timeline) for user in users):
            return users
        return make_timelines(nlp, users, config=config, cache=cache, workers=workers)

    scorer, epochs = fit_scorer(
        config, get_timelines(train), None if dev is None else get_timelines(dev)
    )
    own = get_own_pipeline(nlp)
    prepare_pipeline(own, scorer.features)
    if own.has_pipe("phq9_users"):
        own.remove_pipe("phq9_users")
    added = own.add_pipe("phq9_users", config=config["component"])
    assert isinstance(added, UserScorer)
    added.set_state(scorer.get_state())
    return epochs


def _read_method(path: Path) -> Config:
    text = path.read_text(encoding="utf-8-sig")
    # A config must name a section's parent, even if it changes nothing there.
    return load_config_from_str(text if "[component]" in text else f"[component]\n{text}")


def _check_settings(config: Config, defaults: Config) -> None:
    training = config["training"]
    unknown = config.keys() - defaults.keys()
    unknown |= {
        key for s in ("training", "simulation") for key in config[s] if key not in defaults[s]
    }
    if unknown:
        raise Phq9Error(f"There is no setting {min(unknown)!r}. See configs/users.cfg.")
    least = {"batch_size": 1, "max_epochs": 1, "min_epoch_steps": 1, "patience": 0, "seed": 0}
    for name, bound in least.items():
        if not isinstance(value := training[name], int) or value < bound:
            raise Phq9Error(f"training.{name} is {value!r}. Use a whole number from {bound}.")
    if not isinstance(share := training["dev_share"], float) or not 0 < share < 1:
        raise Phq9Error(f"training.dev_share is {share!r}. Use a number between 0 and 1.")
    weights = numpy.array(training["class_weights"] or [1, 1])
    if weights.shape != (2,) or weights.dtype.kind not in "if" or weights.min() <= 0:
        raise Phq9Error("training.class_weights needs two numbers over 0, or null.")


def _get_config(config: Config | str | Path | None) -> Config:
    return config if isinstance(config, Config) else load_user_config(config)
