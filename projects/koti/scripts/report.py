"""Turn the runs that compare.py wrote into a table and learning curves."""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import srsly
from matplotlib.figure import Figure

from spacy_phq9.training.koti.metrics import Evaluation, Scores, summarize

FORMAT_VERSION = 1
HEADER = ("task", "model", "method", "shots", "sampling", "runs", "precision", "recall", "F1")

# The task, model, method, shots and sampling.
Key = tuple[str, str, str, int, str]


def name_method(cell: dict, part: str) -> str:
    details = [
        cell["max_tokens"] and f"{cell['max_tokens']} tokens",
        cell["no_keyword"] == "read" and "every note read",
        part != "all" and part,
    ]
    return ", ".join([cell["insertion"], *filter(None, details)])


def read_runs(path: Path) -> dict[Key, Evaluation]:
    """Where a setting was run again on other notes or by another recipe, the later runs count."""
    runs: dict[Key, dict[str, dict[int, Scores]]] = defaultdict(dict)
    for row in srsly.read_jsonl(path):
        if row["format"] > FORMAT_VERSION:
            sys.exit(f"{path} was written by a newer compare.py. Upgrade to read it.")
        cell = row["cell"]
        method = name_method(cell, row["part"])
        key = (cell["task"], cell["encoder"], method, cell["shots"], cell.get("sampling", ""))
        scores = Scores(row["precision"], row["recall"], row["f1"])
        recipe = repr(cell | {"run": 0})
        runs[key][recipe] = runs[key].pop(recipe, {}) | {cell["run"]: scores}
    return {key: summarize([*runs[key].popitem()[1].values()], notes=0) for key in sorted(runs)}


def make_table(results: dict[Key, Evaluation]) -> str:
    rows = [HEADER, ["---"] * len(HEADER)]
    rows += [(*key, r.runs, r.precision, r.recall, r.f1) for key, r in results.items()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def draw_curves(results: dict[Key, Evaluation]) -> Figure:
    """A panel for each task and model, a colour for each method, and a dash for each sampling."""
    tasks, models, methods, shots, samplings = (sorted(set(c)) for c in zip(*results, strict=True))
    methods = [method for method in methods if not method.endswith("alone")]
    figure = Figure(figsize=(4 * len(tasks) + 2.5, 3.4 * len(models)), layout="constrained")
    panels = figure.subplots(len(models), len(tasks), sharex=True, sharey=True, squeeze=False)
    curves = defaultdict(list)
    for (task, model, method, count, sampling), result in results.items():
        # Every curve starts from zero shots.
        for own in [sampling] if count else [*filter(None, samplings)] or [""]:
            if method in methods:
                curves[task, model, method, own].append((count, result.f1.mean, result.f1.error))
    legend = {}
    for (task, model, method, sampling), points in curves.items():
        panel = panels[models.index(model), tasks.index(task)]
        counts, means, errors = zip(*points, strict=True)
        legend[f"{method}; {sampling}".rstrip("; ")] = panel.errorbar(
            counts,
            means,
            [error or 0 for error in errors],
            fmt="o--" if sampling == "random" else "o-",
            color=f"C{methods.index(method)}",
            markersize=4,
        )
        panel.set_xscale("symlog", linthresh=4)
        panel.set_xticks(shots, map(str, shots))
        panel.set(title=f"{task}, {Path(model).name}", xlabel="training notes", ylabel="F1")
        panel.set(ylim=(-0.02, 1.02))
        panel.label_outer()
    figure.legend(legend.values(), legend, loc="outside right upper", fontsize="small")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="the file that compare.py wrote")
    parser.add_argument("folder", type=Path, help="where table.md and curves.png go")
    args = parser.parse_args()
    results = read_runs(args.runs)
    table = make_table(results)
    (args.folder / "table.md").write_text(table, encoding="utf-8")
    draw_curves(results).savefig(args.folder / "curves.png", dpi=110)
    print(table)


if __name__ == "__main__":
    main()
