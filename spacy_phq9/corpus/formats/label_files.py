"""Labels that lie apart from the texts: eRisk's lists and n2c2 2008's judgments."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from ...errors import Phq9Error
from ...users.posts import has_surrogates
from .elements import find_root, read_elements
from .record import locate
from .streams import describe_undecoded, get_ending, read_lines

_LABEL_LINE = re.compile(r"""\s*"?([^\s,;"]+)"?[\s,;]+"?([01])(?:\.0)?"?[\s,;]*""")
_DISEASES = {"osteoarthritis": "oa"}
# As in the KOTI paper. N (denied) and Q (questionable) are too few to be classes.
_CLASSES = {"Y": "yes", "U": "unmentioned", "N": None, "Q": None}


def is_label_file(path: Path, encoding: str) -> bool:
    if get_ending(path) == ".xml":
        return find_root(path, encoding) == "diseaseset"
    if get_ending(path) != ".txt":
        return False
    # By the first lines alone, so that a slip further down is reported.
    lines = (line for line in read_lines(path, encoding) if line.strip())
    first = list(islice(lines, 2))
    return bool(first) and all(map(_LABEL_LINE.fullmatch, first))


def read_label_lists(paths: Iterable[Path], encoding: str) -> dict[str, str]:
    """Each user's "0" or "1"."""
    labels: dict[str, str] = {}
    for path in paths:
        for number, line in enumerate(read_lines(path, encoding), 1):
            match = _LABEL_LINE.fullmatch(line)
            if has_surrogates(line):
                problem = describe_undecoded(encoding)
            elif match and labels.setdefault(match[1], match[2]) != match[2]:
                problem = "An earlier line gave this user the other label. Give them one."
            elif match or not line.strip() or (number == 1 and "label" in line.lower()):
                continue
            else:
                problem = "This is not a user and a label. Write each line as 'subject12 1', or 0."
            raise Phq9Error(locate(path, number, problem))
    return labels


def read_judgments(paths: list[Path], disease: str, encoding: str) -> dict[str, str]:
    """The class of each note whose textual judgment for `disease` is Y or U."""
    wanted = _DISEASES.get(disease.lower(), disease.lower())
    judgments: dict[str, str] = {}
    diseases = set()
    for path in paths:
        for doc, line, context in read_elements(path, encoding, ("doc",)):
            if context.get("source", "").lower() != "textual":
                continue
            diseases.add(name := context.get("name", ""))
            if name.lower() != wanted:
                continue
            judgment = doc.get("judgment", "").upper()
            if judgment not in _CLASSES or not doc.get("id"):
                problem = "This is not a note's id and a judgment of Y, N, Q or U. Mend it."
                raise Phq9Error(locate(path, line, problem))
            if judgments.setdefault(doc.attrib["id"], judgment) != judgment:
                problem = "An earlier line gave this note another judgment. Give it one."
                raise Phq9Error(locate(path, line, problem))
    if not judgments:
        raise Phq9Error(
            f"{paths[0]}: There are no textual judgments of {disease!r}, only of "
            f"{', '.join(sorted(diseases)) or 'nothing'}. Choose another task, or leave this out."
        )
    return {note: label for note, value in judgments.items() if (label := _CLASSES[value])}
