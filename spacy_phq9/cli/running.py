"""The options of a run, and what the commands that make one share."""

import errno
import gc
import os
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from ..corpus.files import get_manifest_path
from ..corpus.source import Source
from ..corpus.writers import check_output
from ..errors import Phq9Error
from ..runs.engine import Engine, Run, start_run
from ..runs.job import Job, R
from ..runs.manifest import write_manifest
from ..users.privacy import Privacy
from .groups import panel
from .reading import report_counts
from .terminal import print_note, show_progress

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_option = panel("Running")


@dataclass(frozen=True)
class RunOptions:
    """The arguments of `start_run`."""

    workers: Annotated[
        int | None, _option("Processes: 1, or on Ray one for each CPU or GPU.", "N", min=1)
    ] = None
    engine: Annotated[str, _option("'local', or 'ray' with the extra of that name.", "NAME")] = (
        "local"
    )
    address: Annotated[
        str | None, _option("The Ray cluster to join. With none, one starts here.", "HOST:PORT")
    ] = None
    features: Annotated[
        Path | None, _option("Keep what the model finds here, for later runs. No text.", "DIR")
    ] = None
    restart: Annotated[bool, _option("Discard what earlier runs stored.", None, "--restart")] = (
        False
    )

    def __post_init__(self) -> None:
        if self.engine not in ("local", "ray"):
            raise Phq9Error(f"Unknown engine {self.engine!r}. Use 'local' or 'ray'.")
        if self.address and self.engine != "ray":
            raise Phq9Error("--address names a Ray cluster. Add --engine ray.")

    @contextmanager
    def start(
        self,
        job: Job[R],
        source: Source,
        output: Path | None,
        *,
        command: str,
        settings: Mapping[str, Any],
        anonymous: bool = False,
        by_user: bool = False,
        other_inputs: Iterable[Path] = (),
    ) -> Iterator[Run[R]]:
        """Check the input and load the model. Write the output within the block.

        `command`, `settings` and `anonymous` are for `write_manifest`.
        """
        if output:
            check_output(get_manifest_path(output), [*source.files, *other_inputs], [".json"])
        with (
            _explain_stop(resumable=bool(output or self.features)),
            start_run(
                job,
                source,
                output,
                by_user=by_user,
                engine=Engine(self.engine == "ray", self.workers, self.address),
                features=self.features,
                restart=self.restart,
            ) as run,
            _freeze_heap(),
        ):
            report_counts(source)
            if run.reused:
                chunks = len(run.survey.chunks)
                print_note(f"Reusing {run.reused:,} of {chunks:,} chunks of {job.unit}.")
            # Rows that stream to the terminal would tear the bar.
            bar = by_user or bool(output) or not sys.stdout.isatty()
            with closing(_track(run.records, run.survey.posts, job.unit, bar)) as run.records:
                yield run
            if output:
                settings = {**settings, "engine": self.engine, "workers": self.workers}
                write_manifest(run, output, command, settings, anonymous=anonymous)


def describe_privacy(privacy: Privacy) -> dict[str, bool]:
    """For a run's settings, which never hold the key."""
    return {"pseudonymize": privacy.key is not None, "no_text": privacy.no_text}


def _track(
    records: Iterable[Any], total: int, unit: str, enabled: bool
) -> Generator[Any, None, None]:
    with show_progress(total, unit=unit, enabled=enabled) as track:
        yield from track(records)


@contextmanager
def _explain_stop(*, resumable: bool) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if resumable:
            print_note("Stopped. The same command resumes.")
        raise
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        again = "the same command resumes" if resumable else "run again"
        cause = os.strerror(error.errno)
        raise Phq9Error(f"Cannot write ({cause}). Free some room, and {again}.") from None


@contextmanager
def _freeze_heap() -> Iterator[None]:
    """Spare the collector from walking all of PyTorch and the model, over and over."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
