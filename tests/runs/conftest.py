import json
import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_phq9.cli import app
from spacy_phq9.runs import symptoms
from spacy_phq9.users import workers

TEXTS = [
    "I can't sleep.",
    "The zeppelin was late again.",
    "I hate myself.",
    "I would never kill myself.",
    "My sister has no appetite.",
    "",
]
_load_once = cache(symptoms._load)


@pytest.fixture(autouse=True)
def shared_pipelines(monkeypatch):
    """Loading costs more than these small runs do."""
    monkeypatch.setattr(symptoms, "_load", _load_once)


@pytest.fixture
def chunk_size(monkeypatch):
    monkeypatch.setattr(workers, "_CHUNK_POSTS", 100)
    return 100


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, chunk_size):
    """The working folder, with two chunks and ten posts in a.jsonl and b.jsonl."""
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    for name, count in (("a", chunk_size + 50), ("b", chunk_size - 40)):
        rows = (
            {
                "id": f"{name}-{i}",
                "user": f"walrus{rng.randrange(8)}",
                "time": 1_700_000_000 + rng.randrange(5_000_000),
                "text": rng.choice(TEXTS),
            }
            for i in range(count)
        )
        Path(f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tmp_path


@pytest.fixture(scope="session")
def phq9():
    """Run a command on both files in this process, and give what it said on standard error."""

    def run(command, model="rules"):
        arguments = [*command.split(), "a.jsonl", "b.jsonl", "--model", model]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stderr

    return run


@pytest.fixture
def job(rules):
    return replace(symptoms.make_job(), load=lambda device: rules)
