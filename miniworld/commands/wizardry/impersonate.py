"""Looking into an agent's mind."""

from miniworld.commands import requests
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import best_matches, the_one
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import WIZARD


@command(
    "@impersonate", "<character>", category="admin", rights=Right.BODILESS, aliases=["@imp"], role=WIZARD
)
def impersonate(call: Call) -> None:
    """See what an agent perceives, and the very prompt that its next turn would send.

    No model is called, and the agent notices nothing.
    """
    words = call.required()
    agent = call.actor if words == "me" else the_one(best_matches(words, call.world.all_with(Thinker)))
    if agent is None:
        raise Refusal(f'There is no character called "{words}".')
    call.request(requests.Impersonate(agent.id))
