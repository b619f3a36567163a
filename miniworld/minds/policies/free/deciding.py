"""One free decision: the model may look a few things up, and then its line goes to the world as it is."""

from dataclasses import replace

from miniworld.commands.engine.inputs import try_line
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.rights import Right
from miniworld.minds.knowing.asking import asked_in
from miniworld.minds.mind import Bookmark
from miniworld.minds.moment import Moment
from miniworld.minds.observation import Observation
from miniworld.minds.policies.choosing import policy_for
from miniworld.minds.policies.favours.showing import show_requests
from miniworld.minds.policies.free.planner_tool import consult, tool_line
from miniworld.minds.policies.free.prompt import free_prompt, usable_commands
from miniworld.minds.policies.free.reading import command_in, typed_line
from miniworld.minds.policy import Decision, Means, Preview, policy
from miniworld.minds.prompt import Prompt
from miniworld.minds.words import novelty
from miniworld.minds.words.wording import count_tokens, harmless, shorten
from miniworld.models.protocol import ChatMessage, Model
from miniworld.world.components.thinker import FREE

#: How many things an agent may look up in one turn, unless the world's `lookups` says otherwise.
_LOOKUPS = 3
#: About what the list of commands takes.
_COMMAND_TOKENS = 1000


async def _moment(observed: Observation, means: Means, model: Model) -> Moment | None:
    if policy_for(observed.agent, observed.mind, model).name != FREE:
        return None
    moment = await means.bring_to_mind(
        Moment.of(observed, model, reserved=min(_COMMAND_TOKENS, model.room // 4))
    )
    # The prompt lists them all, with their numbers.
    moment.knowledge = [item for item in moment.knowledge if item.name != "goals"]
    await _add_evidence(moment, means)
    await show_requests(means.understanding, moment)
    return moment


async def _add_evidence(moment: Moment, means: Means) -> None:
    """Show what bears on a question. What to make of it is the model's own affair."""
    if (asked := asked_in(moment)) is None:
        return
    found, passing = await means.finder.find(asked), moment.knowledge
    moment.knowledge = []  # The evidence goes first, since what the budget cannot hold is left out.
    for fact in dict.fromkeys(filter(None, (found.fact, *found.near))):
        cue = "text:cue.learnt" if fact.teller else "text:cue.evidence"
        moment.know("evidence", moment.words(cue, fact=fact.text, teller=fact.teller))
    if found.is_unknown:
        moment.know("evidence", moment.words("text:cue.no-evidence"))
    moment.knowledge += passing


async def _preview(observed: Observation, means: Means, model: Model) -> Preview | None:
    if (moment := await _moment(observed, means, model)) is None:
        return None
    commands = (*usable_commands(moment, means.registry), *means.registry.verbs_near(moment.agent))
    return Preview(moment, free_prompt(moment, means.registry), [entry.synopsis for entry in commands])


@policy("model", order=80, uses_model=True, preview=_preview)
async def free(observed: Observation, means: Means) -> Decision | None:
    if (moment := await _moment(observed, means, means.model)) is None:
        return None
    agent, registry = moment.agent, means.registry
    bookmark = Bookmark(
        moment.history[0] if moment.history else None, moment.room.id if moment.room else None
    )
    allowed = lookups = moment.world.setting("lookups", _LOOKUPS)
    prompt, reminded = free_prompt(moment, registry), False
    while True:
        attempt = await means.ask(prompt)
        line = typed_line(attempt.reply, moment, registry)
        command = command_in(line, agent, registry)
        tool = tool_line(attempt.reply.text, agent.name) if moment.uses("goals") else ""
        found = await consult(tool, observed, means) if tool else None
        if isinstance(found, Decision):
            attempt.looked_up = tool
            return replace(found, bookmark=bookmark)
        if found and not lookups:
            return Decision(error="The model only looked things up.", bookmark=bookmark)
        if found or (command and Right.LOOKUP in command.rights and lookups):
            lookups -= 1
            line = attempt.looked_up = tool or line
            if found is None:
                _, args, _ = parse(line)
                recalls = command and command.name == "recall" and args
                found = await means.recall(agent, args) if recalls else try_line(registry, agent, line)[1]
            found = moment.discretion.without_secrets(found)
            share = moment.model.room // 8 // allowed
            cue = moment.words("text:cue.looked-up" if lookups else "text:cue.looked-up-enough")
            prompt = _continued(prompt, line, f"{_first_lines(found, share)}\n\n{cue}")
        elif not attempt.reply.text.strip():
            attempt.flaw = "empty"
            return Decision(error="The model gave an empty reply.", bookmark=bookmark, fumbled=True)
        elif not line:
            attempt.flaw = "unreadable"
            if reminded:
                return Decision(error="The model's reply held no command.", bookmark=bookmark, fumbled=True)
            reply = shorten(attempt.reply.text, moment.budget.line)
            prompt, reminded = _continued(prompt, reply, moment.words("text:cue.no-command")), True
        elif not reminded and _is_unwanted_repeat(moment, line):
            attempt.flaw = "repeat"
            prompt, reminded = _continued(prompt, line, moment.words("text:cue.repeated")), True
        else:
            return Decision(line, bookmark=bookmark, fumbled=command is None)


def _is_unwanted_repeat(moment: Moment, line: str) -> bool:
    """Only a world that says `novelty: on` in so many words has a free agent's repeats sent back."""
    if not moment.world.setting("novelty", False) or moment.person_waits:
        return False
    verb, words, _ = parse(line)
    return verb in ("say", "talk") and novelty.repeats(words, moment.spoken)


def _first_lines(text: str, tokens: int) -> str:
    """Cut by whole lines, since a map or a list means nothing once its lines are run together."""
    kept: list[str] = []
    for line in text.splitlines():
        tokens -= count_tokens(line) + 1
        if tokens < 0:
            return "\n".join([*kept, shorten(line, tokens + count_tokens(line)), "…"])
        kept.append(line)
    return text


def _continued(prompt: Prompt, typed: str, answer: str) -> Prompt:
    more = ChatMessage("assistant", harmless(typed)), ChatMessage("user", harmless(answer))
    return replace(prompt, request=replace(prompt.request, messages=(*prompt.request.messages, *more)))
