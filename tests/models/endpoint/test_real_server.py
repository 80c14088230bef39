"""Against `transformers serve`, which accepts `logprobs` and returns none."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.models.asking import ask
from caresnb.models.loading import load_model
from caresnb.table import make_items

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def weights():
    """The model's folder, since the server runs offline."""
    pytest.importorskip("uvicorn", reason="needs transformers[serving]")
    folder = Path(hf_hub_download(MODEL, "model.safetensors")).parent
    for name in ("config", "generation_config", "tokenizer", "tokenizer_config"):
        hf_hub_download(MODEL, f"{name}.json", revision=folder.name)
    return folder


@pytest.fixture
def address(weights, no_openai_variables, tmp_path):
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(weights)]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    log = tmp_path / "serve.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 180
        while not is_healthy(port):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.25)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        process.kill()
        process.wait()


def is_healthy(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def test_transformers_serve(address, weights):
    items = [
        {"item_id": "1", "question": "What is the capital of France?"},
        {"item_id": "2", "question": "Which is a drug?", "choices": ["Aspirin", "Femur"]},
        {"item_id": "3", "question": "Describe the heart in detail."},
        {"item_id": "4", "question": "Is this a fever?", "context": "fever " * 9000},
    ]
    model = load_model(f"openai:{weights}", base_url=address, concurrency=2)
    with pytest.warns(CaresnbWarning) as warned:
        table = ask(make_items("own", items), model, max_tokens=12)
    assert "returns no logprobs" in str(warned[0].message)
    assert table["answer_by"].tolist() == ["generate"] * 4
    assert "Paris" in table["response"][0]
    assert table["status"][[0, 2, 3]].tolist() == ["ok", "cut_off", "too_long"]
    described = model.describe()
    assert (described["dropped_settings"], described["reasons"]) == ([], False)
    assert not described["overruns_output_limit"]
    with pytest.raises(CaresnbError, match="does not serve misspelt"):
        ask(make_items("own", items), load_model("openai:misspelt", base_url=address))
