"""The small file beside an output that says how it was made."""

import json
import platform
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..corpus.writers import replace_when_done
from .engine import Run
from .fingerprints import LIBRARIES, hash_file

FORMAT_VERSION = 1

# The settings of a source that can name a person.
_IDENTIFYING = ("users", "labels", "paths")


def get_manifest_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.run.json")


def write_manifest(
    run: Run, output: Path, command: str, settings: Mapping[str, Any], *, anonymous: bool
) -> None:
    """With `anonymous`, leave out user ids and the input's names, which are often ids too."""
    source = run.survey.source
    reading = {"paths": source.paths, **source.settings}
    if anonymous:
        reading |= {name: None for name in _IDENTIFYING if reading.get(name)}
    manifest = {
        "format": FORMAT_VERSION,
        "command": command,
        "versions": {
            "python": platform.python_version(),
            **{name: version(name) for name in LIBRARIES},
        },
        "system": f"{platform.system()} {platform.machine()}",
        "model": {
            "name": f"{run.nlp.meta['lang']}_{run.nlp.meta['name']}",
            "version": run.nlp.meta["version"],
            "components": run.nlp.pipe_names,
            "fingerprint": run.fingerprints["model"],
        },
        "settings": dict(settings),
        "input": {"files": len(source.files), **reading, "fingerprint": run.fingerprints["input"]},
        "counts": asdict(source.counts) | dict(sorted(run.counts.items())),
        "output": {"bytes": output.stat().st_size, "sha256": hash_file(output)},
    }
    with replace_when_done(get_manifest_path(output)) as path:
        path.write_text(json.dumps(manifest, indent=2, default=str) + "\n", encoding="utf-8")
