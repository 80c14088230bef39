import subprocess
import sys

from caresnb._support.children import environment
from caresnb._support.progress import announce, relaying

SLOW_WORK = """
import time
from caresnb._support import progress
progress._LOGGED_SECONDS = 0.01
progress.announce("Downloading 5 µg.")
with progress.progress_bar(2, "reply", name="the judge") as bar:
    time.sleep(0.03)
    bar.update()
progress._LOGGED_SECONDS = 30
with progress.progress_bar(2, "reply", name="quick") as bar:
    bar.update(2)
"""


def test_downloads_and_slow_work_are_told_to_the_process_that_waits(capsys):
    told = []
    with relaying(told.append):
        command = [sys.executable, "-c", SLOW_WORK]
        subprocess.run(command, check=True, capture_output=True, env=environment())
    announce("Afterwards.")
    assert told[0] == "Downloading 5 µg."
    assert told[1].startswith("the judge:  50%")
    assert not [line for line in told if "quick" in line or "Afterwards" in line]
    assert capsys.readouterr().out == "Afterwards.\n"
