"""The ruler and the filters together, on model-written text."""

import cProfile
import pstats

import pytest
import srsly

import spacy_phq9
from spacy_phq9.errors import Phq9Error

# For each kind of case: the text, then the symptoms that it shows.
WRITER = {
    "cue inside the symptom": [
        ("I have no motivation and I hate myself.", "anhedonia self_esteem"),
        ("I don't want to be alive and can't focus.", "self_harm concentration"),
        ("No energy, no appetite, no hope.", "fatigue eating mood"),
        ("I no longer enjoy anything.", "anhedonia"),
        ("I no longer want to live.", "self_harm"),
    ],
    "false cue": [
        ("I can't help feeling worthless.", "self_esteem"),
        ("I've never felt this exhausted.", "fatigue"),
        ("No wonder I am depressed.", "mood"),
        ("Not gonna lie, I want to die.", "self_harm"),
        ("Give me one reason not to kill myself.", "self_harm"),
        ("I can't say I'm not suicidal.", "self_harm"),
        ("It's hard to not feel useless.", "self_esteem"),
    ],
    "negated": [
        ("I don't have any trouble concentrating.", ""),
        ("I rarely feel tired.", ""),
        ("I no longer hate myself.", ""),
        ("Poor appetite: no", ""),
        ("I have never had insomnia or depression.", ""),
    ],
    "scope": [
        ("I don't feel hopeless, although I can't sleep.", "sleep"),
        ("never mind\nso tired all the time", "fatigue"),
        ("I didn't go to class because I feel worthless.", "self_esteem"),
    ],
    "spelling": [
        ("i DONT want to be alive", "self_harm"),
        ("I can&rsquo;t _sit_   still", "psychomotor"),
    ],
    "no subject": [("Barely eating. Keep zoning out.", "eating concentration")],
    "conditional": [
        ("If I couldn't sleep I would read.", ""),
        ("I'd feel worthless without my work.", ""),
        ("These tablets can cause insomnia and weight gain.", ""),
    ],
    "false conditional": [
        ("Even if I sleep in, I am exhausted.", "fatigue"),
        ("It feels as if I am a burden.", "self_esteem"),
        ("If anyone has tips for my insomnia, tell me.", "sleep"),
    ],
    "other person": [
        ("My roommate has no appetite.", ""),
        ("He says he wants to die.", ""),
        ("You might feel restless at first.", ""),
    ],
    "own, other person near": [
        ("My dad doesn't know I cut myself.", "self_harm"),
        ("After she moved away I lost my appetite.", "eating"),
        ("I'm a guy who can't concentrate.", "concentration"),
    ],
    "positive": [
        ("So excited for the trip that I can't sleep!", ""),
        ("I'm exhausted, but it was so worth it.", ""),
    ],
    "other sense": [
        ("I am tired of waiting for the bus.", ""),
        ("The car park was empty.", ""),
        ("I accidentally cut myself.", ""),
        ("My laptop won't sleep.", ""),
        ("I'm tired of being ignored.", ""),
        ("I'm tired of being so tired.", "fatigue"),
    ],
    "over": [
        ("I had insomnia as a teenager.", ""),
        ("I used to hate myself.", ""),
        ("I used to sleep well, now I can't sleep.", "sleep"),
    ],
}
PATIENT = {
    "own": [
        ("She endorses SI.", "self_harm"),
        ("He remains sad and cannot sit still.", "mood psychomotor"),
        ("No change in her insomnia.", "sleep"),
        ("Without a drink he is unable to fall asleep.", "sleep"),
    ],
    "negated": [
        ("She denies sadness, guilt or loss of interest.", ""),
        ("Negative for depression, anxiety, sleep disturbance, or suicidal thoughts.", ""),
        ("No fatigue, appetite change or weight loss.", ""),
        ("No change in appetite.", ""),
        ("Feeling down: not at all", ""),
        ("Fatigue and insomnia were not reported.", ""),
    ],
    "conditional": [
        ("Steroids may lead to insomnia and agitation.", ""),
        ("Call the office for any fatigue or poor appetite.", ""),
    ],
    "other person": [
        ("Family history of depression.", ""),
        ("His wife reports her own insomnia.", ""),
    ],
    "other sense": [("The ankle reflexes are depressed.", ""), ("Tender left SI joint.", "")],
}


@pytest.fixture
def pipelines(rules, patient_rules):
    return {"writer": rules, "patient": patient_rules}


def shown(doc):
    return {symptom for symptom, score in doc._.symptoms.items() if score >= 0.5}


@pytest.mark.parametrize(
    ("subject", "text", "symptoms"),
    [
        pytest.param(subject, *case, id=f"{kind}: {case[0]}")
        for subject, kinds in (("writer", WRITER), ("patient", PATIENT))
        for kind, cases in kinds.items()
        for case in cases
    ],
)
def test_kinds_of_case(pipelines, subject, text, symptoms):
    assert shown(pipelines[subject](text)) == set(symptoms.split())


def test_shared_cases(pipelines, shared):
    cases = list(srsly.read_jsonl(shared / "cases" / "context.jsonl"))
    found = {c["text"]: shown(pipelines[c.get("subject", "writer")](c["text"])) for c in cases}
    assert found == {c["text"]: set(c["shown"]) for c in cases}


@pytest.mark.parametrize(
    ("subject", "reason", "text"),
    [
        ("writer", "negated", "I don't want to die."),
        ("writer", "negated", "I have never considered suicide."),
        ("writer", "negated", "I would never hurt myself."),
        ("writer", "negated", "I'm not going to end it all."),
        ("writer", "conditional", "If I fail I'll end it."),
        ("writer", "conditional", "If they evict me I might as well kill myself."),
        ("writer", "conditional", "I would kill myself if she left."),
        ("writer", "past", "I used to self-harm."),
        ("writer", "past", "I attempted suicide in 2011."),
        ("writer", "past", "I overdosed at 19."),
        ("writer", "past", "I no longer want to die."),
        ("writer", "past", "I wanted to die when I was a kid."),
        ("patient", "negated", "Denies SI."),
        ("patient", "negated", "No SI today"),
        ("patient", "negated", "Denies SI/HI."),
        ("patient", "negated", "Denies suicidal or homicidal ideation."),
        ("patient", "negated", "No ideation, plan or intent."),
        ("patient", "negated", "Suicide screen: negative."),
        ("patient", "negated", "She denies any thoughts of harming herself."),
        ("patient", "conditional", "Should suicidal thoughts arise, he will phone."),
        ("patient", "conditional", "She says she will kill herself if discharged."),
        ("patient", "past", "SI has resolved."),
        ("patient", "past", "A suicide attempt in 1998, and none since."),
    ],
)
def test_self_harm_that_does_not_count_is_kept_with_its_reason(pipelines, subject, reason, text):
    doc = pipelines[subject](text)
    assert not doc.spans["symptoms"]
    excluded = doc.spans["symptoms_excluded"]
    assert {(span.label_, span._.phq9_reason) for span in excluded} == {("self_harm", reason)}
    assert all(span._.phq9_cue for span in excluded)


@pytest.mark.parametrize(
    "unit", ["I can't sleep. ", "no insomnia,if,she,", '"depressed" ', "Family history: fatigue\n"]
)
def test_work_is_linear_in_the_number_of_matches(rules, unit):
    def count_calls(repeats):
        with cProfile.Profile() as profile:
            doc = rules(unit * repeats)
        assert len(doc.spans["symptoms"]) + len(doc.spans["symptoms_excluded"]) == repeats
        return pstats.Stats(profile).total_calls

    rules(unit)
    assert count_calls(600) < 2.3 * count_calls(300)


def test_added_cues_act_and_are_saved():
    nlp = spacy_phq9.load("rules")
    cue = {"direction": "forward", "phrases": ["disavows [any]"], "extent": "list"}
    text = "Disavows any insomnia."
    assert shown(nlp(text)) == {"sleep"}
    nlp.get_pipe("phq9_negation").add_cues([cue])
    copy = spacy_phq9.load("rules").from_bytes(nlp.to_bytes())
    doc = copy(text)
    assert [span._.phq9_cue for span in doc.spans["symptoms_excluded"]] == ["Disavows any"]


@pytest.mark.parametrize(
    ("cue", "message"),
    [
        ({"phrases": ["no"]}, "'phrases' and 'direction'"),
        ({"phrases": "no", "direction": "forward"}, "not a list"),
        ({"phrases": ["no"], "direction": "left"}, "Unknown direction"),
        ({"phrases": ["no"], "direction": "forward", "scope": 99}, "0 to 60"),
        ({"phrases": ["no @nothing"], "direction": "forward"}, "Unknown word list"),
        ({"phrases": ["no * of"], "direction": "forward"}, "cannot hold"),
    ],
)
def test_a_faulty_cue_is_named(rules, cue, message):
    with pytest.raises(Phq9Error, match=message):
        rules.get_pipe("phq9_negation").add_cues([cue])
