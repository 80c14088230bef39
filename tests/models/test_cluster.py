"""Real Dask workers on 127.0.0.1 give the table that one process gives."""

import asyncio
import contextlib
import gc
import os
import socket
import ssl
import subprocess
import sys
import threading
import time

import pytest
import torch
from tiny_models import edit_json, save_tiny_model
from tiny_reference import ask_afresh, assert_same_table, one_thread, questions

from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.models import collecting
from caresnb.models.base import Request
from caresnb.models.cluster import model as cluster_model
from caresnb.models.cluster import tasks
from caresnb.models.loading import load_model
from caresnb.models.local import weights

distributed = pytest.importorskip("distributed")
import psutil  # noqa: E402 (it comes with distributed)

from caresnb.models.cluster import pool, workers  # noqa: E402

TABLE = questions(count=24)


@pytest.fixture(autouse=True, scope="module")
def quiet_cores():
    with one_thread():
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def expected(folder):
    return ask_afresh(TABLE, folder, temperature=1.0)


@pytest.fixture
def after_each_save(monkeypatch):
    """A function that sets what to do, given the count so far, after each chunk is cached."""

    def install(action):
        write, saved = collecting.write_replies, []

        def spy(model, batch):
            write(model, batch)
            saved.append(batch)
            action(len(saved))

        monkeypatch.setattr(collecting, "write_replies", spy)
        return saved

    return install


def worker_processes(parent=None):
    children = psutil.Process(parent).children()
    alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in alive if "distributed.cli.dask_worker" in child.cmdline()]


def listening(*processes):
    connections = [c for process in processes for c in process.net_connections()]
    return {c.laddr for c in connections if c.status == psutil.CONN_LISTEN}


def assert_closed_to_others(*addresses):
    """Neither plain TCP, nor TLS that trusts the server but lacks its key, gets an answer."""
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE

    async def greet(address, arguments):
        async with distributed.rpc(address, timeout=0.3, connection_args=arguments) as server:
            return await server.identity()

    assert len(addresses) == 3
    for address in addresses:
        place = address.partition("://")[2]
        for scheme, arguments in (("tcp", {}), ("tls", {"ssl_context": trusting})):
            with pytest.raises(OSError):  # noqa: PT011 (its words differ from run to run)
                asyncio.run(asyncio.wait_for(greet(f"{scheme}://{place}", arguments), 0.5))


@contextlib.contextmanager
def scheduler(count):
    """A scheduler whose workers are threads of this process, where a test can watch them."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    worker = {"cls": distributed.Worker, "options": options | {"nthreads": 2, "memory_limit": 0}}
    with distributed.SpecCluster(
        scheduler={"cls": distributed.Scheduler, "options": options | {"port": 0}},
        workers=dict.fromkeys(range(count), worker),
        silence_logs=50,
    ) as cluster:
        yield cluster
    tasks._engines.clear()


def test_two_local_workers_from_start_to_finish(folder, expected, after_each_save, monkeypatch):
    """One test, because starting workers takes far longer than all that is asked of them."""
    monkeypatch.setattr(weights, "_loaded", {})
    ports, environment = listening(psutil.Process()), dict(os.environ)
    model = load_model(folder, cluster=2, device="cpu")
    assert model.identity == load_model(folder, device="cpu").identity
    assert not worker_processes()

    assert_same_table(ask_afresh(TABLE, model, temperature=1.0), expected)
    processes = worker_processes()
    assert len(processes) == 2
    assert not weights._loaded
    assert dict(os.environ) == environment
    assert {port.ip for port in listening(psutil.Process(), *processes) - ports} == {"127.0.0.1"}
    assert_closed_to_others(model._pool._address, *model._pool._workers())
    assert model.describe()["workers"] == [{"device": "cpu", "batch_tokens": 1024, "packed": True}]

    # Long enough that both workers are still busy when the first chunk comes back.
    longer = {"temperature": 1.0, "max_tokens": 40, "cache": "use"}
    saved = after_each_save(lambda count: count == 1 and processes[0].kill())
    with pytest.warns(CaresnbWarning, match="A worker stopped"):
        survived = ask_afresh(TABLE, model, **longer)
    assert worker_processes() == processes[1:]
    assert len(saved) == 8
    assert_same_table(survived, ask_afresh(TABLE, folder, **longer | {"cache": "off"}))

    model.close()
    assert not worker_processes()
    assert listening(psutil.Process()) <= ports
    monkeypatch.setattr(pool.Pool, "start", None)
    assert ask_afresh(TABLE, load_model(folder, cluster=2, device="cpu"), **longer).equals(survived)


def test_workers_that_all_die_are_explained_and_replaced(folder, monkeypatch):
    failing = os.environ | {"PYTHONHASHSEED": "no number"}
    monkeypatch.setattr(workers, "worker_environment", lambda *_: failing)
    model = load_model(folder, cluster=2, device="cpu")
    with pytest.raises(CaresnbError, match="Every local worker has stopped"):
        ask_afresh(TABLE, model)
    monkeypatch.setattr(workers, "worker_environment", lambda *_: dict(os.environ))
    model._connect()
    assert len(worker_processes()) == 2
    del model
    gc.collect()
    assert not worker_processes()


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_a_script_needs_no_main_guard_and_leaves_no_worker_behind(ending, folder, tmp_path):
    (tmp_path / "audit.py").write_text(
        "from caresnb.models.asking import ask\n"
        "from caresnb.models.loading import load_model\n"
        "from caresnb.table import make_items\n"
        f"model = load_model({str(folder)!r}, cluster=2, device='cpu')\n"
        "ask(make_items('x', [{'item_id': '1', 'question': 'Why?'}]), model, progress=False)\n"
        "input('asked\\n')\n"
    )
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, tmp_path / "audit.py"], env=environment, **pipes) as run:
        assert run.stdout.readline() == b"asked\n"
        processes = worker_processes(run.pid)
        assert len(processes) == 2
        if ending == "kill":
            run.kill()
        assert run.communicate(b"\n", timeout=60) == (b"", b"")
    _, left = psutil.wait_procs(processes, timeout=30)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_a_schedulers_address(folder, expected, monkeypatch):
    monkeypatch.setattr(weights, "_loaded", {})
    loads, read = [], weights._read_network
    monkeypatch.setattr(weights, "_read_network", lambda *given: loads.append(1) or read(*given))
    with scheduler(2) as cluster:
        for address in (cluster.scheduler_address, cluster.scheduler_address[len("tcp://") :]):
            model = load_model(folder, cluster=address, device="cpu")
            assert_same_table(ask_afresh(TABLE, model, temperature=1.0), expected)
            model.close()
        assert len(cluster.scheduler.workers) == 2
    assert len(loads) == 1


def test_an_interrupt_keeps_the_chunks_done_and_withdraws_the_rest(
    folder, expected, after_each_save
):
    def interrupt(count):
        if count == 1:
            raise KeyboardInterrupt

    with scheduler(1) as cluster:
        model = load_model(folder, cluster=cluster.scheduler_address, device="cpu")
        saved = after_each_save(interrupt)
        with pytest.raises(KeyboardInterrupt):
            ask_afresh(TABLE, model, temperature=1.0, cache="use")
        deadline = time.monotonic() + 20
        while cluster.scheduler.tasks and time.monotonic() < deadline:
            time.sleep(0.02)
        assert not cluster.scheduler.tasks
        assert_same_table(ask_afresh(TABLE, model, temperature=1.0, cache="use"), expected)
        model.close()
    assert sum(map(len, saved)) == len(TABLE)


def test_the_dtype_auto_is_the_workers_own(folder, monkeypatch):
    theirs = iter(["bfloat16", "bfloat16", "bfloat16", "float32"])
    monkeypatch.setattr(tasks, "choose_dtype", lambda *_: next(theirs))
    monkeypatch.setattr(tasks, "choose_device", lambda _: "cpu")
    alone = load_model(folder, device="cpu", dtype="bfloat16")
    with scheduler(2) as cluster:
        model = load_model(folder, cluster=cluster.scheduler_address)
        assert model.identity == alone.identity
        assert_same_table(ask_afresh(TABLE[:1], model), ask_afresh(TABLE[:1], alone))
        model.close()
        with pytest.raises(CaresnbError, match="bfloat16 and float32"):
            load_model(folder, cluster=cluster.scheduler_address)


def test_a_worker_refuses_other_weights_and_another_release(tmp_path):
    with scheduler(1) as cluster:
        model = load_model(
            save_tiny_model(tmp_path), cluster=cluster.scheduler_address, device="cpu"
        )
        save_tiny_model(tmp_path, seed=1)
        with pytest.raises(CaresnbError, match="give every worker the same files"):
            ask_afresh(TABLE, model)
        model.close()
    with pytest.raises(CaresnbError, match="install the same one"):
        tasks.answer(model.setup, [], "0.0.1")


def test_a_workers_warning_reaches_the_client(tmp_path):
    edit_json(save_tiny_model(tmp_path) / "config.json", num_hidden_layers=1)
    with scheduler(1) as cluster:
        model = load_model(tmp_path, cluster=cluster.scheduler_address, device="cpu")
        with pytest.warns(CaresnbWarning, match="are not used"):
            ask_afresh(TABLE[:1], model)
        model.close()


def test_a_scheduler_without_workers_is_not_waited_for_forever(folder, monkeypatch, capsys):
    monkeypatch.setattr(pool, "_NO_WORKER_SECONDS", 1.5)
    with scheduler(0) as cluster, pytest.raises(CaresnbError, match="has had no worker"):
        load_model(folder, cluster=cluster.scheduler_address)
    assert capsys.readouterr().out.count("Waiting for a worker") == 1


def test_a_scheduler_that_goes_away(folder, monkeypatch):
    monkeypatch.setattr(pool, "_CONNECT_SECONDS", 1)
    with scheduler(0) as cluster:
        model = load_model(folder, cluster=cluster.scheduler_address, device="cpu")
        model._connect()
        closing = threading.Timer(0.5, cluster.close)
        closing.start()
        with pytest.raises(CaresnbError, match="Lost the scheduler"):
            ask_afresh(TABLE, model)
        closing.join()


@pytest.mark.parametrize("server", ["none", "silent", "web"])
def test_an_address_with_no_scheduler(server, folder, monkeypatch):
    monkeypatch.setattr(pool, "_CONNECT_SECONDS", 0.5)

    def answer_as_a_web_server():
        with own.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if server != "none":
            own.listen()
        if server == "web":
            threading.Thread(target=answer_as_a_web_server, daemon=True).start()
        with pytest.raises(CaresnbError, match="No Dask scheduler answers"):
            load_model(folder, cluster=f"127.0.0.1:{own.getsockname()[1]}")


def test_a_workers_address_is_not_a_schedulers(folder):
    with scheduler(1) as cluster, pytest.raises(CaresnbError, match="No Dask scheduler answers"):
        load_model(folder, cluster=cluster.workers[0].address)


def test_a_cached_run_with_a_set_dtype_needs_no_scheduler(folder, monkeypatch):
    first = ask_afresh(TABLE, folder, cache="use")
    monkeypatch.setattr(pool.Pool, "join", None)
    model = load_model(folder, cluster="tcp://127.0.0.1:1", dtype="float32")
    assert ask_afresh(TABLE, model, cache="use").equals(first)


@pytest.mark.parametrize(
    "cluster",
    [-1, 1.5, True, "0", "two", "127.0.0.1", "http://127.0.0.1:1", "127.0.0.1:99999", [2]],
)
def test_a_bad_value(cluster, folder):
    with pytest.raises(CaresnbError, match=r"cluster cannot be .* number of local workers"):
        load_model(folder, cluster=cluster)


def test_more_workers_than_cores(folder):
    with pytest.raises(CaresnbError, match="asks for 5000 workers"):
        load_model(folder, cluster="5000", device="cpu")


def test_without_dask_the_command_is_given(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CaresnbError, match=r'pip install .*"distributed>='):
        load_model(folder, cluster=2)


def test_each_worker_gets_a_card_and_a_share_of_the_cores(folder, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    monkeypatch.setattr(torch, "get_num_threads", lambda: 8)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    environments = [workers.worker_environment(number, 2, "cuda") for number in (0, 1)]
    shares = [(e["CUDA_VISIBLE_DEVICES"], e["OMP_NUM_THREADS"]) for e in environments]
    assert shares == [("3", "4"), ("5", "4")]
    with pytest.raises(CaresnbError, match="each needs a GPU and device=cuda gives 2"):
        load_model(folder, cluster=3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU with CUDA")
def test_a_worker_for_each_gpu(folder):
    model = load_model(folder, cluster=torch.cuda.device_count(), dtype="float32")
    assert_same_table(ask_afresh(TABLE, model), ask_afresh(TABLE, folder))
    assert {worker["device"] for worker in model.describe()["workers"]} == {"cuda"}
    model.close()


@pytest.mark.parametrize(("size", "sizes"), [(0, [3, 2, 1, 1]), (2, [3, 2, 2]), (6, [6, 1])])
def test_a_family_is_never_parted(size, sizes):
    families = ["a", "b", "a", "", "b", "a", ""]
    requests = [Request((("user", str(n)),), family=name) for n, name in enumerate(families)]
    chunks = cluster_model.split([(request, "", []) for request in requests], size)
    assert list(map(len, chunks)) == sizes
    assert {request for chunk in chunks for request, *_ in chunk} == set(requests)
    for name in "ab":
        assert sum(any(request.family == name for request, *_ in chunk) for chunk in chunks) == 1
