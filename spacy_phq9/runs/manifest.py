"""The small file beside an output that says how it was made."""

import json
import platform
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..corpus.files import get_manifest_path
from ..corpus.source import Source
from ..corpus.writers import replace_when_done
from .engine import Run
from .fingerprints import LIBRARIES, hash_file

FORMAT_VERSION = 1

# The settings that can name a person.
_IDENTIFYING = ("users", "labels", "paths", "assessments")


def remove_manifest(output: Path) -> None:
    """For an output that no run made, so that an earlier run's file does not pass for its own."""
    get_manifest_path(output).unlink(missing_ok=True)


def write_manifest(
    run: Run, output: Path, command: str, settings: Mapping[str, Any], *, anonymous: bool
) -> None:
    model = {
        "name": f"{run.nlp.meta['lang']}_{run.nlp.meta['name']}",
        "version": run.nlp.meta["version"],
        "components": run.nlp.pipe_names,
        "fingerprint": run.fingerprints["model"],
    }
    write_run_file(
        run.survey.source,
        output,
        command,
        settings,
        dict(sorted(run.counts.items())),
        anonymous=anonymous,
        model=model,
        fingerprint=run.fingerprints["input"],
    )


def write_run_file(
    source: Source,
    output: Path,
    command: str,
    settings: Mapping[str, Any],
    counts: Mapping[str, Any],
    *,
    anonymous: bool,
    model: Mapping[str, Any] | None = None,
    fingerprint: str | None = None,
) -> None:
    """With `anonymous`, leave out user ids and the input's names, which are often ids too."""
    reading = {"paths": source.paths, **source.settings}
    settings = dict(settings)
    if anonymous:
        for part in (reading, settings):
            part.update({name: None for name in _IDENTIFYING if part.get(name)})
    manifest = {
        "format": FORMAT_VERSION,
        "command": command,
        "versions": {
            "python": platform.python_version(),
            **{name: version(name) for name in LIBRARIES},
        },
        "system": f"{platform.system()} {platform.machine()}",
        "model": model,
        "settings": settings,
        "input": {"files": len(source.files), **reading, "fingerprint": fingerprint},
        "counts": asdict(source.counts) | dict(counts),
        "output": {"bytes": output.stat().st_size, "sha256": hash_file(output)},
    }
    with replace_when_done(get_manifest_path(output)) as path:
        path.write_text(json.dumps(manifest, indent=2, default=str) + "\n", encoding="utf-8")
