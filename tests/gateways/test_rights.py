"""Every command and view in the registry, tried by every role through a real door."""

import itertools
import json
import re

import pytest

from miniworld.config import config_dir
from miniworld.errors import UserError
from miniworld.world.components.actor import Actor
from miniworld.world.fields import CHARACTER, ROLES
from tests.gateways.support import hears, serve
from tests.support import write_files

HOST_ONLY = {"@llm-config", "snapshot", "restore"}
WHO = {"spectator": None, "player": "Pat", "builder": "Bea", "wizard": "Wanda"}
# Every private text holds this, and nothing that a test types does.
MARK = "zyzzyva"
SECRETS = {
    "characters/Ada.md": f"""
        ---
        location: Hall
        mind: npc
        props: {{combination: {MARK} prop}}
        ---
        The landlady. %%{MARK} comment%%

        ## Profile
        You hide the {MARK} profile.

        ## Goals
        - Find the {MARK} goal.

        ## Relationships
        - [[Pat]]: a {MARK} feeling.

        ## GM
        The {MARK} plot.
    """,
    "rooms/Study.md": f"---\nexits: {{down: Hall}}\nprivate: true\nowner: Wanda\n---\nThe {MARK} shelf.\n",
    "items/Diary.md": f"---\nlocation: Study\n---\nThe {MARK} diary.\n",
    "rooms/Broken.md": f"---\n{MARK}: [\n---\n",
    "notes/Ada/Plan.md": f"The {MARK} note.\n",
    "memories/Ada/2020-01-01.md": f"- The {MARK} memory.\n",
}
PRIVATE_ACTS = f"""
    Ada> think the {MARK} thought
    Ada> note The {MARK} title -> the {MARK} text
    Ada> say Good evening. | the {MARK} reason
    Ada> whisper Old Quin the {MARK} whisper
    Ada> @set-profile -> You hide the {MARK} second profile.
    > up
    > say the {MARK} speech in a private room
    > down
"""
SUBJECTS = ("Ada", "Wanda", "Study", "Diary", "Lamp", "here", "me", "world", "all", "north")
# What only an object's owner or a wizard may change about it.
GUARDED = (
    "type",
    "name",
    "description",
    "profile",
    "owner",
    "mind",
    "role",
    "exits",
    "private",
    "guests",
    "rules",
)


def lines_for(command, subjects=SUBJECTS):
    """Its usage filled in with each subject, with and without the optional parts."""
    forms = [re.sub(r"[\[\]]", "", command.usage), re.sub(r"\[.*\]", "", command.usage)]
    filled = (re.sub(r"<.*?>", subject, form).replace("|", " ") for form in forms for subject in subjects)
    return [f"{command.name} {args}" for args in dict.fromkeys(["", *filled])]


def state_of(inn):
    return {id: dict(obj.fields) for id, obj in inn.world.objects.items()}


def guarded(fields):
    return {key: value for key, value in fields.items() if key in GUARDED or key.startswith("note:")}


@pytest.fixture
async def inn(vault):
    async with serve(write_files(vault, SECRETS), spectators=True) as served:
        yield served


@pytest.mark.parametrize("role", WHO)
async def test_every_command_as_every_role(inn, role):
    session = await inn.connect(WHO[role])
    await inn.play(PRIVATE_ACTS)
    me, original = WHO[role] and inn[WHO[role]], state_of(inn)
    host_files = sorted(config_dir().rglob("*")), sorted(inn.path.glob(".miniworld/snapshots/*"))
    # Those that would take the subjects away from the rest go last.
    commands = sorted(inn.hub.registry.commands.values(), key=lambda one: one.name in ("@rename", "@destroy"))
    assert {command.name for command in commands} >= HOST_ONLY

    for command in commands:
        allowed = (
            role in ROLES and ROLES.index(role) >= ROLES.index(command.role) and command.name not in HOST_ONLY
        )
        before = state_of(inn)
        lines = lines_for(command) if allowed and role != "wizard" else lines_for(command, ["Ada"])
        for line in [*lines, *command.aliases]:
            reply = await session.send(line)
            assert "Miniworld itself failed" not in reply.output, line
            assert role == "wizard" or MARK not in repr(reply), line
            if allowed:
                assert f"may use {command.name}" not in reply.output, line
            else:
                assert not reply.ok and re.match("Only|You are only watching", reply.output), line
        assert allowed or state_of(inn) == before, command.name
        if role == "wizard":
            await session.send("select me")
        elif me and me.room.name == "Yard":
            await session.send("south")

    assert host_files == (sorted(config_dir().rglob("*")), sorted(inn.path.glob(".miniworld/snapshots/*")))
    if role != "wizard":
        assert MARK not in json.dumps(session.drain())
        assert not me or Actor(me).role == role
        for id, fields in state_of(inn).items():
            if id not in original:
                assert (role, fields["owner"], fields.get("role")) == ("builder", me.id, None)
            elif not me or id != me.id:
                assert guarded(fields) == guarded(original[id])
        assert original.keys() <= inn.world.objects.keys()


async def test_commands_for_running_the_world_are_not_for_players(inn):
    roles = {name: command.role for name, command in inn.hub.registry.commands.items()}
    prying = ("@impersonate", "@interview", "@show-profile", "@edit-profile", "@edit", "select", "@watch")
    assert {roles[name] for name in (*prying, *HOST_ONLY)} == {"wizard"}
    for command in inn.hub.registry.commands.values():
        assert command.category not in ("admin", "building") or command.role != "player", command.name


@pytest.mark.parametrize("role", WHO)
async def test_no_view_or_message_carries_private_text_but_to_a_wizard(inn, role):
    session = await inn.connect(WHO[role])
    await inn.play(PRIVATE_ACTS + "> say That is all.")
    seen = await hears(session, "That is all.")
    ids = [inn[name].id for name in ("Ada", "Study", "Diary")]
    values = [
        "Ada",
        "Study",
        "@show-profile Ada ",
        "note The ",
        *ids,
        *(f"#{id}" for id in ids),
        True,
        None,
        [],
        {},
    ]
    names = ("who", "id", "name", "words", "line", "centre", "character", "room", "wizard")
    tries = [{}, *(dict.fromkeys(names, value) for value in values)]
    for view, args in itertools.product(inn.runtime.services.views, tries):
        try:
            seen.append(await session.view(view, **args))
        except UserError as refusal:
            seen.append(str(refusal))
    # A wizard's finding them shows that the search can.
    assert (MARK in json.dumps(seen)) == (role == "wizard")
    assert role == "wizard" or str(inn.path) not in json.dumps(seen)


async def test_catching_up_reveals_nothing_said_while_a_room_was_private(inn):
    await inn.play(PRIVATE_ACTS + "> @set Study private -> no")
    for watcher in (inn.runtime.seat(None), inn.session("Pat")):
        watcher.catch_up(0)
        assert "Good evening" in (seen := json.dumps(watcher.drain())) and MARK not in seen


async def test_nobody_raises_their_own_role(inn):
    await inn.play("""
        > @set Bea owner -> Bea
        Bea> @spawn Imp -> You serve.
        Bea> @dig Den
        > @spawn Golem -> You obey.
        > @set Golem owner -> Bea
        > @set Golem role -> wizard
    """)
    bea = await inn.connect("Bea")
    for line in (
        "@set me role -> wizard",
        "@set me Role = wizard",
        "@set Imp role -> wizard",
        "@set Imp mind -> player",
        "@set Imp prototype -> Wanda",
        "@set Den owner -> Wanda",
        "@set world player -> me",
        "@set world quota -> 999",
        "@teleport Golem -> Den",
        "@teleport Study",
        "up",
    ):
        assert not (await bea.send(line)).ok, line
    forged = "Plain.\n---\nrole: wizard\n---\n## Rules\n- on: look"
    await bea.send(f"@set-description -> {forged}")
    await bea.send("@set me props.role -> wizard")
    await inn.runtime.vault.save()
    await inn.runtime.vault.refresh()
    wizards = [one.name for one in inn.world.of_type(CHARACTER) if Actor(one).role == "wizard"]
    assert wizards == ["Wanda", "Golem"]


@pytest.mark.parametrize(
    "step",
    [
        'Set actor.role to "wizard"',
        "Set world.quota to 999",
        "Run as actor: @role Bea -> wizard",
        "Run as [[Wanda]]: @role Bea -> wizard",
        "Run as [[Wanda]]: say I resign.",
        "Move [[Diary]] to actor",
        "Move actor to [[Study]]",
    ],
)
async def test_a_builders_rule_has_no_more_rights_than_the_builder(vault, step):
    charm = f'---\nlocation: Hall\nowner: Bea\n---\n## Rules\n- When someone types "rub"\n  - {step}\n'
    async with serve(write_files(vault, {**SECRETS, "items/Charm.md": charm})) as inn:
        before = state_of(inn)
        for name in ("Bea", "Wanda")[: 1 if "Study" in step else 2]:
            assert re.search("may not|cannot run|private", await inn.refused("rub", name))
        assert state_of(inn) == before


async def test_a_builder_stops_at_the_quota(inn):
    await inn.play("""
        > @set world quota -> 2
        Bea> @dig One
        Bea> @create Two
        Bea> @spawn Three -> You are one too many.
        ! quota of 2
        Bea> @destroy One
        Bea> @dig Three
    """)


async def test_splitting_a_stack_does_not_get_round_the_quota(inn):
    await inn.play("""
        > @set world quota -> 1
        Bea> @create Coin
        Bea> @set Coin count -> 99
        Bea> drop 1 coin
        ! quota of 1
    """)


async def test_a_guest_wizard_edits_the_world_but_not_what_counts_as_part_of_it(inn):
    wanda = await inn.connect("Wanda")

    async def edit(subject, old, new):
        source = (await wanda.send(f"@edit {subject}")).data["edit"]
        await wanda.view(
            "save_source", id=source["id"], base=source["text"], text=source["text"].replace(old, new)
        )

    await edit("Yard", "Cobbles", "Mud")
    assert inn["Yard"].description == "Mud."
    with pytest.raises(UserError, match="Only the host"):
        await edit("world", "format: 1", "format: 1\nfolders: {Diary: room}")


async def test_an_agent_who_is_a_wizard_cannot_reach_the_host(inn):
    await inn.do("@set Ada role -> wizard")
    for line in ("@llm-config model other", "snapshot", "@restore anything"):
        assert "only when a person types it" in (await inn.runtime.keeper.perform(inn["Ada"].id, line)).output
    assert (await inn.session().send("snapshot by the host")).ok
