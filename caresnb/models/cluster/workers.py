"""A scheduler and workers on this machine, which listen on 127.0.0.1 only.

Whoever can talk to Dask can run code, and any local user can reach that address. So they speak TLS,
and only to the holder of a key that is made for the occasion.

Dask's `LocalCluster` is not used: its workers run the user's script again unless it has a main
guard, it changes this process's environment, and it cannot give each worker a card of its own.
"""

import logging
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import dask
import distributed

_LOOPBACK = "127.0.0.1"
_EXIT_SECONDS = 10


class LocalWorkers:
    """Worker processes with the scheduler that they serve. They exit if this process dies."""

    def __init__(self, count: int, device: str, cleanup: ExitStack) -> None:
        # Windows may hold a killed worker's log open for a moment more.
        scratch = tempfile.TemporaryDirectory(prefix="caresnb-", ignore_cleanup_errors=True)
        self._folder = Path(cleanup.enter_context(scratch))
        self.processes: list[subprocess.Popen[bytes]] = []
        #: What a client needs to be let in.
        self.security = distributed.Security.temporary()
        # The folder is private. On a command line or in the environment, others might see the key.
        (self._folder / "key.pem").write_text(self.security.tls_worker_key, "ascii")
        (self._folder / "certificate.pem").write_text(self.security.tls_worker_cert, "ascii")
        options = {"host": _LOOPBACK, "dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}
        options |= {"protocol": "tls", "security": self.security}
        # Dask always opens an HTTP port, so that is left with no pages. A lost worker is reported
        # by us, in one line.
        with dask.config.set({"distributed.scheduler.http.routes": []}):
            scheduler = distributed.SpecCluster(
                scheduler={"cls": distributed.Scheduler, "options": options | {"port": 0}},
                security=self.security,
                silence_logs=logging.CRITICAL,
            )
        cleanup.callback(scheduler.close)
        cleanup.callback(self._stop)
        self.address: str = scheduler.scheduler_address
        for number in range(count):
            self._start(number, worker_environment(number, count, device))

    def living(self) -> int:
        """How many of the processes are still running."""
        return sum(process.poll() is None for process in self.processes)

    def last_words(self) -> str:
        """How the first worker to have stopped did so."""
        codes = [process.poll() for process in self.processes]
        number, code = next((n, code) for n, code in enumerate(codes) if code is not None)
        if code < 0:
            return f"killed by signal {-code}, often for want of memory"
        lines = (self._folder / f"{number}.log").read_text("utf-8", "replace").strip().splitlines()
        return lines[-1][:200] if lines else f"exit code {code}"

    def _start(self, number: int, environment: dict[str, str]) -> None:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address]
        command += ["--host", _LOOPBACK, "--no-dashboard", "--dashboard-address", f"{_LOOPBACK}:0"]
        key, certificate = str(self._folder / "key.pem"), str(self._folder / "certificate.pem")
        command += ["--protocol", "tls", "--tls-key", key]
        command += ["--tls-cert", certificate, "--tls-ca-file", certificate]
        # Dask would take the weights for a leak, and pause the worker at its share of the memory.
        command += ["--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
        command += ["--death-timeout", "60", "--local-directory", str(self._folder)]
        with (self._folder / f"{number}.log").open("wb") as log:
            # In a session of its own, so that interrupting a cell does not unload the weights.
            process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        self.processes.append(process)

    def _stop(self) -> None:
        # A worker holds nothing worth saving, and a polite stop would wait for its chunk to end.
        for process in self.processes:
            process.kill()
        for process in self.processes:
            process.wait(_EXIT_SECONDS)


def worker_environment(number: int, count: int, device: str) -> dict[str, str]:
    """Our environment, with one worker's share of the cores and, for `cuda`, its own card."""
    import torch

    threads = str(max(1, torch.get_num_threads() // count))
    environment = dict(os.environ) | {
        "OMP_NUM_THREADS": threads,
        "MKL_NUM_THREADS": threads,
        "PYTHONIOENCODING": "utf-8",
        "PYTHONPATH": os.pathsep.join(path for path in sys.path if path),
        "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
        # Dask's profiler reads the running thread's stack a hundred times a second.
        "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    }
    if device == "cuda":
        allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
        card = allowed.split(",")[number].strip() if allowed else str(number)
        environment["CUDA_VISIBLE_DEVICES"] = card
    return environment
