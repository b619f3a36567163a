"""One guided decision: one model call, and a second only if the first reply cannot be used."""

from functools import partial

from miniworld.commands.engine.parser import compose
from miniworld.minds.conversation import Purpose
from miniworld.minds.mind import Bookmark
from miniworld.minds.moment import Moment
from miniworld.minds.observation import Observation
from miniworld.minds.policies.guided.chat import chat_prompt
from miniworld.minds.policies.guided.choice import Choice, MenuPrompt
from miniworld.minds.policies.guided.flaws import flaw_in, still_fits
from miniworld.minds.policies.guided.menu import Option, draw, legal_moves, options
from miniworld.minds.policies.guided.script import script_prompt
from miniworld.minds.policies.guided.voicing import moment_of
from miniworld.minds.policy import Decision, Means, Preview, policy
from miniworld.models.protocol import Model

_ERRORS = {
    "empty": "The model gave an empty reply.",
    "unreadable": "The model's reply held no move.",
    "repeat": "The model only repeated what had been said.",
    "untrue": "The model got the news wrong.",
}


def menu_prompt(moment: Moment, menu: list[Option], means: Means, *, again: bool = False) -> MenuPrompt:
    if moment.scripted:
        return script_prompt(moment, menu, again=again)
    return chat_prompt(moment, menu, means.registry, again=again)


def _purpose(moment: Moment, option: Option, prompt: MenuPrompt) -> Purpose:
    if prompt.topic:
        return prompt.topic.purpose
    return Purpose.ANSWER if option.listener is moment.asker and not option.urge else Purpose.TELL


async def _preview(observed: Observation, means: Means, model: Model) -> Preview:
    moment = await moment_of(observed, means, model)
    fitting = options(moment, means.registry)
    prompt = menu_prompt(moment, draw(moment, fitting), means) if fitting else None
    return Preview(moment, prompt, list(dict.fromkeys(option.move.phrase for option in fitting)))


@policy("model", order=90, uses_model=True, preview=_preview)
async def guided(observed: Observation, means: Means) -> Decision | None:
    moment = await moment_of(observed, means)
    return await choose(moment, means, draw(moment, options(moment, means.registry)))


async def choose(moment: Moment, means: Means, menu: list[Option], *, once: bool = False) -> Decision | None:
    """Have the model pick from the menu and find the words. With `once`, a poor reply gets no second try."""
    if not menu:
        return None
    # Garbled news is still speech, and a person would rather hear a repeat than nothing.
    passable = ("", "garbled", "repeat") if moment.person_waits else ("", "garbled")
    usable: Choice | None = None
    for again in (False, True):
        prompt = menu_prompt(moment, menu, means, again=again)
        attempt = await means.ask(prompt)
        choice = prompt.read(attempt.reply)
        flaw = attempt.flaw = await flaw_in(moment, attempt.reply, choice, means.meanings)
        usable = choice if flaw in passable else usable
        # An empty reply means a model or a setting at fault, which asking again would not mend.
        if flaw in ("", "empty") or again or once:
            break
        if flaw in ("repeat", "untrue") and not (moment.person_waits or (flaw == "untrue" and menu[0].urge)):
            # It has nothing new to say, so it does something else.
            deeds = [option for option in options(moment, means.registry) if not option.move.writes]
            if not deeds and moment.weights.get("go", 1):
                # In a dead end with nothing to do, even the way that it has just come is better.
                legal = legal_moves(moment.agent, means.registry)
                deeds = [option for option in legal if option.verb == "go" and option.weight]
            menu = draw(moment, deeds) or menu

    # After a prompt without its history the server has none cached, so the next starts short again.
    start = moment.history[0] if moment.history and "history" in prompt.sections else None
    bookmark = Bookmark(start, moment.room.id if moment.room else None)
    if usable is None:
        return Decision(error=_ERRORS[flaw], bookmark=bookmark)
    option = usable.option
    return Decision(
        compose(usable.command, usable.reason),
        still_fits=partial(still_fits, moment, usable, means.registry),
        destination=option.destination if option else None,
        urge=option.urge.source if option and option.urge else "",
        subject=prompt.subject,
        purpose=_purpose(moment, option, prompt) if option and option.listener else None,
        listener=option.listener.id if option and option.listener else None,
        bookmark=bookmark,
    )
