"""Run the manual's examples: each page's blocks in order, in a folder with only examples/.

A block with `<!-- not run -->` above it needs data, a GPU or a long time. Its commands are parsed.
"""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from spacy_phq9.cli import app

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("projects/*/README.md")])
BLOCK = re.compile(r"^(<!-- not run -->\n+)?```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A line that needs no shell. It runs in this process, which saves importing spaCy again.
COMMAND = re.compile(r"^(phq9 [^|<>&$*\n]*)$", re.MULTILINE)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")


def each_page(test):
    return pytest.mark.parametrize("page", PAGES, ids=lambda p: p.relative_to(ROOT).as_posix())(
        test
    )


def read_blocks(page):
    return BLOCK.findall(page.read_text("utf-8").replace("\\\n", " "))


def run_shell(script):
    for part in filter(str.strip, COMMAND.split(script)):
        if COMMAND.fullmatch(part):
            arguments = shlex.split(part, comments=True)[1:]
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
        else:
            subprocess.run(["bash", "-eo", "pipefail", "-c", part], check=True)


@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    blocks = [(kind, code) for skipped, kind, code in read_blocks(page) if not skipped]
    if not blocks:
        pytest.skip("nothing to run")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for kind, code in blocks:
        if kind == "python":
            exec(compile(code, str(page), "exec"), names)
        else:
            run_shell(code)


@each_page
def test_commands_and_their_flags_exist(page):
    lines = [
        line for _, kind, code in read_blocks(page) if kind == "sh" for line in code.split("\n")
    ]
    for line in (line for line in lines if line.startswith("phq9 ")):
        command, words = typer.main.get_command(app), re.split(" [|#>&]", line)[0].split()[1:]
        while hasattr(command, "commands") and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {name for p in command.params for name in p.opts + p.secondary_opts} | {"--help"}
        assert {word for word in words if word.startswith("--")} <= known, line


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in LINK.findall(re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert anchor in slugs, f"{path}#{anchor}"
