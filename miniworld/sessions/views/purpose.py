"""What a character is after, for the `mind` view: the goal, the plan, and the belief behind its next step."""

from typing import TypedDict

from miniworld.commands.engine.registry import Registry
from miniworld.minds.intentions import intention
from miniworld.minds.observation import Observation
from miniworld.minds.society.influences import due_appointment
from miniworld.minds.wants.duties import felt_needs
from miniworld.world.routines import routines_of


class PlanStep(TypedDict):
    line: str
    reason: str


class Purpose(TypedDict):
    #: Empty if it is at work on none.
    goal: str
    #: Where the goal came from, such as `promised to Moss`. Empty for one that was written in its file.
    origin: str
    #: The next one first.
    steps: list[PlanStep]
    #: Why the steps do not reach the goal, if they do not.
    caveat: str
    rests_on: str
    #: The needs that it feels and the routines that have come round.
    due: list[str]


async def purpose_of(observed: Observation, registry: Registry) -> Purpose:
    agent = observed.agent
    due = [need.name for need in felt_needs(agent)]
    due += [routine.aim for routine in routines_of(agent) if routine.pressure(agent) >= 1]
    shown = Purpose(goal="", origin="", steps=[], caveat="", rests_on="", due=due)
    intended, appointment = await intention(observed, registry), due_appointment(agent)
    if appointment and not (intended and intended.pursuit.asker):
        return {**shown, "goal": appointment[0].text, "origin": "an appointment"}
    if intended is None:
        return shown
    (goal, _, asker), plan = intended.pursuit, intended.plan
    caveats = {
        f"It is about to be given up: {plan.obstacle}.": plan.obstacle,
        "No way is known yet, so these steps only look for one.": plan.searching,
        "All that is left is to speak or to wait.": not plan.steps,
    }
    return {
        **shown,
        "goal": goal.text,
        "origin": f"promised to {asker.name}" if asker else goal.motive and f"picked for {goal.motive}",
        "steps": [{"line": line, "reason": reason} for line, reason in intended.steps],
        "caveat": next((words for words, applies in caveats.items() if applies), ""),
        "rests_on": intended.rests_on,
    }


def as_lines(purpose: Purpose) -> str:
    lines = [step["line"] for step in purpose["steps"]]
    origin = f" ({purpose['origin']})" if purpose["origin"] else ""
    rows = {
        "Goal": purpose["goal"] + origin or "none at the moment",
        "Plan": " ".join(filter(None, ("; ".join(lines) + "." * bool(lines), purpose["caveat"]))),
        "Next step": " | ".join((lines[0], purpose["steps"][0]["reason"])) if lines else "",
        "Rests on": purpose["rests_on"],
        "Due": "; ".join(purpose["due"]),
    }
    return "\n".join(f"{label}: {text}" for label, text in rows.items() if text)
