from itertools import islice

from miniworld.world.graph import breadth_first


def test_each_node_comes_once_by_its_shortest_way():
    ways = {"a": {"left": "b", "right": "c"}, "b": {"on": "c", "down": "d"}, "c": {"back": "a"}, "d": {}}
    found = list(breadth_first("a", lambda node: ways[node].items()))
    assert found == [("a", None, 0), ("b", "left", 1), ("c", "right", 1), ("d", "left", 2)]


def test_an_endless_graph_is_searched_only_as_far_as_it_is_read():
    assert list(islice(breadth_first([0], lambda n: [("up", n + 1)]), 3))[-1] == (2, "up", 2)
