"""Who or what decides a character's next line."""

from miniworld.world.components.actor import Actor
from miniworld.world.components.imported import Imported
from miniworld.world.components.memory import FORGETFUL, Memories
from miniworld.world.components.needs import Needy
from miniworld.world.components.society import Society
from miniworld.world.components.vector_store import VectorStore
from miniworld.world.fields import CHARACTER, WIZARD, Component, Field, Kind
from miniworld.world.macros import for_a_model

PERSON, AGENT, NPC, BOT = MINDS = ("player", "agent", "npc", FORGETFUL)
AUTO, GUIDED, FREE = POLICIES = ("auto", "guided", "free")


class Thinker(Component):
    types = (CHARACTER,)
    optional = True
    brings = (Actor, Memories, Needy, Society, VectorStore)

    stated_mind = Field(
        Kind.CHOICE, "", "What drives them.", choices=MINDS, set_by=WIZARD, inherited=True, key="mind"
    )
    stated_profile = Field(
        Kind.SECTION, "", "Who they are.", heading="Profile", set_by=None, inherited=True, key="profile"
    )
    think_interval = Field[float](
        Kind.SECONDS, 12, "Seconds between an agent's turns.", set_by=WIZARD, inherited=True
    )
    talkativeness = Field[float](
        Kind.NUMBER,
        0.5,
        "How readily they speak unasked, from 0 to 1.",
        bounds=(0, 1),
        set_by=WIZARD,
        inherited=True,
    )
    restlessness = Field[float](
        Kind.NUMBER,
        0.5,
        "How readily they wander, from 0 to 1.",
        bounds=(0, 1),
        set_by=WIZARD,
        inherited=True,
    )
    helpfulness = Field[float | None](
        Kind.NUMBER,
        None,
        "How readily they do favours, from 0 to 1, where their profile is not to decide.",
        bounds=(0, 1),
        set_by=WIZARD,
        inherited=True,
    )
    model = Field(Kind.TEXT, "", "An installed model that they prefer.", set_by=WIZARD, inherited=True)
    policy = Field(
        Kind.CHOICE, AUTO, "How much help their model gets.", choices=POLICIES, set_by=WIZARD, inherited=True
    )
    temperature = Field[float | None](
        Kind.NUMBER, None, "A temperature that they prefer.", bounds=(0, 2), set_by=WIZARD, inherited=True
    )

    @property
    def mind(self) -> str:
        return self.stated_mind or (PERSON if self.obj is self.obj.world.player else AGENT)

    @property
    def is_person(self) -> bool:
        return self.mind == PERSON

    @property
    def uses_model(self) -> bool:
        return Thinker in self.obj.components and self.mind in (AGENT, NPC)

    @property
    def profile(self) -> str:
        profile = self.stated_profile or self.obj.description
        return for_a_model(profile) if self.obj.get(Imported.imported) else profile
