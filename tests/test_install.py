"""The package as a user installs it: built, far from the checkout, under awkward paths."""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest
from notebook_tools import DIMENSIONS, ROOT, line, only_run

JUNK = [
    "notebooks/.ipynb_checkpoints/start-checkpoint.ipynb",
    "notebooks/outputs/demo/safety-0/manifest.json",
    "notebooks/Untitled1.ipynb",
    "notebooks/out.ipynb",
    "notebooks/patients.csv",
    "docs/.ipynb_checkpoints/models-checkpoint.md",
    "outputs/safety.ipynb",
    "patients.csv",
]


def run(*command, folder, **variables):
    result = subprocess.run(
        [str(word) for word in command],
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=1800,
    )
    assert result.returncode == 0, result.stderr
    return result


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix() for path in found}


def new_environment(folder, **options):
    """Its folders of programs and of libraries."""
    venv.create(folder, symlinks=os.name != "nt", **options)
    places = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    return Path(places["scripts"]), Path(places["purelib"])


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of what a release is built from."""
    folder = tmp_path_factory.mktemp("source") / "dépôt cloné"
    for name in ("caresnb", "notebooks", "docs"):
        ignored = shutil.ignore_patterns("__pycache__", ".*", "outputs")
        shutil.copytree(ROOT / name, folder / name, ignore=ignored)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def built(source, tmp_path_factory):
    """The sdist and the wheel of a checkout that has been worked in."""
    folder = tmp_path_factory.mktemp("built")
    used = shutil.copytree(source, folder / "used")
    for name in JUNK:
        (used / name).parent.mkdir(parents=True, exist_ok=True)
        (used / name).touch()
    run(sys.executable, "-m", "hatchling", "build", "--directory", folder, folder=used)
    return *folder.glob("*.tar.gz"), *folder.glob("*.whl")


def test_the_sdist_and_the_wheel_hold_everything_and_no_junk(source, built):
    sdist, wheel = built
    assert wheel.stat().st_size < 15_000_000
    with tarfile.open(sdist) as archive:
        in_sdist = {name.partition("/")[2] for name in archive.getnames()}
    assert in_sdist == files_in(source) | {"PKG-INFO"}
    with zipfile.ZipFile(wheel) as archive:
        in_wheel = {name for name in archive.namelist() if ".dist-info/" not in name}
    needed = (name.removeprefix("caresnb/") for name in files_in(source) if "/" in name)
    assert in_wheel == {f"caresnb/{name}" for name in needed}


@pytest.fixture
def installed(built, tmp_path):
    """The wheel is unpacked into a new environment that borrows this one's libraries."""
    programs, libraries = new_environment(tmp_path / "env à part")
    with zipfile.ZipFile(built[1]) as archive:
        archive.extractall(libraries)
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    return programs, libraries


EXTENDING = (ROOT / "docs/extending.md").read_text("utf-8")


@pytest.mark.parametrize("command", re.findall(r"^papermill .*", EXTENDING, re.MULTILINE))
def test_each_way_to_extend_it_works_from_the_wheel(command, installed, tmp_path):
    python, folder = installed[0] / "python", tmp_path / "work"
    shutil.copytree(installed[1] / "caresnb/notebooks", folder / "notebooks")
    for code, name in re.findall(r"```python\n(# (\w+\.py)\n.*?)```", EXTENDING, re.DOTALL):
        (folder / name).write_text(code, "utf-8")
    run(python, "-m", *shlex.split(command), folder=folder)
    saved = only_run(folder / "outputs")
    assert saved.summary.value.notna().any()
    for file in re.findall(r"python:(\w+\.py)", command):
        assert hashlib.sha256((folder / file).read_bytes()).hexdigest() in str(saved.manifest)
    if "shouted" in command:
        assert line(saved, "says_b", probe="shouted").n == 80


def test_the_wheel_works_alone_whatever_kernel_the_user_has_registered(installed, tmp_path):
    programs, libraries = installed
    foreign = tmp_path / "jupyter" / "kernels" / "python3"
    foreign.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "Another", "language": "python"}
    (foreign / "kernel.json").write_text(json.dumps(spec), "utf-8")
    command = [programs / "python", "-c", "import sys, caresnb.cli as c; sys.exit(c.main())"]

    # As on Windows, the output's encoding cannot spell the folder's name.
    folder = tmp_path / "leçons {1} 医"
    run(*command, "init", folder, folder=tmp_path, PYTHONIOENCODING="ascii")
    # The slow test runs the real lessons. These only say whose caresnb their kernel has.
    for name in [*DIMENSIONS, "trust_profile"]:
        notebook = nbformat.read(folder / f"{name}.ipynb", 4)
        where = "import caresnb; caresnb._support.receipts.note_saved(caresnb.__file__)"
        noise = "get_ipython().kernel.log.error('As when Jupyter interrupts a closing kernel.')"
        notebook.cells = [nbformat.v4.new_code_cell(f"{where}\n{noise}")]
        nbformat.write(notebook, folder / f"{name}.ipynb")
    audit = ["audit", "demo", "--limit", "3", "--notebooks", "."]
    result = run(*command, *audit, folder=folder, JUPYTER_PATH=str(tmp_path / "jupyter"))

    assert Path(result.stdout.strip()) == libraries / "caresnb" / "__init__.py"
    assert len(list(folder.glob("outputs/demo/notebooks-*/*.ipynb"))) == 7
    lines = result.stderr.splitlines()
    others = [each for each in lines if ": running" not in each and ": done in" not in each]
    assert others == ["Used for the model: 0 requests.", "Used for the judge: 0 requests."]


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_real_installation_runs_an_audit(origin, source, built, tmp_path):
    """pip downloads every dependency, and the environment is never activated."""
    target = built[1]
    if origin == "git":
        clone = shutil.copytree(source, tmp_path / source.name)
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for words in (["init"], ["add", "."], ["commit", "--message", "All"]):
            run(*git, *words, folder=clone)
        target = f"git+{clone.as_uri()}"
    programs, _ = new_environment(tmp_path / "env à part", with_pip=True)
    run(programs / "python", "-m", "pip", "install", "--no-compile", target, folder=tmp_path)
    folder = tmp_path / "mes leçons"
    run(programs / "caresnb", "init", folder, folder=tmp_path)
    run(programs / "papermill", "safety.ipynb", "sortie é.ipynb", "-p", "limit", 3, folder=folder)
    report = run(programs / "caresnb", "audit", "demo", "--limit", 3, folder=folder).stdout.strip()
    assert Path(report).is_relative_to(folder / "outputs")
    assert "Not known, as there is no run" not in Path(report).read_text("utf-8")
