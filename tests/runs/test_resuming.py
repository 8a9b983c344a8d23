import hashlib
import json
import os
import signal
import socket
import stat
import subprocess
import sys
import zlib
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
import spacy

from spacy_phq9 import Phq9Error
from spacy_phq9.corpus.source import Source
from spacy_phq9.runs.engine import Engine, start_run
from spacy_phq9.runs.fingerprints import fingerprint_model
from spacy_phq9.scratch import make_scratch

FILES = ["a.jsonl", "b.jsonl"]
OUTPUT = Path("out.jsonl")
STORE = Path(".out.jsonl.phq9")

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits and modes")

KILL_AFTER_TWO_CHUNKS = """
import os, signal
from spacy_phq9.cli import main
from spacy_phq9.runs.store import Store
from spacy_phq9.users import workers

def write(self, index, data, write=Store.write):
    write(self, index, data)
    if index == 1:
        os.kill(os.getpid(), signal.SIGKILL)

Store.write = write
workers._CHUNK_POSTS = 100
main()
"""


def list_folder():
    return {path.name for path in Path().iterdir()} - set(FILES)


def interrupt(job):
    """Leave the first chunk stored."""
    with pytest.raises(KeyboardInterrupt), start_run(job, Source(FILES), OUTPUT) as run:
        next(iter(run))
        raise KeyboardInterrupt


def finish(job, **options):
    with start_run(job, Source(FILES), OUTPUT, **options) as run:
        return run.reused, list(run)


@posix
def test_a_killed_run_leaves_only_private_files_and_resumes(phq9):
    command = ["symptoms", *FILES, "--model", "rules", "-o", "out.csv"]
    done = subprocess.run([sys.executable, "-c", KILL_AFTER_TWO_CHUNKS, *command])
    assert done.returncode == -signal.SIGKILL
    assert len(list_folder()) == 2 and not Path("out.csv").exists()
    assert not any(Path(name).stat().st_mode & 0o077 for name in list_folder())

    assert "Reusing 2 of 3" in phq9("symptoms -o out.csv")
    assert list_folder() == {"out.csv", "out.csv.run.json"}
    phq9("symptoms -o whole.csv")
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert Path("out.csv.run.json").read_bytes() == Path("whole.csv.run.json").read_bytes()
    assert Path("out.csv").stat().st_mode == Path("a.jsonl").stat().st_mode


@posix
@pytest.mark.parametrize(
    ("name", "room", "note"), [("out.parquet", 10_000, "Reusing 3 of 3"), ("out.csv", 250, "")]
)
def test_a_full_disk_keeps_the_old_output_and_resumes(phq9, name, room, note):
    import resource

    phq9(f"score -o {name}")
    whole = Path(name).read_bytes()
    Path(name).write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(Phq9Error, match="Free some room, and the same command resumes"):
            phq9(f"score -o {name}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert Path(name).read_text() == "old"
    assert note in phq9(f"score -o {name}")
    assert Path(name).read_bytes() == whole
    assert list_folder() == {name, f"{name}.run.json"}


def test_only_missing_and_damaged_chunks_are_computed(job):
    sizes = []

    def find(nlp, texts):
        sizes.append(len(texts))
        return job.find(nlp, texts)

    _, whole = finish(job, features=Path("kept"))
    first, _, last = sorted(Path("kept").glob("*.chunk"))
    first.write_bytes(first.read_bytes()[:-5])
    last.unlink()
    assert finish(replace(job, find=find), features=Path("kept")) == (1, whole)
    assert sizes == [100, 10]


@pytest.mark.parametrize("change", ["text", "user", "model", "format"])
def test_stored_features_are_refused_after_a_change(job, patient_rules, change):
    interrupt(job)
    path, old, new = {
        "text": (Path("b.jsonl"), "late", "slow"),
        "user": (Path("b.jsonl"), "walrus1", "walrus2"),
        "model": (Path("b.jsonl"), "", ""),
        "format": (STORE / "features.json", '"format": ', '"format": 9'),
    }[change]
    path.write_text(path.read_text().replace(old, new))
    if change == "model":
        job = replace(job, load=lambda device: patient_rules)
    named = "input" if change in ("text", "user") else change
    with pytest.raises(Phq9Error, match=f"{named}.*--restart"):
        finish(job)
    assert finish(job, restart=True)[0] == 0
    assert not list_folder()


def test_a_fingerprint_covers_weights_and_an_encoder_folder(job, folder):
    Path("encoder").mkdir()
    Path("encoder/config.json").touch()
    nlp = spacy.blank("en")
    nlp.add_pipe("span_ruler", config={"spans_key": str(folder / "encoder")})
    seen = {fingerprint_model(nlp, job)}
    nlp.get_pipe("span_ruler").add_patterns([{"label": "a", "pattern": "b"}])
    seen.add(fingerprint_model(nlp, job))
    for weights in (b"1", b"2", b"2"):
        Path("encoder/model.safetensors").write_bytes(weights)
        seen.add(fingerprint_model(nlp, job))
    assert len(seen) == 4


@pytest.mark.parametrize("rows", [40, 50, 100])
def test_input_that_changes_during_a_run_stops_it(job, rows):
    with pytest.raises(Phq9Error, match="changed during"), start_run(job, Source(FILES)) as run:
        lines = ['{"text": "Hello."}\n'] * rows
        lines[:60] = Path("b.jsonl").read_text().splitlines(keepends=True)[:rows]
        Path("b.jsonl").write_text("".join(lines))
        list(run)


def test_a_second_run_on_one_output_is_turned_away(job):
    with start_run(job, Source(FILES), OUTPUT) as run:
        posts = list(islice(run, 5))
        with pytest.raises(Phq9Error, match="Another run"):
            finish(job, restart=True)
        assert run.scratch.is_dir() and len(list(STORE.glob("*.chunk"))) == 1
        assert len(posts + list(run)) == 210


def test_kept_features_serve_other_commands_and_hold_no_text(phq9):
    phq9("symptoms --features kept")
    assert "Reusing 3 of 3" in phq9("score --features kept --top 1 -o reused.jsonl")
    phq9("score --top 1 -o fresh.jsonl")
    assert Path("reused.jsonl").read_bytes() == Path("fresh.jsonl").read_bytes()
    stored = b"".join(zlib.decompress(path.read_bytes()) for path in Path("kept").glob("*.chunk"))
    assert b"self_esteem" in stored
    assert not any(word in stored for word in (b"zeppelin", b"hate myself", b"walrus", b"sister"))
    assert os.name != "posix" or stat.S_IMODE(Path("kept").stat().st_mode) == 0o700


def test_the_run_file_cites_the_output_and_names_no_one(phq9):
    Path("key").write_text("0123456789abcdef" * 2)
    phq9("score --user walrus3 --key-file key -o out.jsonl")
    text = Path("out.jsonl.run.json").read_text()
    assert not any(word in text for word in ("walrus", "0123456789abcdef", "a.jsonl"))
    run = json.loads(text)
    assert run["output"]["sha256"] == hashlib.sha256(OUTPUT.read_bytes()).hexdigest()
    assert run["counts"]["posts"] == json.loads(OUTPUT.read_text())["posts"]
    assert (run["counts"]["rows_ok"], run["settings"]["pseudonymize"]) == (1, True)
    assert run["versions"]["spacy"] == spacy.__version__
    Path("walrus.csv").write_text("user,date,phq9\nwalrus3,2024-03-04,12\n")
    phq9("score --user walrus3 --assessments walrus.csv --pseudonymize -o out.jsonl")
    run = json.loads(Path("out.jsonl.run.json").read_text())
    assert run["settings"]["assessments"] is None and "walrus" not in str(run)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--timeline b.jsonl", "would replace an input"),
        ("-o out.csv --timeline ./out.csv", "Two outputs"),
        ("-o key --key-file key", "would replace an input"),
        ("-o out.csv --key-file out.csv.run.json", "would replace an input"),
        ("--features . --restart", "something other than features"),
        ("--features none/kept", "no folder"),
        ("--engine spark", "Unknown engine"),
        ("--address auto", "Add --engine ray"),
    ],
)
def test_mistakes_change_no_file(phq9, flags, message):
    for name in ("key", "out.csv.run.json"):
        Path(name).write_text("0123456789abcdef")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(Phq9Error, match=message):
        phq9(f"score {flags}")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_ray_must_be_installed(job, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(Phq9Error, match="pip install"):
        finish(job, engine=Engine(ray=True))


def test_a_cluster_that_does_not_answer_is_an_error(phq9):
    with socket.socket() as closed, pytest.raises(Phq9Error, match="Cannot join Ray"):
        closed.bind(("127.0.0.1", 0))
        phq9(f"symptoms --engine ray --address 127.0.0.1:{closed.getsockname()[1]}")


def test_a_sweep_takes_only_scratch_that_no_process_holds(folder):
    script = (
        "import os, pathlib; from spacy_phq9.scratch import make_scratch\n"
        "with make_scratch(pathlib.Path()) as f: (f / 'posts').touch(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    (left,) = list_folder()
    Path("phq9-notes").mkdir()
    with make_scratch(folder) as first, make_scratch(folder) as second:
        assert list_folder() == {"phq9-notes", first.name, second.name} - {left}
    assert list_folder() == {"phq9-notes"}
