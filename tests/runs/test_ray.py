import os
import signal
from dataclasses import replace
from pathlib import Path

import pytest

from spacy_phq9 import Phq9Error
from spacy_phq9.corpus.source import Source
from spacy_phq9.runs.cluster import connect
from spacy_phq9.runs.engine import Engine, start_run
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


def test_ray_gives_the_local_engines_bytes(phq9):
    phq9("score -o local.jsonl", "en_phq9")
    phq9("score -o ray.jsonl --engine ray --workers 2", "en_phq9")
    assert Path("ray.jsonl").read_bytes() == Path("local.jsonl").read_bytes()


def test_a_killed_worker_is_replaced_and_a_failed_run_resumes(job, folder):
    source, output, log = Source(["a.jsonl", "b.jsonl"]), Path("out.jsonl"), folder / "log"

    def find(nlp, texts):
        if len(texts) == 10:
            raise KeyError("I hate myself.")
        with log.open("a") as file:
            print(os.getpid(), id(nlp), file=file)
        if len(log.read_text().splitlines()) == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return job.find(nlp, texts)

    failing, engine = replace(job, find=find), Engine(ray=True, workers=1)
    with (
        pytest.raises(Phq9Error, match="met KeyError") as error,
        start_run(failing, source, output, engine=engine) as run,
    ):
        list(run)
    assert "hate" not in str(error.value)
    first, killed, *_, replacement = log.read_text().splitlines()
    assert first == killed != replacement

    with start_run(job, source, output) as resumed, start_run(job, source) as whole:
        assert resumed.reused == 2 and list(resumed) == list(whole)


def test_cuda_needs_a_gpu_in_the_cluster(phq9, cluster):
    if cluster.cluster_resources().get("GPU"):
        pytest.skip("needs a machine with no GPU")
    with pytest.raises(Phq9Error, match="Ray has no GPU"):
        phq9("symptoms --engine ray --device cuda")
