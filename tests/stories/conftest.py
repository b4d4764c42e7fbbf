"""Fixtures for the stories: each builds a scratch project with the real programs."""

import pytest
from project import ART, Project


@pytest.fixture
def project(tmp_path):
    """A plain folder."""
    return Project(tmp_path / "game")


@pytest.fixture
def repo(project):
    """A git work tree."""
    project.git("init", "-q", "-b", "main")
    return project


@pytest.fixture(scope="session")
def art():
    """Real art, which is not part of this repository."""
    if not ART.is_dir():
        pytest.skip(f"no real art at {ART}; set SNAX_ART")
    return ART
