"""What the timed benchmarks share: the mix of posts, and measuring in a fresh process.

As a script, it is that process: `harness.py KIND MODEL DEVICE WARM_UP POSTS` prints the seconds
that `nlp.pipe` takes over the file POSTS.
"""

import argparse
import os
import platform
import random
import re
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import spacy
import srsly
import torch
from spacy.language import Language

import spacy_phq9
from spacy_phq9.ml.encoder.source import find_model
from spacy_phq9.pipeline.loading import use_device

PHQ9 = Path(sysconfig.get_path("scripts")) / "phq9"
MIX = ("support", "personal", "control", "control", "control")
BASELINE_ENCODER = "google-bert/bert-base-uncased"
LIBRARIES = ("en_phq9", "spacy", "spacy-transformers", "transformers", "torch", "onnxruntime")

# A child's peak memory starts at its parent's size, so a small process stands in between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    #: The peak resident memory of the command's largest process.
    megabytes: float
    output: str


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds reddit-top-2013/")
    parser.add_argument("--model", default="en_phq9", help="'rules', a package name or a folder")
    parser.add_argument("--device", default="cpu", choices=("cpu", "cuda"))
    return parser


def draw_mix(pools: Mapping[str, Iterable[str]], count: int) -> list[str]:
    """Distinct texts, with the groups in turn, so that any prefix has the same mix."""
    rng = random.Random(0)
    left = {group: list(dict.fromkeys(texts)) for group, texts in pools.items()}
    for texts in left.values():
        rng.shuffle(texts)
    try:
        return [left[MIX[i % len(MIX)]].pop() for i in range(count)]
    except IndexError:
        sys.exit(f"There is too little Reddit text for a mix of {count:,} posts. Ask for fewer.")


def write_posts(path: Path, texts: Iterable[str]) -> Path:
    srsly.write_jsonl(path, ({"text": text} for text in texts))
    return path


def read_posts(path: str | Path) -> Iterator[str]:
    return (row["text"] for row in srsly.read_jsonl(path))


def count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


def load(kind: str, model: str, device: str) -> Language:
    """`kind` is "baseline", "ceiling", "rules", "exact", "ungated" or "default"."""
    use_device(device)
    if kind == "baseline":
        nlp = spacy.blank("en")
        nlp.add_pipe("transformer", config={"model": {"name": str(find_model(BASELINE_ENCODER))}})
        nlp.initialize()
    elif kind == "ceiling":
        nlp = spacy.blank("en")
        nlp.add_pipe("sentencizer")
    else:
        name = "rules" if kind == "rules" else model
        nlp = spacy_phq9.load(name, exact=kind == "exact", device=device)
        if kind == "ungated" and "phq9_gate" in nlp.pipe_names:
            nlp.disable_pipe("phq9_gate")
    return nlp


def run_command(*command: object) -> Run:
    """Wall time, start-up included."""
    words = list(map(str, command))
    print("Running", *words, file=sys.stderr)
    done = subprocess.run([sys.executable, "-c", LAUNCHER, *words], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"It failed:\n{done.stderr}")
    output, _, last_line = done.stdout.rstrip().rpartition("\n")
    seconds, peak = last_line.split()
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(float(seconds), int(peak) * unit / 1e6, output)


def run_pipe(kind: str, model: str, device: str, warm_up: Path, posts: Path) -> Run:
    """The time of `nlp.pipe` alone, without loading or warming up."""
    run = run_command(sys.executable, __file__, kind, model, device, warm_up, posts)
    return replace(run, seconds=float(run.output.split()[-1]))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---", *["---:"] * (len(header) - 1)], *rows):
        print("|", " | ".join(row), "|")
    print(flush=True)


def print_machine(model: str, device: str) -> None:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    cpu = named[1] if named else platform.processor()
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    use_device(device)
    gpu = f"; {torch.cuda.get_device_name()}" if device == "cuda" else ""
    print(f"Model {model}. {cpu}, {cores} cores, {torch.get_num_threads()} PyTorch threads{gpu}.")
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    print(f"Python {platform.python_version()}, {versions}.\n", flush=True)


def time_pipe(kind: str, model: str, device: str, warm_up: str, posts: str) -> float:
    nlp = load(kind, model, device)
    for path in (warm_up, posts):
        start = time.perf_counter()
        for _ in nlp.pipe(read_posts(path)):
            pass
    return time.perf_counter() - start


if __name__ == "__main__":
    print(time_pipe(*sys.argv[1:]))
