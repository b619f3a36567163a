"""Inputs that fuzzing found, cut down to their causes."""

from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.links import Links, Target
from miniworld.world.world import World


def test_an_id_that_is_no_whole_number_is_counted_past_at_once():
    world = World()
    world.count_past(7.5)
    assert world.next_id > 7.5


def test_a_link_left_open_does_not_swallow_the_next():
    links = Links()
    links.add(9, Target("rooms/Yard.md", "room", "Yard"))
    links.add(9, Target("rooms/Lawn.md", "room", "Lawn"))
    assert links.mend("[a]( [b](x) rooms/Yard.md) [c](Yard.md)") == "[a]( [b](x) rooms/Yard.md) [c](Lawn.md)"


def test_front_matter_that_opened_twice_still_reads_after_any_edit():
    document = Document(b"---\n---\nid: 3\n---\nA yard.")
    edited = document.edited({"New Key": "5"})
    assert (edited.data, edited.body) == ({"New Key": "5"}, "A yard.")
