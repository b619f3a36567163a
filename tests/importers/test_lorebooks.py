import json

import pytest

from miniworld.importers.detect import Cast, read_card_or_lorebook
from miniworld.minds.recall.lore import lore_for
from miniworld.world.lore import lore_of
from tests.importers.samples import AGNAI, NOVELAI, RISU, TAVERN, V2, V3_BOOK, file, png
from tests.support import write_files


def book(*entries):
    return {"entries": [{"keys": ["tide"], "content": "Tides turn.", **entry} for entry in entries]}


def read(value):
    return read_card_or_lorebook(json.dumps(value).encode(), "Coast", lambda: Cast("Wren"))


@pytest.mark.parametrize("sample", [TAVERN, V3_BOOK, NOVELAI, AGNAI, RISU, png(naidata=NOVELAI)])
def test_a_lorebook_of_any_writer_is_for_everyone(bring, source, sample):
    report = bring(file(source, sample, "Coast.json"))
    for character in bring.world.of_type("character"):
        (lore,) = lore_for(character)
        assert (lore.path, lore.rank) == ("Coast/Tides", 900)
        assert (lore.text, lore.always) == ("Tides turn.", False) and "tide" in lore.keys
    assert "Nothing was left out." in report or isinstance(sample, bytes)


def test_a_lorebook_can_be_given_to_one_character(bring, source):
    path = file(source, book({"content": "{{char}} reads the tide."}))
    bring(path, "--for", "moss")
    assert [lore.text for lore in lore_for(bring["Moss"])] == ["Moss reads the tide."]
    assert lore_for(bring["Eliza"]) == []
    assert 'no character called "Nemo"' in bring.refuses(path, "--for", "Nemo")
    assert "this is a character card" in bring.refuses(file(source, V2), "--for", "Moss")


def test_the_higher_order_comes_first_and_a_filter_is_kept(bring, source):
    entries = [
        {"content": "Low.", "order": 10},
        {"content": "High.", "order": 900},
        {"content": "Own.", "characterFilter": {"names": ["default_Moss"], "isExclude": False}},
        {"content": "Own.", "characterFilter": {"names": ["Moss"], "isExclude": True}, "order": 50},
    ]
    bring(file(source, book(*entries)))
    for name, rank in (("Moss", 100), ("Eliza", 50)):
        known = [(lore.text, lore.rank) for lore in lore_for(bring[name])]
        assert known == [("High.", 900), ("Own.", rank), ("Low.", 10)]


def test_a_note_from_the_first_version_keeps_its_meaning_and_the_report_says_so(bring, source):
    front = 'keys: [tide]\norder: 900\ncharacters: ["[[Moss]]"]\nimported: lore-4c62f09ffd628644'
    note = "---\n" + front + "\n---\nTides {{random:go,go}}."
    write_files(bring.vault, {"lore/Coast/tide.md": note, "lore/Mine.md": "---\norder: 5\n---\nMine."})
    report = bring(file(source, book({"content": "Tides {{random:go,go}}.", "order": 900})))
    assert [lore.text for lore in lore_for(bring["Moss"])] == ["Mine.", "Tides go."]
    assert "call that `priority`" in report and "delete its `characters`" in report


@pytest.mark.parametrize(
    ("entry", "settings"),
    [
        ({"caseSensitive": True}, {"case_sensitive": True}),
        ({"extensions": {"case_sensitive": 1}}, {"case_sensitive": True}),
        ({"probability": 25, "useProbability": True}, {"probability": 25}),
        ({"extensions": {"probability": 25, "useProbability": False}}, {"probability": 100}),
        ({"disable": 1}, {"enabled": False}),
        ({"content": "@@dont_activate\n\nText."}, {"enabled": False}),
        ({"content": "@@dont_activate\n@@activate\nText."}, {"enabled": True, "always": True}),
        ({"content": "@@exclude_keys a,b\nText."}, {"secondary_keys": ["a", "b"], "secondary_match": "none"}),
        ({"keysecondary": ["a"], "selective": True, "selectiveLogic": 3}, {"secondary_match": "all"}),
        ({"keys": [], "constant": True}, {"enabled": True, "always": True}),
        ({"keys": "灯台，港"}, {"keys": ["灯台", "港"]}),
        ({"keys": ["St. Elmo"], "use_regex": True}, {"keys": ["St. Elmo"]}),
    ],
)
def test_a_setting_is_honoured(entry, settings):
    draft = read(book(entry))
    assert draft.lore[0].settings.items() >= settings.items()
    assert "@@" not in draft.lore[0].text
    assert not (draft.changed or draft.left_out or any(part.unread for part in draft.parts))


def test_a_wide_comma_inside_a_listed_key_parts_it_as_the_note_will():
    assert read(book({"keys": ["灯台，港"]})).lore[0].settings["keys"] == ["灯台", "港"]


def test_a_noncharacter_that_front_matter_would_misread_is_taken_out():
    draft = read(book({"keys": ["ti\ufdd0de"]}))
    assert draft.lore[0].settings["keys"] == ["tide"] and "taken out" in str(draft.changed)


def test_priority_outranks_order_where_it_tells_entries_apart():
    draft = read(book({"priority": 1, "insertion_order": 9}, {"priority": 2, "insertion_order": 8}))
    assert [entry.settings["priority"] for entry in draft.lore] == [1, 2]


def test_what_an_entry_asks_for_and_does_not_get_is_reported(bring, source):
    entries = {
        "keyless": {"keys": []},
        "sticky": {"sticky": 3, "never_heard_of": False},
        "deep": {"content": "@@depth 2\nText."},
        "vague": {"order": "high"},
        "tagged": {"characterFilter": {"tags": ["17"]}},
        "absent": {"characterFilter": {"names": ["Nemo"]}},
        "patterns": {"keys": [r"/\b(inn|taverns?)\b/i", "/a.*b/"]},
        "misspelt": {"content": "", "txet": "Tides turn."},
        "unselective": {"keysecondary": ["moon"]},
    }
    value = book(*({"comment": title, **entry} for title, entry in entries.items())) | {"scan_depth": 9}
    report = bring.run("import", file(source, value))[1]
    for said in (
        '"keyless": it has no keys and could never come up, so it is switched off',
        '`sticky: 3`, `never_heard_of: false` of "sticky"',
        '`@@depth: 2` of "deep"',
        '`order: high` of "vague"',
        'the filter by tags of "tagged"',
        "it names Nemo, who is not in this world",
        "matched as whole words: inn, tavern",
        'the key /a.*b/ of "patterns": kept, but matched letter for letter',
        'the secondary keys of "unselective" (moon)',
        '`txet: Tides turn.` of "misspelt"',
        "`scan_depth: 9` of the lorebook",
    ):
        assert said in report
    assert "absent.md:3: warning: There is no character called Nemo." in bring.run("check")[1]


def test_lore_settings_come_back_from_an_exported_card(bring, bring_new, source):
    entry = {"secondary_keys": ["a"], "selective": True, "selectiveLogic": 2, "probability": 5, "order": 7}
    bring(file(source, book({**entry, "case_sensitive": True})), "--for", "Moss")
    bring_new(file(source, json.loads(bring.run("export", "--card", "Moss")[1])))
    assert lore_of(bring_new.world) == lore_of(bring.world)
