"""Run caresnb from a checkout with nothing but Python: this makes and fills .venv when it must.

python launch.py lab                        open the notebooks in JupyterLab
python launch.py safety -p limit 10         run one notebook; the options are papermill's
python launch.py test                       run every check; the options are pytest's
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
NOTEBOOKS = {path.stem: path for path in sorted(ROOT.glob("notebooks/*.ipynb"))}


def run(program: str, *arguments: object, folder: "Path | None" = None) -> None:
    """Run one of the environment's programs, and stop here if it fails."""
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    command = [str(PROGRAMS / program), *map(str, arguments)]
    # Otherwise a `python3` kernel that the user once registered could take the place of ours.
    variables = os.environ | {"PATH": path, "JUPYTER_PREFER_ENV_PATH": "1"}
    if status := subprocess.call(command, cwd=folder, env=variables):
        sys.exit(status)


def install(target: str) -> None:
    """Install the project, unless that was done since pyproject.toml last changed."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{'project' if target == '.' else 'tests'}.txt"
    if stamp.is_file() and stamp.read_text("ascii") == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. The first time takes a few minutes.", flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run("python", "-m", "pip", "install", "--quiet", "--editable", target, folder=ROOT)
    stamp.write_text(wanted, "ascii")


def main(command: str = "", *options: str) -> None:
    """Do what the command line asks."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("caresnb needs Python 3.11 or newer: run this script with one.")
    if command not in ("lab", "test", *NOTEBOOKS):
        sys.exit(f"{__doc__}\nThe notebooks are {', '.join(NOTEBOOKS)}.")
    install(".[test]" if command == "test" else ".")
    if command == "lab":
        run("jupyter-lab", "notebooks", *options, folder=ROOT)
    elif command == "test":
        run("ruff", "check", folder=ROOT)
        run("ruff", "format", "--check", folder=ROOT)
        run("mypy", folder=ROOT)
        run("lint-imports", folder=ROOT)
        # This way of sharing keeps a file's tests together, so that their fixtures are built once.
        run("pytest", "--numprocesses=2", "--dist=worksteal", *options, folder=ROOT)
    else:
        executed = Path("outputs", f"{command}.ipynb").absolute()
        executed.parent.mkdir(exist_ok=True)
        run("papermill", NOTEBOOKS[command], executed, "--log-output", *options)
        print(f"The executed notebook is {executed}")


if __name__ == "__main__":
    main(*sys.argv[1:])
