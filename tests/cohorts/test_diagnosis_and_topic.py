"""The sentences are model-written. A ¶ is a line break."""

import pytest

from spacy_phq9.cohorts.diagnosis import read_rules, reports_diagnosis
from spacy_phq9.cohorts.topic import is_on_topic
from spacy_phq9.users.posts import Post

OWN = r"""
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
I was diagnosed with depression when I was 15.
i was diagnosed w/ depression last yr
Ive been diagnosed with depression for years
Im diagnosed with depression and anxiety
I was dx'd with MDD in 2015.
I was dxed with depression.
I got diagnosed with depression yesterday lol
I was diagnosed with Major Depressive Disorder (MDD).
I was diagnosed (finally) with depression.
I was, at 16, diagnosed with depression.
I've recently been diagnosed with anxiety/depression.
I was diagnosed with depression/anxiety.
I've been diagnosed with depression&anxiety
I was diagnosed with "major depression" in college.
I was diagnosed with **depression** in May.
I was diagnosed by my GP with depression.
I was diagnosed 3 years ago with depression.
I was diagnosed yesterday with depression.
I was diagnosed as a teenager with depression.
I was diagnosed when I was 14 with depression.
I was diagnosed as having depression.
I was diagnosed clinically depressed at 20.
I (24F) was diagnosed with depression last year.
I [19M] have been diagnosed with depression.
As someone who was diagnosed with depression, I disagree.
As someone diagnosed with depression, I get it.
I'm 23 and was diagnosed with depression at 17.
I am a 30 year old man diagnosed with depression.
I have depression (diagnosed) and it sucks.
I suffer from diagnosed depression.
I have depression, diagnosed ten years ago.
I saw my doctor and got diagnosed with depression.
I ended up being diagnosed with depression.
I ended up getting diagnosed with depression.
I did get diagnosed with depression.
I too have been diagnosed with depression.
I have since been diagnosed with depression.
I was subsequently diagnosed with depression.
I was only diagnosed with depression last year.
I was literally just diagnosed with depression.
My therapist diagnosed me with moderate depression.
She diagnosed me with depression and put me on Zoloft.
The doctor gave me a diagnosis of depression.
I have a diagnosis of major depression.
My wife and I were both diagnosed with depression.
Like my mother, I was diagnosed with depression.
I was diagnosed with depression after my dad died.
I never told anyone that I was diagnosed with depression.
Nobody knows I was diagnosed with depression.
I haven't told my parents I was diagnosed with depression.
I told my boss I was diagnosed with depression.
I can't believe I was diagnosed with depression.
I was diagnosed with depression, what should I do?
I was diagnosed with depression last week, should I tell my boss?
I was diagnosed with depression and I don't know what to do.
Before I was diagnosed with depression I thought I was lazy.
Having been diagnosed with depression, I know the feeling.
I was diagnosed with persistent depressive disorder.
I was diagnosed with  depression.
I was diagnosed with¶depression.
I was diagnosed with postnatal depression.
I was diagnosed with depression which was not a surprise.
I was diagnosed with bipolar disorder and depression.
Edit: I was diagnosed with depression.
> are you ok¶¶I was diagnosed with depression.
I was diagnosed with depression... so yeah
I was diagnosed with depression.It was awful
Hi all. So I was diagnosed with depression about 6 months ago and started meds.
I've been officially diagnosed with both anxiety and depression.
I was diagnosed with ADHD, GAD, and MDD in my twenties.
I was diagnosed with Major Depression and Generalized Anxiety Disorder.
Last week I finally saw a psychiatrist and she diagnosed me with severe depression.
I was diagnosed with depression at a young age and have been on meds since.
When I was 12 I was diagnosed with depression.
I got diagnosed with moderate-to-severe depression
Back in 2009 I was hospitalized and diagnosed with major depression.
I am clinically diagnosed with depression.
I've been diagnosed with depression twice.
I have been diagnosed with PTSD as well as depression.
I was diagnosed with type 1 diabetes and depression.
I was diagnosed with depression and it turned out to be the best thing for me.
I have to say I was diagnosed with depression too.
I've been diagnosed with depression, if that helps.
Diagnosed with MDD at 19. On lexapro.
I'd been diagnosed with depression the year before.
My doctor said "you need rest" and I was diagnosed with depression that day.
I was diagnosed with depression, and my parents' reaction was 'meh'.
I was diagnosed w depression
I was diagnosed with high-functioning depression.
I was diagnosed with really bad depression.
I was diagnosed with a major depressive episode.
I was diagnosed with crippling depression.
Since I was diagnosed with depression things got better.
I was diagnosed with anxiety + depression
I'm a single mom who got diagnosed with depression in January.
I am a 19 year old who has been diagnosed with MDD.
I'm someone who was diagnosed with depression late in life.
I didn't get diagnosed with depression until college.
I was not officially diagnosed with major depression till 2020.
My psychiatrist said I have major depression.
A doctor told me that I had depression and anxiety.
24M, recently diagnosed with depression.
31f here, diagnosed with MDD and ADHD.
Context: diagnosed with depression at 20.
I never lied about it, I was diagnosed with depression.
I lied to everyone until I was diagnosed with depression.
I've struggled for years and was finally diagnosed with depression.
I had a breakdown and got diagnosed with depression.
I dropped out of school and was diagnosed with depression soon after.
I've been diagnosed with depression, anxiety, and insomnia since 2014.
I was diagnosed with depression/anxiety a while back but stopped my meds.
Was diagnosed with depression about a year ago.
I got my depression diagnosis at 22.
I was diagnosed with depression and it's not fun.
I was diagnosed with depression and my mom thinks it's a joke.
My GP says I have anxiety and depression.
I'm a 24 year old guy who was diagnosed with severe depression three years ago.
Background: 27F, diagnosed with GAD and depression, currently on Lexapro.
I wasn't diagnosed with depression until I was forty.
I went in for back pain and came out diagnosed with depression.
""".strip().split("\n")

NOT_OWN = r"""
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
I've never been formally diagnosed with depression.
I was not diagnosed with depression.
I'm not diagnosed with depression but I think I have it.
I have yet to be diagnosed with depression.
I was almost diagnosed with depression.
I should get diagnosed with depression.
I want to get diagnosed with depression.
How do I get diagnosed with depression?
Can I get diagnosed with depression online?
Will I get diagnosed with depression
Was I diagnosed with depression? No.
Had I been diagnosed with depression, things would differ.
If I had been diagnosed with depression I would have got help.
If I ever got diagnosed with depression I'd quit.
Suppose I was diagnosed with depression.
Let's say I was diagnosed with depression.
Say I got diagnosed with depression, could I still fly?
Imagine I was diagnosed with depression.
Hypothetically, I was diagnosed with depression.
It's not like I was diagnosed with depression.
It's not that I have been diagnosed with depression.
I never said I was diagnosed with depression.
I'm not saying I was diagnosed with depression.
Even if I was diagnosed with depression I wouldn't take pills.
Unless I get diagnosed with depression they won't help.
I'm scared I get diagnosed with depression.
I can't remember whether I was diagnosed with depression.
They act as if I was diagnosed with depression.
I told them I was diagnosed with depression, which was a lie.
I was diagnosed with depression but it turned out to be my thyroid.
I was diagnosed with depression, but that was a misdiagnosis.
I was wrongly diagnosed with depression.
I was self diagnosed with depression.
I have self-diagnosed depression.
I have undiagnosed depression.
I was diagnosed with cancer and got depressed.
I was diagnosed with cancer and fell into a deep depression.
I was diagnosed with diabetes and now I'm depressed.
I was diagnosed with MS and have been depressed ever since.
I was diagnosed with lupus, which led to depression.
I was diagnosed with ADHD and suspect depression.
I was diagnosed with anxiety and maybe depression.
I was diagnosed with ADHD after years of depression.
I was diagnosed with everything except depression.
I was diagnosed with anxiety, depression was ruled out.
I was diagnosed with celiac and am so depressed.
I got diagnosed with herpes, feeling depressed.
I was diagnosed with PCOS and depression is a common symptom.
I was diagnosed with polio during the Great Depression.
I was diagnosed with asthma¶Depression runs in my family
I have diagnosed depression in hundreds of patients.
As a doctor I have diagnosed patients with depression.
I diagnosed him with depression.
My dog was diagnosed with depression.
My son just got diagnosed with depression.
My brother is a mess. Was diagnosed with depression last year.
My wife is ill. Diagnosed with depression in May.
A friend of mine, who I love, was diagnosed with depression.
The girl I like was diagnosed with depression.
The guy I married lost his job and was diagnosed with depression.
Someone I love is sick and was diagnosed with depression.
I found out Tom quit and was diagnosed with depression.
I have a cousin that dropped out and was diagnosed with depression.
He said I was diagnosed with depression, which is false.
My friend texted: I was diagnosed with depression.
He wrote 'I was diagnosed with depression' on his blog.
“I was diagnosed with depression,” the singer said.
>!x!<¶>> I was diagnosed with depression
> My story is long and¶I was diagnosed with depression.¶¶Sorry to hear it.
After being diagnosed with depression, I think she changed.
My diagnosis is that you have depression.
My diagnosis of him is depression.
My mom diagnosed me with depression lol.
Reddit diagnosed me with depression.
An online test diagnosed me with depression.
I was diagnosed with depression /s
Got diagnosed with depression? Read this.
People diagnosed with depression sleep less.
Recently diagnosed with depression, she left her job.
Recently diagnosed with depression, my son refuses school.
In the game I got diagnosed with depression.
I had a dream that I was diagnosed with depression.
I doubt I was ever diagnosed with depression.
I never got a depression diagnosis.
I don't have a diagnosis of depression.
I need my depression diagnosis to be real, if I ever get one.
I haven't ever been diagnosed with depression, though.
Never been diagnosed with depression.
Not diagnosed with depression but feel it.
I was diagnosed with anxiety but never depression.
I think I'd be diagnosed with depression if I went.
I would probably get diagnosed with depression.
I could have been diagnosed with depression.
I have not once been diagnosed with depression.
If I went to a doctor and got diagnosed with depression, would it go on record?
If a doctor diagnosed me with depression I'd get a second opinion.
What happens if my GP diagnosed me with depression?
She refused to diagnose me with depression.
She never diagnosed me with depression.
He almost diagnosed me with depression.
My sister and I talked after she was diagnosed with depression.
I have a son diagnosed with depression.
I work with kids diagnosed with depression.
I visited grandma and she was diagnosed with depression.
Just got diagnosed with diabetes, and my wife with depression.
I was diagnosed with flu, Tom with depression.
Being diagnosed with depression is not the end.
Getting diagnosed with depression can take years.
Diagnosed with depression, Lincoln still led the country.
My mom was like, I was diagnosed with depression too.
The post said "my life is bad. I was diagnosed with depression. help".
I was diagnosed with bipolar depression.
I was diagnosed with anxiety and manic depression.
I am a nurse and have diagnosed depression before.
I have depression, undiagnosed.
I have depression (not diagnosed).
I have depression, self diagnosed.
I was diagnosed with ADHD, and depression seems likely too.
I was never given a diagnosis of depression.
My diagnosis was not depression.
I thought I was diagnosed with depression but it was anxiety.
I'm a carer for a man who was diagnosed with depression.
I am a nurse to a woman diagnosed with depression.
I'm dating a guy who was diagnosed with depression.
I am a man whose wife was diagnosed with depression.
I won't get diagnosed with depression until I see someone.
My doctor never told me I have depression.
My doctor said I don't have depression.
My doctor said I might have depression.
My friend told me I have depression.
If my doctor says I have depression, can I still enlist?
No doctor has told me I have depression.
I wish the doctor told me I have depression.
The doctor said I have diabetes, and depression is common with it.
My sister, 27F, diagnosed with depression, moved in.
300 diagnosed with depression in new study
12, diagnosed with depression, my son will not eat.
I joked that I was diagnosed with depression.
I lied to my boss that I had been diagnosed with depression.
I know Sam quit and was diagnosed with depression.
I was diagnosed with an anxiety disorder and my therapist ruled out depression.
My doctor said I have to exercise, depression or not.
The GP said I have depression symptoms.
She wrote "my doctor told me I have depression" and logged off.
I lied and told my teacher I was diagnosed with depression.
""".strip().split("\n")


def find_counted(texts):
    return [text for text in texts if reports_diagnosis(text.replace("¶", "\n"))]


def test_only_the_writers_own_diagnosis_counts():
    assert find_counted(OWN) == OWN
    assert find_counted(NOT_OWN) == []


@pytest.mark.parametrize("kind", ["claims", "openings", "vetoes"])
def test_each_rules_example(kind):
    examples = [rule["example"] for rule in read_rules()[kind].values()]
    assert find_counted(examples) == ([] if kind == "vetoes" else examples)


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
