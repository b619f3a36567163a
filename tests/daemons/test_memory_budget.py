import pytest

from miniworld.daemons.memory_budget.daemon import divide
from miniworld.daemons.ram_limits import Ram, measure
from tests.support import open_world, write_files

MB = 10**6
VERSION_2 = {
    "proc/self/cgroup": "0::/pod/app\n",
    "sys/fs/cgroup/pod/app/memory.max": "max\n",
    "sys/fs/cgroup/pod/memory.max": f"{100 * MB}\n",
    "sys/fs/cgroup/pod/memory.current": f"{90 * MB}\n",
    "sys/fs/cgroup/pod/memory.stat": f"anon 1\ninactive_file {20 * MB}\n",
}
VERSION_1 = {
    "proc/self/cgroup": "5:cpu:/docker/a\n4:memory:/docker/a\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{100 * MB}\n",
    "sys/fs/cgroup/memory/memory.usage_in_bytes": f"{70 * MB}\n",
}


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_containers_limit_counts_for_more_than_the_machines_ram(tmp_path, files):
    assert not measure(tmp_path).limited
    assert measure(write_files(tmp_path, files)) == Ram(100 * MB, 30 * MB, limited=True)


def test_filling_the_caches_does_not_shrink_their_shares():
    empty = divide(Ram(1000 * MB, 800 * MB), 0, 0.25)
    assert sum(empty) == 200 * MB
    assert divide(Ram(1000 * MB, 600 * MB), 200 * MB, 0.25) == empty


async def test_the_caches_follow_free_ram(starter, monkeypatch):
    async with open_world(starter, live=True) as stage:
        for free, recent in ((0, 100), (1000 * MB, 400)):
            monkeypatch.setattr(
                "miniworld.daemons.memory_budget.daemon.measure", lambda free=free: Ram(1000 * MB, free)
            )
            stage.runtime.budget.rebalance()
            assert stage.runtime.shoggoth.cache_budget == free * 0.15
            assert stage.runtime.librarian.recall.budget == free * 0.075
            assert stage.world.recent_limit == recent
