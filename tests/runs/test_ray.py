import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from transformers import BertConfig, BertForMaskedLM

from spacy_phq9 import Phq9Error
from spacy_phq9.runs import symptoms
from spacy_phq9.runs.cluster import connect
from spacy_phq9.users import workers

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals"),
]


@pytest.fixture
def chunk_size():
    """The real one, as Ray's reader is in another process."""
    return workers._CHUNK_POSTS


@pytest.fixture(scope="module", autouse=True)
def cluster():
    """A private Ray, started as `--engine ray` starts one. The tests' runs then share it."""
    with pytest.MonkeyPatch.context() as patch:
        # Ray lowers its workers' priority, so any other busy process would starve them.
        patch.setenv("RAY_worker_niceness", "0")
        with connect(cpus=2):
            import ray

            scratch = Path(ray._private.worker._global_node.temp_dir)
            yield ray
    assert not scratch.exists()


def test_it_listens_only_on_loopback_and_runs_no_usage_reporter(cluster):
    import psutil  # Ray brings its own copy.

    processes = psutil.Process().children(recursive=True)
    processes = [process for process in processes if process.status() != psutil.STATUS_ZOMBIE]
    sockets = [socket for process in processes for socket in process.net_connections()]
    hosts = {address.ip for s in sockets for address in (s.laddr, s.raddr) if address}
    assert hosts and hosts <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    commands = [" ".join(process.cmdline()) for process in processes]
    assert not any("dashboard.py" in command for command in commands)
    assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"


def assert_same_bytes(phq9, command, model):
    phq9(f"{command} --limit 30 -o local.jsonl", model)
    phq9(f"{command} --limit 30 -o ray.jsonl --engine ray", model)
    assert Path("ray.jsonl").read_bytes() == Path("local.jsonl").read_bytes()


def test_score_gives_the_local_engines_bytes(phq9):
    assert_same_bytes(phq9, "score", "en_phq9")


def test_notes_give_the_local_engines_bytes(phq9):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "yes", "no", "zeppelin"]
    config = BertConfig(
        vocab_size=len(pieces), hidden_size=8, num_hidden_layers=1, num_attention_heads=1
    )
    BertForMaskedLM(config).save_pretrained("lm")
    Path("lm/vocab.txt").write_text("\n".join(pieces))
    task = 'template = "[MASK]"\nkeywords = ["zeppelin"]\nclasses = ["yes", "no"]'
    Path("task.toml").write_text(task)
    assert_same_bytes(phq9, "notes classify --task task.toml", "lm")
    assert '"keyword_found": true' in Path("ray.jsonl").read_text()


def test_symptoms_survive_a_killed_worker_and_a_failed_run_resumes(phq9, folder, monkeypatch):
    log, real_find = folder / "log", symptoms._find

    def find(nlp, texts):
        with log.open("a") as file:
            print(os.getpid(), id(nlp), file=file)
        if len(texts) == 10:
            raise KeyError("I hate myself.")
        with suppress(FileExistsError):
            (folder / "killed").touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return real_find(nlp, texts)

    with monkeypatch.context() as patch, pytest.raises(Phq9Error, match="met KeyError") as error:
        patch.setattr(symptoms, "_find", find)
        phq9("symptoms -o ray.jsonl --engine ray --workers 2")
    assert "hate" not in str(error.value) and Path("killed").exists()
    pipelines = {tuple(line.split()) for line in log.read_text().splitlines()}
    assert len(pipelines) == len(dict(pipelines)) > 1  # One for each process.

    assert "Reusing 2 of 3" in phq9("symptoms -o ray.jsonl")
    phq9("symptoms -o local.jsonl")
    assert Path("ray.jsonl").read_bytes() == Path("local.jsonl").read_bytes()


def test_cuda_needs_a_gpu_in_the_cluster(phq9, cluster):
    if cluster.cluster_resources().get("GPU"):
        pytest.skip("needs a machine with no GPU")
    with pytest.raises(Phq9Error, match="Ray has no GPU"):
        phq9("symptoms --engine ray --device cuda")
