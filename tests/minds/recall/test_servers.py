"""Recall through a real Ollama embedding model and a real Chroma server."""

import asyncio
import contextlib
import subprocess
import sys

import httpx
import huggingface_hub
import ollama
import pytest

from miniworld.config import Config
from miniworld.models.embedders.backends import choose_embedder
from miniworld.models.protocol import ModelError
from tests import real_ollama
from tests.support import open_world

pytestmark = [
    pytest.mark.real_model,
    pytest.mark.skipif(not real_ollama.program(), reason=real_ollama.NO_PROGRAM),
]
MODEL_FILES = (
    *("config.json", "modules.json", "1_Pooling/config.json", "model.safetensors"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
)


@contextlib.asynccontextmanager
async def chroma_server(folder):
    port = real_ollama.free_port()
    run = [sys.executable, "-c", "from chromadb.cli.cli import app; app()", "run", "--host", "127.0.0.1"]
    process = subprocess.Popen([*run, "--port", str(port), "--path", folder], stdout=subprocess.DEVNULL)
    try:
        async with asyncio.timeout(120), httpx.AsyncClient(trust_env=False) as client:
            while process.poll() is None:
                with contextlib.suppress(httpx.TransportError):
                    await client.get(f"http://127.0.0.1:{port}/api/v2/heartbeat")
                    break
                await asyncio.sleep(0.05)
        yield f"127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


async def test_both_servers_serve_recall_and_their_faults_name_a_remedy(starter, tmp_path, monkeypatch):
    monkeypatch.setenv("MINIWORLD_TEST_OLLAMA_MODELS", str(tmp_path / "models"))
    with real_ollama.RealOllama(models=()) as server:
        settings = {"embedder": "ollama:minilm", "host": server.url}
        embedder = choose_embedder(Config.load(settings))
        with pytest.raises(ModelError, match="ollama pull minilm"):
            await embedder.embed(["anything"])

        client = ollama.Client(server.url, trust_env=False)
        paths = {name: huggingface_hub.hf_hub_download(Config().embedder, name) for name in MODEL_FILES}
        client.create("minilm", files={name: client.create_blob(path) for name, path in paths.items()})
        async with (
            chroma_server(tmp_path / "db") as url,
            open_world(starter, chroma_url=url, **settings) as stage,
        ):
            await stage.do("note Shopping -> Flour, eggs and lamp oil")
            await stage.do("note Moss Observations -> Contemplative being, likes philosophy")
            found = await stage.do("recall who enjoys deep questions")
    assert found.splitlines()[1] == "  (note) Moss Observations: Contemplative being, likes philosophy"
    assert "words only" not in found
    assert not list(starter.rglob("chroma*"))
    with pytest.raises(ModelError, match="ollama serve"):
        await embedder.embed(["anything"])
    await embedder.close()


async def test_a_real_model_dreams_and_answers_from_memory(starter):
    with real_ollama.RealOllama() as server:
        settings = {"llm": "ollama", "host": server.url, "model": real_ollama.SMALLEST, "seed": 1}
        async with open_world(starter, **settings) as stage:
            await stage.do("@teleport Eliza")
            await stage.do("say The password for the cellar is quince.")
            assert "quince" in (await stage.do("@interview Eliza -> What is the cellar's password?")).lower()
            assert "You dream" in await stage.do("dream", "Eliza")
