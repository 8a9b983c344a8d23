"""Fine-tune the heads on a user's own labels."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

from spacy.language import Language
from thinc.api import Adam, fix_random_seed, warmup_linear

from ..corpus.labels import LabelledText
from ..errors import Phq9Error
from ..pipeline.sentencizer import Sentencizer
from .docs import find_heads, remove_gate
from .examples import create_batcher, make_examples


def fine_tune(
    nlp: Language,
    texts: Sequence[LabelledText],
    *,
    epochs: int = 3,
    learn_rate: float = 0.0005,
    batch_size: int = 16,
    seed: int = 0,
    on_epoch: Callable[[int, float], None] | None = None,
) -> None:
    """Go on training the heads of `nlp`, on sentences or whole posts.

    This removes the gate, which would skip what the heads newly learn to find. `on_epoch` gets
    each epoch's number and mean loss.
    """
    heads = find_heads(nlp)
    examples = [eg for eg in make_examples(nlp, texts) if eg.reference.cats]
    if not examples:
        raise Phq9Error("No text has a label. Give at least one symptom a 1 or a 0.")
    remove_gate(nlp)
    sentencizer = next(pipe for _, pipe in nlp.pipeline if isinstance(pipe, Sentencizer))
    for example in examples:
        sentencizer(example.predicted)
    fix_random_seed(seed)
    batches = math.ceil(len(examples) / batch_size)
    steps = epochs * batches
    rates: Any = warmup_linear(learn_rate, steps // 20, steps + 1)
    optimizer = Adam(rates, use_averages=False)
    for epoch in range(1, epochs + 1):
        losses: dict[str, float] = {}
        for batch in create_batcher(batch_size)(random.sample(examples, len(examples))):
            heads.update(batch, sgd=optimizer, losses=losses)
            optimizer.step_schedules()
        if on_epoch:
            on_epoch(epoch, losses[heads.name] / batches)
    heads.model.get_ref("encoder").attrs["backend"].cache = None
