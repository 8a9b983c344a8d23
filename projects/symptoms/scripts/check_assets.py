"""Fetch the assets, or take a local folder of them, and fail unless every checksum is right."""

from pathlib import Path

import srsly
import typer
from weasel.cli.assets import project_assets
from weasel.util import get_checksum


def main(folder: Path) -> None:
    if folder == Path("assets"):
        project_assets(Path.cwd())  # It exits with 0 even if a file is missing or wrong.
    for asset in srsly.read_yaml("project.yml")["assets"]:
        path = folder / Path(asset["dest"]).relative_to("assets")
        if not path.is_file():
            raise SystemExit(f"{path} is missing. Fetch it from the address in project.yml.")
        if get_checksum(path) != asset["checksum"]:
            raise SystemExit(f"{path} is not the file that project.yml pins. Fetch it again.")


if __name__ == "__main__":
    typer.run(main)
