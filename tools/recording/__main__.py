"""Record what the lessons ask of `demo` and `demo:small`, and they have no reply to yet.

Replies go to the cache as they arrive, so after an interrupt the same command carries on.
"""

import argparse
import sys

from caresnb.errors import CaresnbError
from caresnb.models.demo.model import DEMOS
from tools.recording.lessons import LESSONS
from tools.recording.recorder import record

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m tools.recording", description=__doc__)
    parser.add_argument("--lessons", nargs="+", choices=LESSONS, default=LESSONS)
    parser.add_argument("--demos", nargs="+", choices=DEMOS, default=list(DEMOS))
    try:
        record(**vars(parser.parse_args()))
    except CaresnbError as error:
        sys.exit(str(error))
