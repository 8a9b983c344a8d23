"""Each line is a model-written text with its matches in braces, so no pattern is involved.

`{words}` must count, and `{words|cue}` must be excluded by that cue. A leading "!" makes the
match one of self-harm.
"""

import re

import pytest
import spacy

import spacy_phq9.pipeline  # noqa: F401
from spacy_phq9.pipeline.annotations import Mention, get_mentions, set_mentions

FILTERS = ("other_person", "negation", "conditional", "past", "positive")
MARK = re.compile(r"\{(!?)([^|}]+)(?:\|([^}]+))?\}")

WRITER = {
    "negated": r"""
I'm not really {depressed|not}, just {tired}.
I DON’T {feel worthless|DON’T} any more.
I don't think I'm {depressed|don't think I'm}.
I wouldn't say I'm {!suicidal|wouldn't say I'm}.
I'm not anxious or {depressed|not}.
I'm not angry, {sad|not} or {!suicidal|not}.
I would never {!kill myself|never}.
I have no plans to {!hurt myself|no}.
I've never thought about {!suicide|never}.
I don't {!want to die|don't}, I {can't sleep}.
I have never had {insomnia|never had}.
I have no history of {depression|no}.
I am neither {tired|neither} nor {sad|nor}.
It doesn't make me {drowsy|doesn't make me}.
Am I {!suicidal|No}? No.
No nausea, no {weight gain|no}, no {insomnia|no}.
I {have no energy} and {!want to die}.
{No appetite}, {exhausted}, {sad}.
No friends, no job, {depressed} all day.
I don't have a job and {feel worthless}.
I don't have anyone, {so depressed}.
Pills don't help my {insomnia}.
I can't take this {depression}.
There is no cure for the {fatigue} I have.
Not sleeping makes me {miserable}.
I don't want to feel {depressed}.
I've never felt this {hopeless}.
I have never been more {exhausted}.
I'm never not {tired}.
There isn't a day that I don't {hate myself}.
I can't go a day without {crying}.
I'm not only {tired} but {sad}.
I don't know if I {!want to kill myself}.
I'm trying not to {!cut myself}.
The only reason I haven't {!killed myself} is my cat.
Why shouldn't I {!end it all}?
Why not {!kill myself}.
I can't promise I won't {!hurt myself}.
I'm not okay, {!suicidal} again.
I {!want to die}. No.
I {!want to die} - no joke
I {hate myself}\nno
I never told anyone about the {!suicidal thoughts}.
""",
    "other_person": r"""
My little brother {can't sleep|My little brother}.
She is sad and {can't sleep|She}.
A friend of mine has {depression|A friend of mine}.
My best friend's mom {!attempted suicide|My best friend's mom}.
I think he is {depressed|he}.
I worry about my sister's {depression|my sister's}.
I live with a man who {can't sleep|man who}.
It makes her {feel worthless|her}.
People with {insomnia|People} should avoid coffee.
Sarah has been {depressed|Sarah}.
My cat {won't eat|My cat}.
The battery is {drained|The battery}.
{Depression|is a serious illness} is a serious illness.
{Depression|runs in my family} runs in my family.
Don't {!kill yourself|yourself}.
She told me "I {!want to die|She told me}" last night.
He wrote: "It is over. I {hate myself|He wrote:}."
"I {can't sleep|she said}," she said.
I told her "I {!want to die}".
My dad calls me "{worthless}".
My wife left, {can't sleep}.
My dog died and {can't stop crying}.
Ever since she moved out, {no appetite}.
I love my kids but {!want to die}.
Had a fight with my mom and {can't sleep}.
My boss thinks I'm {depressed}.
My family would be {!better off without me}.
Does anyone else {feel empty}?
Man, {so tired} today.
You know, {can't sleep} again.
My doctor prescribed it for {insomnia}.
My husband and I {can't sleep}.
""",
    "conditional": r"""
If I get {depressed|If I} I will call.
I'd {feel worthless|I'd} without a job.
If I fail I'll {!end it all|If}.
I'm going to {!kill myself|if} if this goes on.
I'm afraid I might become {depressed|might}.
What if I {can't sleep|if I}?
I'm going to {!kill myself}.
I might {!kill myself} tonight.
I would rather {!be dead}.
I'd like to {!end my life}.
I wish I would {!die in my sleep}.
Even if I rest I'm {exhausted}.
It is as if I {have no energy}.
If I'm being honest I {hate myself}.
I wonder if I'm {depressed}.
Whenever I lie down I {can't sleep}.
I {can't sleep} if I am alone.
Sorry if this rambles, {can't focus}.
If anyone cares, I {!want to die}.
""",
    "past": r"""
I used to {!cut myself|used to}.
I was {!suicidal|years ago} ten years ago.
Years ago I was very {depressed|Years ago}.
As a teenager I {hated myself|As a teenager}.
When I was 15, I tried to {!kill myself|When I was 15}.
I was {depressed|in high school} in high school.
I'm no longer {depressed|no longer}.
The {insomnia|went away} finally went away.
I used to be {sad|used to} but I still {can't sleep}.
I've been {depressed} since I was 12.
I've had {insomnia} for years.
My {insomnia} started years ago.
I used to {!cut myself} and still do.
I was {depressed} years ago and it came back.
I was diagnosed with {depression} two years ago.
I {lost interest in everything} years ago.
I'm used to being {tired}.
I {hate myself} for what I did years ago.
I left school years ago and I {can't sleep}.
I'm {depressed} in college.
I {!tried to kill myself} two days ago.
The {fatigue} never went away.
I've been {!suicidal} for the past year.
""",
    "positive": r"""
So excited I {can't sleep|excited}!
{Exhausted|but happy} but happy.
We {stayed up all night|so much fun}, so much fun.
I was {crying|tears of joy} tears of joy.
Best day ever and I {!want to die}.
It was a great day but I'm {exhausted}.
I'm not excited, {so tired}.
I should be thrilled, {can't sleep}.
""",
}

PATIENT = {
    "negated": r"""
Denies fever, chills, sweats, chest pain, cough, nausea, rash, {fatigue|Denies} and {!SI|Denies}.
No fever, chills, {weight loss|No}, {fatigue|No}.
She does not have any {insomnia|not have}.
He denies that he is {depressed|denies that he is}.
She does not appear {depressed|not}.
Denies {!SI|Denies}, endorses {insomnia}.
Denies {!SI|Denies} and has {poor sleep}.
Denies pain, {can't sleep}.
Negative for fever, positive for {fatigue}.
No acute distress, {tearful}.
No improvement in {insomnia}.
No fever. {Fatigue} persists.
{!Suicidal ideation|was denied} was denied.
{!SI|are denied} and HI are denied.
{Psychomotor agitation|not observed} is not observed.
{Fatigue} present, fever absent.
Reports {insomnia}, {!SI|denied} denied.
Reports {insomnia}, denies pain.
{Feeling down|not at all}: not at all
{Feeling down|Not at all}, {depressed|Not at all}, or {hopeless|Not at all}? Not at all.
{Little interest|0} in doing things - 0
{Poor appetite|0} or {overeating|0} (0)
{!Thoughts of suicide|No}?\nNo
{!Suicidal ideation|Denied}:\nDenied
Q: Any {insomnia|No}?\nA: No.
(-){!SI|(-)}, (+){insomnia}
{!SI|none}/HI: none
{!SI|No}: No HI: No
{Insomnia}: yes, {!SI|no}: no
Has {insomnia}, {!SI|no}: no
{Insomnia} - 2
{Insomnia}: no improvement
{!SI}: denies plan
{!SI} without plan or intent.
{Depressed mood}\nNo fever
{Insomnia}\nSmoker: no
Denies:\n- {fatigue|Denies}\n- {insomnia|Denies}\nShe is {depressed}.
""",
    "other_person": r"""
She {can't sleep}.
Pt states "I {!want to die}".
Her mother {can't sleep|Her mother}.
Father died by {!suicide|Father died by}.
Maternal aunt with {depression|Maternal aunt}.
Lives with a sister who has {depression|sister who}.
There is a family history of {depression|family history} and {!suicide|family history}.
History of {depression|in her mother} in her mother.
Distressed by her son's {!suicide attempt|son's}.
Her mother reports that she {can't sleep}.
Wife reports {poor appetite}.
Per daughter, {not eating}.
Mother is concerned about {weight loss}.
Mother states "he {can't sleep}".
Since her husband died, {poor sleep}.
Lives with his wife and has {insomnia}.
{Tearful} since the death of her mother.
FAMILY HISTORY: {Depression|FAMILY HISTORY}. {!Suicide|FAMILY HISTORY}. ASSESSMENT: {Insomnia}.
Family History\nDiabetes\n{Depression|Family History}\n\nAssessment\n{Insomnia}
FAMILY HISTORY:, Diabetes.,Positive for {depression|FAMILY HISTORY}.,SOCIAL HISTORY:, {Poor sleep}.
FH:\nMother: well.\nShe had {depression|FH}.\nROS: {fatigue}
HPI: {Fatigue}. Family history: none. Plan: treat {insomnia}.
Family history is unremarkable. Reports {insomnia}.
""",
    "conditional": r"""
Return to the ED if she develops fever, rash or {!suicidal thoughts|Return to the ED if she}.
Call 911 for any {!thoughts of self-harm|Call 911 for}.
Monitor for {insomnia|Monitor for} and {weight gain|Monitor for}.
Side effects may include nausea and {fatigue|Side effects may include}.
Screened for {depression|Screened for}.
{Depression|screening} screening is due.
Trazodone 50 mg PRN {insomnia|PRN}.
Zolpidem as needed for {insomnia|as needed}.
Should he develop {!SI|Should he}, he will call.
Call if:\n- you have {!thoughts of suicide|if}\nShe is {depressed}.
Screened positive for {depression}.
Returns for follow-up of {depression}.
She is unsure if she {!wants to die}.
""",
    "past": r"""
History of {!suicide attempt|History of} in 2009.
Prior {!suicide attempts|Prior}.
{!Overdosed|at age 17} at age 17.
{Insomnia|resolved} has resolved.
{Depression|in full remission}, in full remission.
Remote history of {depression|Remote}.
History of {depression}.
Past medical history of {depression}.
{Insomnia} has not resolved.
{Insomnia} since 2009.
{Depression} in partial remission.
In the past two weeks she has been {tired}.
{Fatigue} persists, cough resolved.
""",
}


def build(subject):
    nlp = spacy.blank("en")
    nlp.add_pipe("phq9_sentencizer")
    for name in FILTERS:
        nlp.add_pipe(f"phq9_{name}", config={"subject": subject} if name == FILTERS[0] else {})
    return nlp


@pytest.fixture(scope="module")
def pipelines():
    return {subject: build(subject) for subject in ("writer", "patient")}


@pytest.mark.parametrize(
    ("subject", "reason", "line"),
    [
        (subject, reason, line)
        for subject, cases in (("writer", WRITER), ("patient", PATIENT))
        for reason, lines in cases.items()
        for line in lines.strip().splitlines()
    ],
)
def test_case(pipelines, subject, reason, line):
    line = line.replace(r"\n", "\n")
    mentions = []
    expected = []
    for mark in MARK.finditer(line):
        start = len(MARK.sub(r"\2", line[: mark.start()]))
        mentions.append(
            Mention("self_harm" if mark[1] else "sleep", start, start + len(mark[2]), "")
        )
        expected.append((mark[3] and reason, mark[3]))
    nlp = pipelines[subject]
    doc = nlp.make_doc(MARK.sub(r"\2", line))
    set_mentions(doc, mentions)
    found = get_mentions(nlp(doc))
    assert [(m.reason, m.cue and doc.text[slice(*m.cue)]) for m in found] == expected
