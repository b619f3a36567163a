"""The aids that a mind gets. Each is a world setting, so that its worth can be measured by leaving it out."""

from miniworld.world.world import World

AIDS = {
    "menu": "A model picks from a short menu of legal moves, whatever its size.",
    "novelty": "Ruts change the menu and the subject, and a repeated line is not spoken.",
    "recall": "Older memories that fit the moment enter the prompt.",
    "lore": "Lore that fits the moment enters the prompt.",
    "goals": "Goals enter the prompt and the menu, and appointments are made and kept.",
    "wants": "A resident picks goals of its own, stops work to talk, and handles things only for a goal.",
    "sharing": "News that someone present has not heard comes to mind.",
    "dreaming": "Idle time is spent turning memories into insights.",
}


def aid_on(world: World, name: str) -> bool:
    if name not in AIDS:
        raise KeyError(name)
    return world.setting(name, True)
