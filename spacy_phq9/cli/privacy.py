"""The options of every command whose output holds ids or quotations."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ..errors import Phq9Error
from ..users.columns import USUAL_NAMES, Columns, find_columns
from ..users.privacy import Privacy, make_privacy
from .groups import panel
from .terminal import print_warning

# The layouts of Reddit, X and eRisk have these beside the usual names.
_OTHER_TEXTS = ("title", "full_text")
_OTHER_IDS = ("id_str", "author_fullname", "permalink")

_option = panel("Privacy")


@dataclass(frozen=True)
class PrivacyOptions:
    """The arguments of `make_privacy`."""

    pseudonymize: Annotated[
        bool,
        _option("Replace user and post ids by hashes, under a fresh key.", None, "--pseudonymize"),
    ] = False
    key_file: Annotated[
        Path | None, _option("Hash them under this key, the same in every run.", "FILE")
    ] = None
    no_text: Annotated[bool, _option("Keep every quotation out.", None, "--no-text")] = False

    @property
    def files(self) -> list[Path]:
        """The inputs that these options name, which no output may replace."""
        return [self.key_file] if self.key_file else []

    def make_privacy(self, columns: Columns) -> Privacy:
        """Call it once for a run: it draws the key, checks `--keep` and prints the warnings."""
        return make_privacy(
            self.pseudonymize, self.read_key(columns), self.no_text, warn=print_warning
        )

    def read_key(self, columns: Columns) -> bytes | None:
        """The key file's, once `--keep` is checked."""
        key = _read_key(self.key_file) if self.key_file else None
        hashing = self.pseudonymize or key is not None
        if self.no_text:
            _refuse_kept(columns, ["text"], _OTHER_TEXTS, "text past --no-text")
        if hashing:
            _refuse_kept(columns, ["user", "id"], _OTHER_IDS, "ids past --pseudonymize")
        if columns.keep and (hashing or self.no_text):
            print_warning(
                f"Kept columns go out as they are. Check them: {', '.join(columns.keep)}."
            )
        return key


def _read_key(path: Path) -> bytes:
    if path.is_dir() or not path.exists() or not (key := path.read_bytes().strip()):
        raise Phq9Error(f"{path}: There is no key here. Make one: openssl rand -hex 32 > {path}")
    return key


def _refuse_kept(columns: Columns, roles: list[str], others: tuple[str, ...], leak: str) -> None:
    names = [name for role in roles for name in (getattr(columns, role), *USUAL_NAMES[role])]
    if found := find_columns(columns.keep, (*filter(None, names), *others)):
        raise Phq9Error(f"--keep {found[0]} would carry {leak}. Leave one of them out.")
