"""Evennia's side of `vault_speed.py`, run by an interpreter that has Evennia installed.

It builds the scene in the game folder given, then answers each count on its input with the seconds
that so many commands took.
"""

import os
import sys
import time
from itertools import cycle, islice

os.chdir(sys.argv[1])
sys.path.insert(0, sys.argv[1])
os.environ["DJANGO_SETTINGS_MODULE"] = "server.conf.settings"


def main() -> None:
    import django

    django.setup()
    import evennia
    from django.conf import settings
    from django.core.management import call_command

    call_command("migrate", verbosity=0)
    evennia._init()
    make = evennia.create_object
    hall, yard = (make(settings.BASE_ROOM_TYPECLASS, key=name, nohome=True) for name in ("Hall", "Yard"))
    make(settings.BASE_EXIT_TYPECLASS, key="north", location=hall, destination=yard, home=hall)
    make(settings.BASE_EXIT_TYPECLASS, key="south", location=yard, destination=hall, home=hall)
    people = [
        make(settings.BASE_CHARACTER_TYPECLASS, key=f"Guest{n}", location=hall, home=hall) for n in range(10)
    ]
    actor, heard = people[0], []
    people[1].msg = lambda text=None, **_: heard.append(text)
    print("ready", flush=True)
    for count in map(int, sys.stdin):
        heard.clear()
        began = time.perf_counter()
        for line in islice(cycle(sys.argv[2:]), count):
            actor.execute_cmd(line)
        seconds = time.perf_counter() - began
        assert len(heard) == count * 4 // 5, "the commands did not all run"
        print(seconds, flush=True)


if __name__ == "__main__":
    main()
