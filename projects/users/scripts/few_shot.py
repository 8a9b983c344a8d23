"""Section 4.9 of the paper: a language model that is prompted with a few users of another set."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy
import torch
from experiment import FEW_SHOT, Prompt, Scores, load_experiment, run, store_scores
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer
from user_sets import User, UserSet

from spacy_phq9.errors import Phq9Error

_QUESTION = "Read each person's posts. Is the person depressed? Answer yes or no."
_ANSWERS = ("no", "yes")


class Prompter:
    """Any sequence-to-sequence or causal model that Transformers loads."""

    def __init__(self, settings: Prompt, device: str) -> None:
        self.settings = settings
        self.tokenizer = AutoTokenizer.from_pretrained(settings.model)
        self.is_seq2seq = AutoConfig.from_pretrained(settings.model).is_encoder_decoder
        kind = AutoModelForSeq2SeqLM if self.is_seq2seq else AutoModelForCausalLM
        dtype = torch.float32 if device == "cpu" else "auto"
        self.model = kind.from_pretrained(settings.model, dtype=dtype).to(device).eval()
        space = "" if self.is_seq2seq else " "
        self.answers = [self._encode(space + answer)[-1] for answer in _ANSWERS]

    def make_prompt(self, examples: list[tuple[str, bool]], text: str) -> str:
        shown = [
            f"{self._show(own, self.settings.example_tokens)} {_ANSWERS[is_case]}"
            for own, is_case in examples
        ]
        return "\n\n".join([_QUESTION, *shown, self._show(text, self.settings.user_tokens)])

    def ask(self, prompt: str) -> float:
        """The probability of "yes", if the next word is "yes" or "no"."""
        ids = self.tokenizer(prompt, return_tensors="pt").input_ids.to(self.model.device)
        limit = getattr(self.model.config, "max_position_embeddings", ids.shape[1])
        if ids.shape[1] > limit:
            raise Phq9Error(f"A prompt is over the model's {limit} tokens. Lower example_tokens.")
        inputs = {"input_ids": ids}
        if self.is_seq2seq:
            start = self.model.generation_config.decoder_start_token_id
            inputs["decoder_input_ids"] = ids.new_tensor([[start]])
        with torch.inference_mode():
            logits = self.model(**inputs, use_cache=False).logits[0, -1, self.answers]
        return float(logits.float().softmax(0)[1])

    def _show(self, text: str, tokens: int) -> str:
        ids = self._encode(" ".join(text.split()[:tokens]))[:tokens]
        return f"Posts: {self.tokenizer.decode(ids, skip_special_tokens=True)}\nDepressed:"

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)


def main(settings: Path, device: str = "cpu") -> None:
    experiment = load_experiment(settings)
    if (prompt := experiment.prompt) is None:
        return
    if (experiment.folder / prompt.model).is_dir():
        prompt = Prompt(**vars(prompt) | {"model": str(experiment.folder / prompt.model)})
    get_prompter = cache(partial(Prompter, prompt, device))
    sets = [UserSet(name, experiment) for name in experiment.sets]
    tests = {users.name: draw_texts(users, users.test, prompt.users) for users in sets}

    def score(train: UserSet) -> Scores:
        prompter, scores = get_prompter(), {}
        drawn = draw_texts(train, train.train, prompt.shots)
        examples = [(text, user.is_case) for user, text in drawn.items()]
        for test in sets:
            if test is not train:
                texts = tests[test.name].items()
                asked = {u: prompter.ask(prompter.make_prompt(examples, text)) for u, text in texts}
                scores[test.name] = numpy.array([[[asked.get(u, numpy.nan) for u in test.test]]])
        return scores

    inputs = prompt, _QUESTION, [(users.name, users.fingerprint) for users in sets]
    for train in sets:
        store_scores(FEW_SHOT, train.name, inputs, partial(score, train))


def draw_texts(source: UserSet, users: list[User], count: int) -> dict[User, str]:
    """`count` cases and as many controls at random, in random order, and so are their posts."""
    rng: Any = numpy.random.default_rng(0)
    groups = [[user for user in users if user.is_case == is_case] for is_case in (False, True)]
    count = min(count, *map(len, groups))
    drawn = [user for group in groups for user in rng.permutation(group)[:count]]
    texts: dict[User, list[str]] = {user: [] for user in rng.permutation(drawn)}
    for user, text in source.read():
        if user in texts:
            texts[user].append(text)
    return {
        user: " ".join(own[i] for i in rng.permutation(len(own))) for user, own in texts.items()
    }


if __name__ == "__main__":
    run(main)
