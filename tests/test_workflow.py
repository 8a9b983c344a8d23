"""The real workflow on a tiny made-up corpus, and the wheel that it builds."""

import csv
import hashlib
import os
import shutil
import subprocess
import sys
import zipfile
import zlib

import openpyxl
import pytest
import srsly

COPIED = "benchmarks configs en_phq9 examples patterns projects spacy_phq9".split()
FILES = "LICENSE README.md project.yml pyproject.toml .gitignore".split()
SMALL = {"assets": "local", "steps": 4, "gate_posts": 30, "user_posts": 10, "users": 40}
FILLER = "The library opens at nine and the bus stops just outside it."


def write_table(path, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **options).writerows(rows)


def make_assets(project):
    """Posts, reviews and comments made of our own written sentences, and labels for them."""
    symptoms, local = project / "projects" / "symptoms", project / "local"
    for path in (symptoms / "written").iterdir():
        if path.name not in ("forum-1.tsv", "notes-1.tsv", "late-1.tsv"):
            path.unlink()
        else:
            path.write_text("".join(path.read_text("utf-8").splitlines(True)[:61]), "utf-8")
    lines = (symptoms / "written" / "forum-1.tsv").read_text("utf-8").splitlines()[1:]
    labels = [["id", "start", "end", "shown", "over", "unscored", "picked_by"]]
    for group in ("support", "personal", "control"):
        posts = [["id", "title", "selftext"]]
        for i, line in enumerate(lines):
            _, shown, text = line.split("\t") if group == "support" else ("", "-", "A day out")
            posts.append([key := f"{group}{i}", text, f"{FILLER} {key}"])
            if zlib.crc32(key.encode()) % 4:
                labels.append([key, 0, len(text), shown, "-", "-", "random"])
        write_table(local / "reddit-top-2013" / group / "forum.csv", posts)
    write_table(symptoms / "labels" / "reddit.tsv", labels, delimiter="\t")
    book = openpyxl.Workbook()
    book.active.title = "Sentence_Labeling"
    book.active.append(["drug_id", "sentence_index", "sentences"])
    for number, text in enumerate(["Dry mouth.", "Dry mouth.", "Headache.", "No sleep."], 1):
        book.active.append([f"Drug.{number}", 1, text])
    (local / "psytar").mkdir()
    book.save(local / "psytar" / "PsyTAR_dataset.xlsx")
    reviews = [["id", "shown", "unscored"], ["drug.2/1", "-", "-"], ["drug.4/1", "sleep", "-"]]
    write_table(symptoms / "labels" / "psytar.tsv", reviews, delimiter="\t")
    write_table(local / "goemotions" / "labels.txt", [["joy"], ["neutral"]])
    write_table(local / "goemotions" / "train.tsv", [["What a day!", 0, "a"]], delimiter="\t")
    settings = srsly.read_yaml(project / "project.yml")
    settings["assets"] = [
        {
            "dest": f"assets/{path.relative_to(local).as_posix()}",
            "checksum": hashlib.md5(path.read_bytes()).hexdigest(),
        }
        for path in local.rglob("*.*")
    ]
    srsly.write_yaml(project / "project.yml", settings)


def run(project, step, **variables):
    options = [f"--vars.{name}={value}" for name, value in (SMALL | variables).items()]
    command = [sys.executable, "-m", "spacy", "project", "run", step, ".", *options]
    return subprocess.run(command, cwd=project, capture_output=True, text=True)


@pytest.fixture(scope="module")
def project(root, tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    for name in COPIED:
        shutil.copytree(root / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(root / name, project)
    make_assets(project)
    result = run(project, "all")
    assert result.returncode == 0, result.stdout + result.stderr
    return project


def test_nothing_that_measures_is_trained_on(project):
    texts = [row["text"] for row in srsly.read_jsonl(project / "corpus" / "train.jsonl")]
    assert "No sleep." in texts and "Dry mouth." not in texts
    for path in (project / "corpus").glob("*-t*.jsonl"):
        assert all(zlib.crc32(row["id"].encode()) % 4 for row in srsly.read_jsonl(path))


def test_the_wheel_scores_users_outside_the_checkout(project, root, tmp_path):
    [wheel] = (project / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        weights = "en_phq9/phq9_heads/model"
        assert archive.read(weights) != (root / weights).read_bytes()
        assert b"library" not in archive.read("en_phq9/vocab/strings.json")
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", site, wheel]
    subprocess.run(install, check=True, capture_output=True)
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}, "text": True}
    where = "import en_phq9, spacy_phq9; print(en_phq9.__file__, spacy_phq9.__file__)"
    assert subprocess.check_output([sys.executable, "-c", where], **options).count(str(site)) == 2
    score = [sys.executable, "-m", "spacy_phq9.cli", "score", "--example", "-o", "users.csv"]
    subprocess.run(score, check=True, **options)
    with (tmp_path / "users.csv").open(encoding="utf-8-sig", newline="") as file:
        scores = [float(row["score"]) for row in csv.DictReader(file) if row["score"]]
    assert len(scores) > 1 and all(0 < score < 1 for score in scores)


def test_the_weak_recipe(project):
    result = run(project, "weak", weak_steps=4)
    assert result.returncode == 0, result.stdout + result.stderr
    assert (project / "training" / "weak" / "model-best" / "phq9_heads" / "model").is_file()


def test_a_changed_asset_stops_the_workflow(project):
    shutil.copytree(project / "local", project / "changed")
    (project / "changed" / "goemotions" / "labels.txt").write_text("other")
    result = run(project, "assets", assets="changed")
    assert result.returncode != 0 and "labels.txt" in result.stderr
