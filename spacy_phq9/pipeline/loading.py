"""Load a pipeline, with the settings that users change most."""

from pathlib import Path
from typing import Any

import spacy
import torch
from spacy import util
from spacy.language import Language
from thinc.api import Config

from ..errors import Phq9Error
from ..resources import CONFIGS
from ..symptoms import check_subject

_ENCODER_KEYS = {
    "phq9": "encoder",
    "phq9_gate": "model.encoder",
    "phq9_heads": "model.encoder.name",
}


def load(
    model: str | Path = "en_phq9",
    *,
    subject: str | None = None,
    encoder: str | Path | None = None,
    exact: bool = False,
    device: str = "cpu",
) -> Language:
    """Load "rules", a pipeline's package or a pipeline's folder.

    subject: "writer" or "patient"; by default, as the pipeline was saved.
    encoder: The hub name or folder of a copy of the encoder that the pipeline was trained on.
    exact: Read every sentence, at full precision.
    device: "cpu" or "cuda". As with `spacy.require_gpu`, "cuda" holds for later pipelines too.
    """
    use_device(device)
    path = CONFIGS / "rules.cfg" if model == "rules" else _find_pipeline(model) / "config.cfg"
    overrides = get_overrides(util.load_config(path), subject, encoder, exact)
    if model == "rules":
        return util.load_model_from_config(util.load_config(path, overrides), auto_fill=True)
    return spacy.load(model, config=overrides)


def use_device(device: str) -> None:
    if device == "cuda":
        if not torch.cuda.is_available():
            raise Phq9Error("PyTorch finds no GPU. Install a CUDA build of it, or use the CPU.")
        if not spacy.prefer_gpu():
            raise Phq9Error("The device 'cuda' needs CuPy. Install the 'cuda' extra.")
    elif device != "cpu":
        raise Phq9Error(f"Unknown device {device!r}. Use 'cpu' or 'cuda'.")


def get_overrides(
    config: Config, subject: str | None, encoder: str | Path | None, exact: bool
) -> dict[str, Any]:
    """Dotted keys that give these settings to each of our components that takes them."""
    overrides: dict[str, Any] = {}
    if encoder is not None and Path(encoder).is_dir():
        encoder = Path(encoder).resolve()  # The config may be saved, and loaded elsewhere.
    for name, settings in config["components"].items():
        if not settings.get("factory", "").startswith("phq9"):
            continue
        if subject is not None and "subject" in settings:
            overrides[f"components.{name}.subject"] = check_subject(subject)
        if exact and "exact" in settings:
            overrides[f"components.{name}.exact"] = True
        if encoder is not None and (key := _ENCODER_KEYS.get(settings["factory"])):
            overrides[f"components.{name}.{key}"] = str(encoder)
    return overrides


def _find_pipeline(model: str | Path) -> Path:
    path = Path(model)
    if isinstance(model, str) and model.isidentifier() and util.is_package(model):
        path = util.get_package_path(model)
        # `spacy package` puts the pipeline in a folder of the package.
        path = next((config.parent for config in path.glob("*/config.cfg")), path)
    if not (path / "config.cfg").is_file():
        raise Phq9Error(
            f"The model {str(model)!r} is neither a pipeline's folder nor an installed one."
            " Use 'en_phq9', 'rules' or a folder that holds a config.cfg."
        )
    return path
