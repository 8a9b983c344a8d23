import json
import re

import pytest

from spacy_phq9 import Phq9Error
from spacy_phq9.koti.keywords import KeywordMatcher
from spacy_phq9.koti.task import list_tasks, load_task

OWN = {"template": "asthma: [MASK]", "classes": ["yes", "no"], "keywords": ["asthma*"]}


def test_the_five_tasks_and_their_classes():
    assert {name: list(load_task(name).classes) for name in list_tasks()} == {
        "depression": ["yes", "unmentioned"],
        "dysmenorrhea": ["yes", "no", "unknown"],
        "osteoarthritis": ["yes", "unmentioned"],
        "pvd": ["yes", "unmentioned"],
        "smoking": ["current", "past", "no", "unknown"],
    }


def test_the_slips_of_the_papers_table_are_mended():
    assert "mood" in load_task("depression").paper_keywords
    assert "joint" in load_task("osteoarthritis").paper_keywords
    smoking = load_task("smoking")
    assert "tobacco" in smoking.paper_keywords
    assert "past" in smoking.classes["past"] and "no" in smoking.classes["no"]


@pytest.mark.parametrize("name", list_tasks())
def test_a_task_comes_back_from_plain_values(name):
    for task in (load_task(name), load_task(name).as_in_paper()):
        loaded = load_task(json.loads(json.dumps(task.to_dict())))
        assert loaded == task and loaded.precedence == task.precedence


def test_a_file_names_its_task(tmp_path):
    path = tmp_path / "asthma.toml"
    text = 'template = "[MASK]"\nkeywords = "asthma"\n[classes]\nyes = "yes"\nno = ["no", "never"]'
    path.write_text(text, encoding="utf-8-sig")
    task = load_task(path)
    assert (task.name, task.keywords) == ("asthma", ("asthma",))
    assert task.classes == {"yes": ("yes",), "no": ("no", "never")}


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        # The classes for: affirmed, past, denied, a relative's.
        ("no yes", "yes yes no no"),
        ("unmentioned Yes", "Yes Yes unmentioned unmentioned"),
        ("unknown yes no", "yes yes no unknown"),
        ("no_asthma asthma", "asthma asthma no_asthma no_asthma"),
        ("current former never not_mentioned", "current former never not_mentioned"),
        ("yes no not_documented", "yes yes no not_documented"),
        ("current previous never unspecified", "current previous never unspecified"),
        ("mild severe", "severe severe severe severe"),
    ],
)
def test_the_rule_follows_the_names_of_the_classes(classes, expected):
    task = load_task(OWN | {"classes": classes.split()})
    contexts = ("affirmed", "past", "denied", "relative")
    assert [task.decide([context]) for context in contexts] == expected.split()
    assert task.decide([]) == task.default == task.precedence[-1]


def test_the_first_context_of_the_table_overrules_the_others():
    task = load_task(OWN | {"contexts": {"denied": "no", "affirmed": "yes"}})
    assert task.decide(["affirmed", "denied"]) == "no"
    assert load_task(OWN).decide(["affirmed", "denied"]) == "yes"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"template": "asthma:"}, "[MASK] exactly once"),
        ({"template": "[MASK] [MASK]"}, "[MASK] exactly once"),
        ({"template": 1}, "'template' is not text"),
        ({"keyword": ["a"]}, "Unknown field 'keyword'"),
        ({"keywords": []}, "'keywords' is empty"),
        ({"keywords": [1]}, "'keywords' is not a list"),
        ({"keywords": ["*itis"]}, "'*itis' is not valid"),
        ({"related": ["wh*ze"]}, "'wh*ze' is not valid"),
        ({"classes": [["yes", "true"], ["no", "false"]]}, "'classes' is not a list of words"),
        ({"keywords": ["gout~"]}, "'gout~' is not valid"),
        ({"keywords": ["a|"]}, "'a|' is not valid"),
        ({"case_sensitive": ["RAD"]}, "'RAD' is case-sensitive, but no keyword"),
        ({"classes": ["yes"]}, "two classes or more"),
        ({"classes": {"yes": [], "no": "no"}}, "'yes' has no label word"),
        ({"classes": {"a": "yes", "b": "yes"}}, "'yes' serves both 'a' and 'b'"),
        ({"classes": {"a": "yes", "keywords": "no"}}, "'keywords' stands under [classes]"),
        ({"default": "maybe"}, "unknown class 'maybe'"),
        ({"contexts": ["denied"]}, "'contexts' is not a table"),
        ({"contexts": {"negated": "no"}}, "Unknown context 'negated'"),
        ({"contexts": {"denied": "never"}}, "unknown class 'never'"),
        ({"cues": "asthma"}, "'cues' is neither"),
        ({"format": 2}, "newer en_phq9"),
    ],
)
def test_each_mistake_is_named(change, message):
    with pytest.raises(Phq9Error, match=re.escape(message)):
        load_task(OWN | change)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Not found.*smoking"),
        ("template: x", "Not valid TOML"),
        ("", "'template' is missing"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    if content is not None:
        (tmp_path / "own.toml").write_text(content)
    with pytest.raises(Phq9Error, match=f"own.toml.*{message}"):
        load_task(tmp_path / "own.toml")


@pytest.mark.parametrize(
    ("keyword", "text", "found"),
    [
        ("OA", "Sore throat, oat milk, knee oa.", ["oa"]),
        ("vascular", "Cardiovascular and VASCULAR", ["VASCULAR"]),
        ("smok*", "non-smoker, unsmoked, Smokes", ["smoker", "Smokes"]),
        ("period pain", "period\r\n  pain, period-pain", ["period\r\n  pain", "period-pain"]),
        ("period pain", "last period\n\nPain: 0", []),
        ("non smok*", "nonsmoker", ["nonsmoker"]),
        ("depression", "depres-\nsion", ["depres-\nsion"]),
        ("pack|packs per|/ day", "packs/day, packed per day", ["packs/day"]),
        ("# ppd", "PPD placed; 1/2 ppd; two PPD; 3ppd", ["1/2 ppd", "two PPD", "3ppd"]),
        ("tobacco~", "tobaco, TOBBACO, tobacca", ["tobaco", "TOBBACO", "tobacca"]),
        ("tobacco~", "Tobago, tobasco, tobacconist, tabacco", []),
        ("smoking~", "smokng, smokeing, smoknig, smocking", ["smokng", "smokeing", "smoknig"]),
        ("depression~", "depres-\nsions, depressing, depressor", ["depres-\nsions"]),
        ("type 2", "type 2, type 21", ["type 2"]),
        ("PAD", "İİ heel pad, PAD", ["PAD"]),
    ],
)
def test_keywords_match_words_and_stated_prefixes(keyword, text, found):
    matches = KeywordMatcher([keyword], case_sensitive=["PAD"])(text)
    assert [text[start:end] for start, end, _ in matches] == found


def test_label_words_tell_which_class_is_absence_when_names_do_not():
    classes = {"0": ["No"], "1": ["Yes"]}
    task = load_task({"template": "[MASK]", "keywords": ["asthma"], "classes": classes})
    assert [task.decide(found) for found in ([], ["denied"], ["affirmed"])] == ["0", "0", "1"]


def test_label_words_tell_silence_from_denial():
    classes = {"no": ["no"], "a": ["yes"], "b": ["unknown"], "c": ["past"]}
    task = load_task(OWN | {"classes": classes})
    found = ([], ["denied"], ["affirmed"], ["past"])
    assert [task.decide(contexts) for contexts in found] == ["b", "no", "a", "c"]


def test_a_list_in_one_string_is_refused():
    with pytest.raises(Phq9Error, match="'keywords' is not a list"):
        load_task({"template": "[MASK]", "keywords": "asthma, wheeze", "classes": ["yes", "no"]})
