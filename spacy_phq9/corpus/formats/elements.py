"""Stream the elements of an XML file, mending the raw text that corpora leave in them."""

import codecs
import html
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from ...errors import Phq9Error
from ...users.posts import has_surrogates
from .record import MAX_DEPTH, TOO_DEEP, locate
from .streams import MAX_LINE_LENGTH, describe_undecoded, open_bytes, open_text, read_lines

_HEAD = 2**16
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)""")
_ROOT = re.compile(r"<!--.*?-->|<([A-Za-z][\w.-]*)", re.DOTALL)
_TEXTS = ("text", "title", "info")
# These stay tags inside a text, so that one that is left open cannot swallow the next.
_ROW_ENDS = ("/writing", "/record", "/doc")
_SPECIAL = re.compile(
    r"<!\[CDATA\[|\]\]>|<(?=(?P<tag>/?\w+)(?:\s[^<>]*)?(?<!/)>|)"
    r"|&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,32};)?"
)
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class MalformedXml(Phq9Error):
    """The file was read, but is not XML that can be used."""

    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(locate(path, line, problem))
        self.line, self.problem = line, problem


class Found(NamedTuple):
    element: Element
    line: int
    #: The attributes of the elements around it.
    context: dict[str, str]


def find_root(path: Path, encoding: str) -> str | None:
    """The tag of the outermost element, in lower case."""
    with open_text(path, _choose_encoding(path, encoding)) as file:
        return next((m[1].lower() for m in _ROOT.finditer(file.read(_HEAD)) if m[1]), None)


def read_elements(path: Path, encoding: str, wanted: Collection[str]) -> Iterator[Found]:
    """Yield each `wanted` element. Tags and the names of attributes come in lower case."""
    encoding = _choose_encoding(path, encoding)
    builder, mender = _Builder(wanted), _Mender()
    parser = DefusedXMLParser(target=builder)
    size = 0
    problem: str | None
    # Blank lines may not come before the declaration.
    skipped = 0
    for builder.line, line in enumerate(read_lines(path, encoding), 1):
        if builder.line == skipped + 1 and not (line := line.lstrip()):
            skipped += 1
            continue
        size += len(line)
        if size > MAX_LINE_LENGTH:
            problem = f"An element is over the limit of {MAX_LINE_LENGTH:,} characters. Split it."
        elif has_surrogates(line):
            problem = describe_undecoded(encoding)
        else:
            problem = _feed(parser, mender.mend(line))
        if problem:
            raise MalformedXml(path, builder.line, problem)
        if builder.found:
            yield from builder.found
            builder.found, size = [], 0
    if problem := _feed(parser, None):
        raise MalformedXml(path, builder.line, problem)
    yield from builder.found


def get_text(element: Element, tag: str) -> str | None:
    child = element.find(tag)
    return None if child is None else "".join(child.itertext())


def _choose_encoding(path: Path, encoding: str) -> str:
    """The one that the file declares, unless another than the default was asked for."""
    if encoding == "utf-8":
        with open_bytes(path) as file, suppress(LookupError):
            if declared := _DECLARED.match(file.read(200)):
                "<".encode(declared[1].decode())
                return codecs.lookup(declared[1].decode()).name
    return encoding


def _feed(parser: DefusedXMLParser, text: str | None) -> str | None:
    """What is wrong, if anything. `None` ends the file."""
    try:
        parser.close() if text is None else parser.feed(text)
    except ParseError as error:
        cause = "it ends too soon" if text is None else ErrorString(error.code)
        return f"This is not well-formed XML ({cause}). Mend it, or fetch the file again."
    except DefusedXmlException:
        return "XML entities may not be declared. Write their text in place."
    except RecursionError:
        return TOO_DEEP
    return None


class _Builder:
    """A parser's target that keeps only the wanted elements, and the path to the present one."""

    def __init__(self, wanted: Collection[str]) -> None:
        self.found: list[Found] = []
        self.line = 0
        self._wanted = wanted
        self._tree = TreeBuilder()
        self._open: list[tuple[Element, int]] = []
        self.data = self._tree.data

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) >= MAX_DEPTH:
            raise RecursionError
        folded = {name.lower(): value.strip() for name, value in attributes.items()}
        self._open.append((self._tree.start(tag.lower(), folded), self.line))

    def end(self, tag: str) -> None:
        self._tree.end(tag.lower())
        element, line = self._open.pop()
        if element.tag in self._wanted:
            context = {k: v for parent, _ in self._open for k, v in parent.attrib.items()}
            self.found.append(Found(element, line, context))
            if self._open:
                self._open[-1][0].remove(element)


class _Mender:
    """Escapes what a corpus left raw in its texts, as in "Q&A <3"."""

    def __init__(self) -> None:
        self._in_cdata = False
        #: The tag that ends the text that is open, if one is.
        self._end: str | None = None

    def mend(self, line: str) -> str:
        return _SPECIAL.sub(self._escape, _ILLEGAL.sub(" ", line))

    def _escape(self, match: re.Match[str]) -> str:
        raw, tag = match[0], (match["tag"] or "").lower()
        if self._in_cdata or raw == "<![CDATA[":
            self._in_cdata = raw != "]]>"
            return raw
        if raw == "<" and (not self._end or tag in (self._end, *_ROW_ENDS)):
            self._end = f"/{tag}" if tag in _TEXTS else None
            return raw
        return "".join(f"&#{ord(c)};" for c in _ILLEGAL.sub(" ", html.unescape(raw)))
