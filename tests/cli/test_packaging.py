import json
import tomllib

from packaging.requirements import Requirement

import spacy_phq9


def test_the_pipeline_and_the_distribution_agree_on_versions(root):
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    meta = json.loads((root / "en_phq9" / "meta.json").read_text("utf-8"))
    needs = {need.name: need.specifier for need in map(Requirement, project["dependencies"])}
    assert (project["version"], needs["spacy"]) == (meta["version"], meta["spacy_version"])


def test_a_notebook_can_complete_every_public_name():
    assert dir(spacy_phq9) == sorted(spacy_phq9.__all__)
    assert all(hasattr(spacy_phq9, name) for name in dir(spacy_phq9))
