import pytest

from spacy_phq9 import Phq9Error
from spacy_phq9.training.weak.pronouns import swap_pronouns

CASES = """
I hate myself. | She hates herself.
im so tired and dont care | she's so tired and doesn't care
I’m drained and I don’t eat. | She’s drained and she doesn’t eat.
Ive been low, and I've no appetite. | She's been low, and she has no appetite.
I'd rather sleep, but I'll go. | She'd rather sleep, but she'll go.
ill never get better | she'll never get better
I am ill and I was ill. | She is ill and she was ill.
I have no energy and haven't slept. | She has no energy and hasn't slept.
I just really cry a lot. | She just really cries a lot.
Most nights I toss and turn. | Most nights she tosses and turns.
I no longer enjoy my hobbies. | She no longer enjoys her hobbies.
I want to lie down and cry. | She wants to lie down and cry.
I can't sit down and read. | She can't sit down and read.
I can't sleep and feel awful. | She can't sleep and feels awful.
I hate school and work. | She hates school and work.
I cried. I go nowhere. | She cried. She goes nowhere.
Why do I feel like this? Am I broken? | Why does she feel like this? Is she broken?
Whatever I do I fail. | Whatever she does she fails.
My wife and I argue. | Her wife and she argue.
I love my wife and I hate me. | She loves her wife and she hates her.
The fault is mine. | The fault is hers.
I HATE MYSELF | SHE HATES HERSELF
I have bipolar I disorder. | She has bipolar I disorder.
Feeling ill, i.e. no appetite. | Feeling ill, i.e. no appetite.
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_swap(case):
    text, expected = case.split(" | ")
    assert swap_pronouns(text, "she") == expected


def test_he():
    text = "My friends avoid me, so I blame myself for this mess of mine."
    expected = "His friends avoid him, so he blames himself for this mess of his."
    assert swap_pronouns(text, "he") == expected


def test_unknown_pronoun():
    with pytest.raises(Phq9Error, match="'he' or 'she'"):
        swap_pronouns("I sleep.", "they")
