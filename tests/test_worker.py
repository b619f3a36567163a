import asyncio
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from miniworld.worker import Worker, WorkerDied, WorkerError
from tests.models.helpers import until

SUBJECT = """
import os, time
class Subject:
    def __init__(self, start): self.total = start
    def add(self, more):
        print("noise on stdout")
        self.total += more
        return self.total
    def crash(self):
        print("last words", flush=True)
        os._exit(3)
    def endless(self, report):
        while True:
            report("still here")
            time.sleep(0.01)
    def until(self, total):
        try:
            while self.total < total:
                yield
            return self.total
        finally:
            self.total += 1000
"""


@pytest.fixture
async def worker(tmp_path, monkeypatch):
    (tmp_path / "subject.py").write_text(SUBJECT)
    monkeypatch.syspath_prepend(tmp_path)
    made = Worker("subject:Subject", 10)
    yield made
    await made.close()


async def test_calls_run_in_order_and_errors_and_crashes_are_survived(worker):
    assert await asyncio.gather(*(worker.call("add", n) for n in (1, 2, 3))) == [11, 13, 16]
    with pytest.raises(WorkerError) as error:
        await worker.call("add", "text")
    assert error.value.kind == "TypeError"
    with pytest.raises(WorkerDied, match="status 3: last words"):
        await worker.call("crash")
    assert await worker.call("add", 1) == 11


async def test_cancelling_a_call_frees_the_worker(worker):
    reports = []
    call = asyncio.create_task(worker.call("endless", on_report=reports.append))
    await until(lambda: reports)
    pid = worker.pid
    call.cancel()
    assert await worker.call("add", 1) == 11
    assert worker.pid == pid
    await worker.close()
    assert not psutil.pid_exists(pid)


async def test_other_calls_run_while_a_generator_yields_and_a_cancelled_one_is_unwound(worker):
    reached, abandoned = (asyncio.create_task(worker.call("until", total)) for total in (12, 10**9))
    assert await worker.call("add", 1) == 11
    worker.tell("add", 1)
    assert await reached == 12
    abandoned.cancel()
    while (total := await worker.call("add", 0)) < 2000:
        pass
    assert total == 2012


async def test_a_script_needs_no_main_guard_and_its_worker_ends_with_it(tmp_path):
    (tmp_path / "subject.py").write_text(SUBJECT)
    script = tmp_path / "script.py"
    script.write_text(
        textwrap.dedent("""
        import asyncio, os
        from miniworld.worker import Worker
        worker = Worker("subject:Subject", 0)
        def vanish(_):
            print(worker.pid, flush=True)
            os._exit(0)
        asyncio.run(worker.call("endless", on_report=vanish))
        """)
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    pid = int(
        subprocess.run([sys.executable, script], capture_output=True, env=environment, timeout=120).stdout
    )

    def gone():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    await until(gone)
