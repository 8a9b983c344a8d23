"""An experiment's data sets, cut to the same size for every method."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy
import srsly
from experiment import Experiment
from numpy.typing import NDArray
from spacy.language import Language

from spacy_phq9.corpus.source import Source
from spacy_phq9.errors import Phq9Error
from spacy_phq9.training.labelled_users import LabelledUsers
from spacy_phq9.training.reddit import GROUPS
from spacy_phq9.training.timelines import simulate_posts
from spacy_phq9.training.users import load_user_config
from spacy_phq9.users.columns import Columns
from spacy_phq9.users.posts import Post, iter_posts


@dataclass(eq=False)
class User:
    is_case: bool
    #: All of the user's posts with text. The other fields cover only those that are read.
    post_count: int
    times: NDArray[Any]
    #: By kind: those of `find_features`, and "words" for tf-idf.
    features: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class CutPosts:
    """Posts, less whatever follows their first `max_words` words."""

    posts: Source | list[dict[str, str]]
    max_words: int | None

    def __iter__(self) -> Iterator[Post]:
        start = re.compile(rf"(\s*\S+){{0,{self.max_words or ''}}}")
        is_source = isinstance(self.posts, Source)
        for post in (
            self.posts.read(by_user=True) if is_source else iter_posts(self.posts, by_user=True)
        ):
            yield replace(post, text=start.match(post.text)[0]) if self.max_words else post


class UserSet:
    """With no test users of its own, a set's `train` and `test` are the same, whole list."""

    def __init__(self, name: str, experiment: Experiment) -> None:
        self.name = name
        self._parts: list[tuple[LabelledUsers, list[User]]] = []
        roles: dict[str, list[User]] = {}
        for role, posts in _open_parts(name, experiment).items():
            cut = CutPosts(posts, experiment.max_words)
            part = LabelledUsers(cut, max_posts=experiment.max_posts)
            roles[role] = list(map(User, part.is_case, part.post_counts, part.split(part.times)))
            self._parts.append((part, roles[role]))
            if min(sum(part.is_case), len(part.names) - sum(part.is_case)) < 2:
                raise Phq9Error(f"{name}: {role!r} needs two cases and two controls, or more.")
        names = [user for part, _ in self._parts for user in part.names]
        if len(set(names)) < len(names):
            raise Phq9Error(f"{name}: A user is in two of its parts. Keep each in one.")
        self.train = roles.get("users") or roles["train"]
        self.dev = roles.get("dev")
        self.test = roles.get("users") or roles["test"]
        digest = hashlib.sha256()
        for part, _ in self._parts:
            digest.update(srsly.msgpack_dumps([part.is_case, part.post_counts, part.times]))
            for row, text in part.read():
                digest.update(f"{row} {text}".encode())
        #: Changes if anything that a method could see does.
        self.fingerprint = digest.hexdigest()

    def read(self) -> Iterator[tuple[User, str]]:
        for part, users in self._parts:
            owners = numpy.repeat(numpy.arange(len(users)), numpy.diff(part.starts))
            yield from ((users[owners[row]], text) for row, text in part.read())

    def add_features(
        self, nlp: Language, kinds: Collection[str], cache: Path, workers: int
    ) -> None:
        for part, users in self._parts:
            for kind, rows in part.get_features(nlp, kinds, cache=cache, workers=workers).items():
                for user, features in zip(users, part.split(rows), strict=True):
                    user.features[kind] = features


def _open_parts(name: str, experiment: Experiment) -> dict[str, Any]:
    parts, folder = experiment.sets[name], experiment.folder
    if set(parts) not in ({"simulate"}, {"users"}, {"train", "test"}, {"train", "dev", "test"}):
        raise Phq9Error(f"{name}: Give it `users`, or `train` and `test` with or without `dev`.")
    try:
        if "simulate" in parts:
            return _simulate(folder, **parts["simulate"])
        return {role: _open_source(folder, part) for role, part in parts.items()}
    except (TypeError, KeyError) as error:
        raise Phq9Error(f"{name}: {error}. Compare it with configs/paper.yml.") from None


def _open_source(folder: Path, part: Any) -> Source:
    settings = dict(part) if isinstance(part, dict) else {"paths": part}
    for key in settings.keys() & {"paths", "labels"}:
        paths = [settings[key]] if isinstance(settings[key], str) else settings[key]
        settings[key] = [folder / Path(path).expanduser() for path in paths]
    return Source(columns=Columns(**settings.pop("columns", {})), **settings)


def _simulate(folder: Path, pools: str, posts: int, users: int) -> dict[str, Any]:
    paths = {group: folder / pools / f"{group}-train.jsonl" for group in GROUPS}
    if not all(path.is_file() for path in paths.values()):
        raise Phq9Error(f"{folder / pools} has no pools. Run the repository's `corpus` step.")
    texts = {
        group: [row["text"] for row in islice(srsly.read_jsonl(path), posts)]
        for group, path in paths.items()
    }
    config = load_user_config(overrides={"simulation.users": users})
    return dict(zip(("train", "test"), simulate_posts(texts, config=config), strict=True))
