"""The sentences are model-written."""

import pytest
import srsly

from spacy_phq9.cohorts.signs import is_on_topic, reports_diagnosis
from spacy_phq9.resources import PATTERNS
from spacy_phq9.users.posts import Post

OWN = """
I was diagnosed with depression.
i’ve been diagnosed with MDD
I'M DIAGNOSED WITH DEPRESSION
Ten years ago I was diagnosed with depression, and I'm so happy that it is behind me.
I was diagnosed with anxiety, ADHD and clinical depression at 19.
I was diagnosed last spring with depression.
Diagnosed with depression in 2011, still here.
My sister was there when I was diagnosed with depression.
I can't sleep, and I was diagnosed with depression on Monday.
I was diagnosed with depression but not with anxiety.
The psychiatrist finally diagnosed me as clinically depressed.
I've been diagnosed with post-partum depression.
If it matters, I was diagnosed with depression.
I was not surprised when I was diagnosed with depression.
""".strip().split("\n")

NOT_OWN = """
I was never diagnosed with depression.
I haven't been diagnosed with depression.
I wasn't officially diagnosed with depression.
I don't think I was diagnosed with depression.
Nobody has diagnosed me with depression.
No doctor ever diagnosed me with depression.
My doctor has not diagnosed me with depression.
I was diagnosed with anxiety, not depression.
I was diagnosed with diabetes and my mother has depression.
I was diagnosed with asthma. Depression is something else.
If I was diagnosed with depression, would my employer know?
What if I get diagnosed with depression?
I might be diagnosed with depression.
A doctor would have diagnosed me with depression.
I'm afraid that I'll be diagnosed with depression.
My sister was diagnosed with depression.
I have a friend who was diagnosed with depression.
I heard he collapsed and was diagnosed with depression.
Have you been diagnosed with depression?
Diagnosed with depression? Join our study.
Diagnosed with depression in May, my brother quit his job.
She told me, "I was diagnosed with depression."
> I was diagnosed with depression
&gt; I was diagnosed with depression
I self-diagnosed with depression.
I was misdiagnosed with depression.
I diagnosed myself with depression.
I was diagnosed with manic-depressive illness.
I feel depressed.
""".strip().split("\n")


@pytest.mark.parametrize("text", OWN + NOT_OWN)
def test_only_the_writers_own_diagnosis_counts(text):
    assert reports_diagnosis(text) == (text in OWN)


def test_each_patterns_example():
    patterns = list(srsly.read_jsonl(PATTERNS / "cohorts" / "diagnosis.jsonl"))
    counted = [pattern["id"] for pattern in patterns if reports_diagnosis(pattern["example"])]
    assert counted == [pattern["id"] for pattern in patterns if pattern["label"] == "mood"]


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        (Post("Day three on Zoloft."), True),
        (Post("My mental\nhealth is better."), True),
        (Post("Good morning.", subreddit="/r/SuicideWatch"), True),
        (Post("I can't sleep and I feel sad.", subreddit="cooking"), False),
        (Post("The Procd daemon crashed."), False),
    ],
)
def test_the_topic(post, expected):
    assert is_on_topic(post) == expected
