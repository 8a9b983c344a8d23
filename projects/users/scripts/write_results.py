"""Write the paper's tables and figures to metrics/, from the stored scores."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import permutations, product
from pathlib import Path

import numpy
from experiment import FEW_SHOT, LABELS, Experiment, load_experiment, load_scores, run
from matplotlib.figure import Figure
from measures import Bootstrap, Measure, average, judge_by_seeds, judge_by_users

from spacy_phq9.symptoms import SYMPTOMS

METRICS = ("AUC", "F1")
COLOURS = {"win": "#2166ac", "draw": "#d0d0d0", "loss": "#e08214"}
OUTPUT = Path("metrics")


class Results:
    def __init__(self, experiment: Experiment) -> None:
        self.sets = list(experiment.sets)
        self.methods = [Path(method).stem for method in experiment.methods]
        #: Each training set with each other set.
        self.transfers = list(permutations(self.sets, 2))
        labels = numpy.load(LABELS)
        self.tests = {name: Bootstrap(labels[f"on {name}"], i) for i, name in enumerate(self.sets)}
        self.measures = {key: self.measure(*key) for key in product(self.methods, *[self.sets] * 2)}

    def measure(self, method: str, train: str, test: str, variant: int = 0) -> dict[str, Measure]:
        return self.tests[test].measure(load_scores(method, train)[test][:, variant])

    def select(self, *methods: str) -> list[str]:
        return [method for method in methods if method in self.methods]


def main(settings: Path) -> None:
    experiment = load_experiment(settings)
    results = Results(experiment)
    OUTPUT.mkdir(exist_ok=True)
    for name in ("transfer", "wins", "symptoms", "choice", FEW_SHOT):
        for stale in OUTPUT.glob(f"{name}.*"):
            stale.unlink()
    write_transfer(results)
    if results.select("scores", "vectors") and results.select("unconstrained", "plus"):
        write_wins(results)
    if results.select("scores"):
        write_symptoms(results)
    if experiment.prompt:
        write_few_shot(results)
    for name, parts in experiment.sets.items():
        if "simulate" in parts:
            write_choice(results, name)


def write_transfer(results: Results) -> None:
    """Table 2, as a table for each metric, and then each method's means."""
    for metric in METRICS:
        rows = [
            [train, f"`{method}`"]
            + [results.measures[method, train, test][metric].describe() for test in results.sets]
            for train, method in product(results.sets, results.methods)
        ]
        header = ["train", "method", *(f"{metric} on {test}" for test in results.sets)]
        write_table("transfer", header, rows)
    groups = {"within": [(name, name) for name in results.sets], "transfer": results.transfers}
    columns = list(product(METRICS, groups))
    rows = [
        [f"`{method}`"]
        + [
            average([results.measures[method, *p][metric] for p in groups[group]]).describe()
            for metric, group in columns
        ]
        for method in results.methods
    ]
    write_table("transfer", ["method", *(f"mean {m}, {group}" for m, group in columns)], rows)


def write_wins(results: Results) -> None:
    """Figure 2, and the same counts under a test that allows for the choice of users."""
    rivals = list(
        product(results.select("scores", "vectors"), results.select("unconstrained", "plus"))
    )
    judges = {"t-test": judge_by_seeds, "bootstrap": judge_by_users}
    counts = {
        (pair, metric, name): Counter(
            judge(*(results.measures[method, *transfer][metric] for method in pair))
            for transfer in results.transfers
        )
        for pair, metric, (name, judge) in product(rivals, METRICS, judges.items())
    }
    columns = list(product(judges, METRICS))
    rows = [
        ["`{}` against `{}`".format(*pair)]
        + ["/".join(str(counts[pair, m, judge][o]) for o in COLOURS) for judge, m in columns]
        for pair in rivals
    ]
    write_table("wins", ["win/draw/loss", *(f"{m}, {judge}" for judge, m in columns)], rows)

    figure = Figure(figsize=(8, 2.6), layout="constrained")
    names = ["{} against {}".format(*pair) for pair in rivals]
    for axes, metric in zip(figure.subplots(1, 2, sharey=True), METRICS, strict=True):
        left = numpy.zeros(len(rivals))
        for outcome, colour in COLOURS.items():
            widths = [counts[pair, metric, "t-test"][outcome] for pair in rivals]
            bars = axes.barh(names, widths, left=left, color=colour, label=outcome)
            labels = [str(width or "") for width in widths]
            axes.bar_label(
                bars, labels, label_type="center", color="w" if outcome == "win" else "k"
            )
            left += widths
        axes.set(title=metric, xlabel="transfers", xlim=(0, len(results.transfers)))
    axes.invert_yaxis()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(OUTPUT / "wins.png", dpi=110)


def write_symptoms(results: Results) -> None:
    """Table 6: what `scores` loses without a symptom, over all pairs of training and test set."""
    pairs = list(product(results.sets, repeat=2))
    drops = {}
    for variant, symptom in enumerate(SYMPTOMS, 1):
        without = {pair: results.measure("scores", *pair, variant) for pair in pairs}
        drops[symptom] = {
            metric: average(
                [results.measures["scores", *p][metric] - without[p][metric] for p in pairs]
            )
            for metric in ("F1", "AUC")
        }
    rows = [
        [f"`{symptom}`", *(drop.describe(spread=False, digits=3) for drop in own.values())]
        for symptom, own in drops.items()
    ]
    write_table("symptoms", ["symptom", "drop in F1", "drop in AUC"], rows)

    figure = Figure(figsize=(8, 3.2), layout="constrained")
    for axes, metric in zip(figure.subplots(1, 2, sharey=True), ("F1", "AUC"), strict=True):
        own = [drops[symptom][metric] for symptom in SYMPTOMS]
        axes.barh(SYMPTOMS, [drop.mean for drop in own], color=COLOURS["draw"])
        axes.hlines(SYMPTOMS, *numpy.transpose([drop.interval for drop in own]), color="k")
        axes.axvline(0, color="k", linewidth=0.5)
        axes.set_xlabel(f"drop in {metric}")
    axes.invert_yaxis()
    figure.savefig(OUTPUT / "symptoms.png", dpi=110)


def write_few_shot(results: Results) -> None:
    """Table 7: every method in it is measured on the users that the language model was asked of."""
    methods = [FEW_SHOT, *results.select("scores", "vectors")]
    rows = []
    for train, test in results.transfers:
        asked = ~numpy.isnan(load_scores(FEW_SHOT, train)[test][0, 0])
        sample = Bootstrap(results.tests[test].is_case[asked], seed=0)
        for method in methods:
            measures = sample.measure(load_scores(method, train)[test][:, 0, asked])
            cells = [measures[metric].describe(spread=False) for metric in METRICS]
            rows.append([train, test, str(asked.sum()), f"`{method}`", *cells])
    write_table(FEW_SHOT, ["train", "test", "users", "method", *METRICS], rows)


def write_choice(results: Results, train: str) -> None:
    """Rank the methods by their mean AUC on the other sets, when they train on this one."""
    tests = [test for test in results.sets if test != train]
    aucs = {
        method: average([results.measures[method, train, test]["AUC"] for test in tests])
        for method in results.methods
    }
    ranked = sorted(aucs, key=lambda method: -aucs[method].mean)
    rows = [
        [f"`{method}`"]
        + [
            m.describe(spread=False, digits=3)
            for m in (aucs[method], aucs[ranked[0]] - aucs[method])
        ]
        for method in ranked
    ]
    write_table("choice", [f"trained on {train}", "mean AUC", "behind the best by"], rows)


def write_table(name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a Markdown table, and add it to the file of this name."""
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    text = "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:], "", ""])
    print(text, end="")
    with (OUTPUT / f"{name}.md").open("a", encoding="utf-8") as file:
        file.write(text)


if __name__ == "__main__":
    run(main)
