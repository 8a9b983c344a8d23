"""Write the experiments' tables in Markdown, and draw the ablations."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy
import srsly
from matplotlib.figure import Figure
from recipes import (
    ABLATION_LOGITS,
    ABLATIONS,
    HALVES,
    MIN_POSITIVES,
    SEARCH,
    TESTS,
    WHOLE_LOGITS,
    get_f1,
    get_labels,
)
from sklearn.metrics import average_precision_score

from spacy_phq9 import SYMPTOMS

METRICS = Path("metrics")
RESAMPLES = 1000
COLOURS = {"source": "#0072b2", "filter": "#e69f00", "negatives": "#009e73"}
#: The changes in F1, in points, that the paper's section 4.7 gives.
PAPER = {
    "source-support": -23,
    "source-general": -2,
    "filter-conditional": -2,
    "filter-other_person": -3,
    "filter-negation": -2,
    "filter-sentiment": -4,
    "negatives-keyword": -6,
    "negatives-pronoun": -6,
    "negatives-other_symptom": -6,
    "negatives-negation": -1,
    "negatives-positive_text": -4,
}


class Change(NamedTuple):
    """In points: of macro-F1 with its 95% interval, and of macro average precision."""

    f1: float
    low: float
    high: float
    precision: float


class Test:
    """One test set. Its methods take the (runs, texts, symptoms) logits of all the sets."""

    def __init__(self, name: str, rows: list[dict[str, Any]]) -> None:
        self.name = name
        self.own = numpy.array([row["split"] == name for row in rows])
        labels = get_labels(rows)[self.own].T
        self.labels = {i: y for i, y in enumerate(labels) if (y == 1).sum() >= MIN_POSITIVES}

    def get_f1(self, logits: numpy.ndarray, weights: Any = None) -> numpy.ndarray:
        """(scored symptoms, runs), and the resamples' axis if there are weights."""
        own = logits[:, self.own]
        return numpy.array([get_f1(own[..., i], y, weights) for i, y in self.labels.items()])

    def get_average_precision(self, logits: numpy.ndarray) -> float:
        values = [
            average_precision_score(y[y >= 0], run[y >= 0, i])
            for i, y in self.labels.items()
            for run in logits[:, self.own]
        ]
        return float(numpy.mean(values))

    def compare(self, logits: numpy.ndarray, whole: numpy.ndarray) -> Change:
        """The interval is of a paired bootstrap over both the texts and the runs."""
        rng = numpy.random.default_rng(0)
        texts, runs = (
            rng.multinomial(n, numpy.full(n, 1 / n), RESAMPLES).T.astype("float32")
            for n in (self.own.sum(), len(whole))
        )
        changes = (self.get_f1(logits, texts) - self.get_f1(whole, texts)).mean(axis=0)
        low, high = numpy.percentile(numpy.average(changes, axis=0, weights=runs), [2.5, 97.5])
        f1 = (self.get_f1(logits) - self.get_f1(whole)).mean()
        precision = self.get_average_precision(logits) - self.get_average_precision(whole)
        return Change(100 * f1, 100 * low, 100 * high, 100 * precision)


def main() -> None:
    rows = list(srsly.read_jsonl(TESTS))
    tests = [Test(name, rows) for name in dict.fromkeys(row["split"] for row in rows)]
    whole, ablated = numpy.load(WHOLE_LOGITS), numpy.load(ABLATION_LOGITS)
    changes = {t.name: [t.compare(ablated[r.name], whole) for r in ABLATIONS] for t in tests}
    write_table("symptoms", tabulate_symptoms(tests, whole))
    write_table("halves", tabulate_halves())
    write_table("ablations", tabulate_ablations(changes))
    draw_ablations(changes).savefig(METRICS / "ablations.png", dpi=100)


def tabulate_symptoms(tests: list[Test], logits: numpy.ndarray) -> dict[str, list[str]]:
    found = [srsly.read_json(SEARCH)["symptoms"][symptom] for symptom in SYMPTOMS]
    columns = {
        "symptom": [*(f"`{symptom}`" for symptom in SYMPTOMS), "**macro**"],
        "weak +/−": [*(f"{f['positives']:,}/{f['negatives']:,}" for f in found), ""],
        "L2": [*(f"{f['l2']:g}" for f in found), ""],
        "tuning F1": show_means([[f["tuning_f1"]] for f in found]),
    }
    for test in tests:
        counts = [f"{(y == 1).sum():,}/{(y == 0).sum():,}" for y in test.labels.values()]
        for title, cells in (("+/−", [*counts, ""]), ("F1", show_means(test.get_f1(logits)))):
            scored = dict(zip([*test.labels, len(SYMPTOMS)], cells, strict=True))
            columns[f"{test.name}: {title}"] = [scored.get(i, "") for i in range(len(SYMPTOMS) + 1)]
    return columns


def tabulate_halves() -> dict[str, list[str]]:
    halves = [srsly.read_json(HALVES)[symptom] for symptom in SYMPTOMS]
    return {
        "symptom": [*(f"`{symptom}`" for symptom in SYMPTOMS), "**macro**"],
        "positives, g1/g2": [*(f"{a['positives']:,}/{b['positives']:,}" for a, b in halves), ""],
        "train g1, test g2": show_means([first["other"] for first, _ in halves]),
        "train g2, test g1": show_means([second["other"] for _, second in halves]),
        "own half": show_means([[numpy.mean([h["own"] for h in both])] for both in halves]),
        "always yes": show_means([[numpy.mean([h["always"] for h in both])] for both in halves]),
    }


def tabulate_ablations(changes: dict[str, list[Change]]) -> dict[str, list[str]]:
    columns = {
        "without": [f"{recipe.kind} `{recipe.part}`" for recipe in ABLATIONS],
        "paper: F1": [f"{PAPER[r.name]:+}" if r.name in PAPER else "" for r in ABLATIONS],
    }
    for name, own in changes.items():
        columns[f"{name}: F1"] = [f"{c.f1:+z.1f} ({c.low:+z.1f}, {c.high:+z.1f})" for c in own]
        columns[f"{name}: AP"] = [f"{c.precision:+z.1f}" for c in own]
    return {title: [c.replace("-", "−") for c in cells] for title, cells in columns.items()}


def show_means(values: Iterable[Sequence[float]]) -> list[str]:
    """From (symptoms, runs), each symptom's mean and then the macro one's, with their spread."""
    table = numpy.array(values)
    return [
        f"{runs.mean():.2f}" + (f" ± {runs.std(ddof=1):.2f}" if len(runs) > 1 else "")
        for runs in (*table, table.mean(axis=0))
    ]


def write_table(name: str, columns: dict[str, list[str]]) -> None:
    rows = [list(columns), ["---"] * len(columns), *zip(*columns.values(), strict=True)]
    text = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    (METRICS / f"{name}.md").write_text(text, encoding="utf-8")


def draw_ablations(changes: dict[str, list[Change]]) -> Figure:
    figure = Figure(figsize=(2.6 + 3.2 * len(changes), 4.2), layout="constrained")
    [panels] = figure.subplots(1, len(changes), sharex=True, sharey=True, squeeze=False)
    labels = {recipe.name: f"{recipe.kind}: {recipe.part}" for recipe in ABLATIONS}
    names, colours = list(labels.values()), [COLOURS[recipe.kind] for recipe in ABLATIONS]
    for panel, (title, own) in zip(panels, changes.items(), strict=True):
        f1, low, high, _ = zip(*own, strict=True)
        panel.barh(names, f1, color=colours)
        panel.hlines(names, low, high, color="black", linewidth=1, label="95% interval")
        places = [labels[name] for name in PAPER]
        panel.scatter(PAPER.values(), places, marker="x", color="#666666", label="the paper")
        panel.axvline(0, color="black", linewidth=0.6)
        panel.set(title=title, xlabel="change in macro-F1 (points)")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    panels[0].set_ylabel("trained without")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower right", ncols=2)
    return figure


if __name__ == "__main__":
    main()
