"""The folders that ship with the library: inside the package in a wheel, beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "patterns").is_dir() else _PACKAGE.parent

CONFIGS = _ROOT / "configs"
EXAMPLES = _ROOT / "examples"
PATTERNS = _ROOT / "patterns"
