"""Fine-tune the heads on a user's own labels."""

import random
from collections.abc import Callable, Sequence
from typing import Any

from spacy.language import Language
from spacy.util import minibatch
from thinc.api import Adam, fix_random_seed, warmup_linear

from ..corpus.labels import LabelledText
from ..errors import Phq9Error
from ..pipeline.gate import Gate
from ..pipeline.sentencizer import Sentencizer
from .docs import find_heads
from .examples import make_examples

_BATCH_SIZE = 16
# The most words in one update, which bounds its memory.
_BATCH_WORDS = 4_000


def fine_tune(
    nlp: Language,
    texts: Sequence[LabelledText],
    *,
    epochs: int = 3,
    learn_rate: float = 0.0005,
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
    for name, component in nlp.components:
        if isinstance(component, Gate):
            nlp.remove_pipe(name)
        elif isinstance(component, Sentencizer):
            for example in examples:
                component(example.predicted)
    fix_random_seed(seed)
    words = sum(map(len, examples)) / len(examples)
    size = max(1, min(_BATCH_SIZE, int(_BATCH_WORDS / max(words, 1))))
    batches = -(-len(examples) // size)
    steps = epochs * batches
    rates: Any = warmup_linear(learn_rate, steps // 20, steps + 1)
    optimizer = Adam(rates, use_averages=False)
    for epoch in range(1, epochs + 1):
        losses: dict[str, float] = {}
        for batch in minibatch(random.sample(examples, len(examples)), size):
            heads.update(batch, sgd=optimizer, losses=losses)
            optimizer.step_schedules()
        if on_epoch:
            on_epoch(epoch, losses[heads.name] / batches)
