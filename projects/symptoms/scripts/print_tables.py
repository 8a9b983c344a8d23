"""Print a folder of `phq9 evaluate` results as Markdown, for the model card."""

from pathlib import Path

import srsly
import typer


def main(folder: Path) -> None:
    for path in sorted(set(folder.glob("*.json")) - set(folder.glob("*.run.json"))):
        result = srsly.read_json(path)
        print(f"\n### {path.stem} ({result['model']})\n")
        if result["kind"] == "symptoms":
            print("| symptom | positives | precision | recall | F1 |\n|---|---|---|---|---|")
            for name, row in result["symptoms"].items():
                if row["in_macro"]:
                    cells = " | ".join(show(row[key]) for key in ("precision", "recall", "f1"))
                    print(f"| `{name}` | {row['positives']} | {cells} |")
            print(f"| **macro** | | | | **{show(result['macro_f1'], digits=3)}** |")
        elif result["kind"] == "users":
            print(f"AUC {show(result['auc'], digits=3)}, F1 at 0.5 {show(result['f1'])}")
        else:
            print(f"{result['any_symptom']:.1%} of {result['rows']:,} posts show any symptom.")


def show(estimate: dict[str, float], digits: int = 2) -> str:
    return f"{estimate['value']:.{digits}f} ({estimate['low']:.2f}–{estimate['high']:.2f})"


if __name__ == "__main__":
    typer.run(main)
