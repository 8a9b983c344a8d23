"""The public-domain Reddit posts that train the shipped pipeline, and those reserved from it."""

import csv
import zlib
from dataclasses import dataclass
from pathlib import Path

from ..errors import Phq9Error
from ..text.words import normalize

GROUPS = ("support", "personal", "control")
_MIN_WORDS = 10


@dataclass(frozen=True)
class RedditPost:
    id: str
    group: str
    #: The title, a blank line and the body. The offsets of our labels point into this.
    text: str
    #: A reserved post is for measuring, and never trains anything.
    reserved: bool

    @property
    def tuning(self) -> bool:
        """Whether the post is in the eighth that picks checkpoints and fits thresholds."""
        return zlib.crc32(self.id.encode()) // 4 % 8 == 0


def read_reddit(folder: Path) -> list[RedditPost]:
    """Read `folder/<group>/<subreddit>.csv`. A body that recurs is reserved if any copy is."""
    rows = []
    for group in GROUPS:
        paths = sorted((folder / group).glob("*.csv"))
        if not paths:
            raise Phq9Error(f"No CSV file in {folder / group}. Run the 'assets' step first.")
        for path in paths:
            with path.open(encoding="utf-8", newline="") as file:
                rows += [
                    (group, row, hash(normalize(row["selftext"])))
                    for row in csv.DictReader(file)
                    if len(row["selftext"].split()) >= _MIN_WORDS
                ]
    reserved = {body for _, row, body in rows if zlib.crc32(row["id"].encode()) % 4 == 0}
    return [
        RedditPost(row["id"], group, f"{row['title']}\n\n{row['selftext']}", body in reserved)
        for group, row, body in rows
    ]
