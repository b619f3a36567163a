"""The world of the agent benchmarks: the starter world, with four agents in its garden and a past."""

from tests.support import copy_world, write_files

NEWCOMERS = {
    "characters/Barnaby.md": """
        ---
        location: "[[The Garden]]"
        think_interval: 10
        ---
        A broad old man with flour in his eyebrows.

        ## Profile
        You are Barnaby, the cook, a retired sailor. You boast about the storms that you have survived. You
        distrust any soup that you did not make. You owe Wren three shillings and hope she has forgotten.
        You want to row the old boat once more before winter. You miss your brother in Bergen.
        """,
    "characters/Wren.md": """
        ---
        location: "[[The Garden]]"
        think_interval: 10
        ---
        A thin young woman in an oily apron, with a spanner through her belt.

        ## Profile
        You are Wren, a blunt young clockmaker. You came to mend the clock in the loft and cannot find what
        is wrong with it. You need three brass gears. You think gardening is a waste of daylight. You are
        saving up for a workshop of your own. You cannot swim.
        """,
}

PAST = """
Barnaby: The bread is out of the oven, if anybody can be bothered to climb the step.
Eliza: In a moment. The bees are cross this morning and I want to know why.
Wren: They are cross because you keep talking to them.
Moss: The wind has moved into the east.
Barnaby: East wind took our mainmast off Shetland, the year I turned thirty.
Wren: Last week it was off Orkney, and you were twenty.
Eliza: What does a storm sound like, so far from any trees?
Barnaby: Like a barn door the size of a county, slamming all night.
Wren: The clock struck thirteen again at dawn. I have had the whole escapement out twice.
Eliza: Perhaps it knows about an hour that we have been missing.
Moss: There were more hours once.
Wren: That is no help to someone who is paid by the job.
Barnaby: Somebody has been at my pear jam, and left the spoon in the jar.
Eliza: There were wet footprints in the lobby again, going toward the kitchen.
Barnaby: Then our ghost has a sweet tooth and no manners.
Wren: Ghosts do not leave puddles. Look for a leaking pipe.
Eliza: A pipe with five toes on each foot?
Moss: The river used to come this way.
Barnaby: I mean to have the boat tarred before the frost gets into her seams.
Wren: You will not get me into that thing for any money.
Eliza: I would come, if we could follow the river right down to the sea.
Barnaby: That is nine days of rowing, and you would be doing half of it.
Wren: Has anyone seen my small screwdriver, the one with the bone handle?
Eliza: I may have used it to plant out the leeks.
Wren: I am going to pretend that I did not hear that.
Moss: The leeks were grateful.
"""


def make_world(folder):
    write_files(copy_world("starter", folder), NEWCOMERS)
    moss = folder / "characters" / "Moss.md"
    moss.write_text(moss.read_text("utf-8").replace("[[The Library]]", "[[The Garden]]"), "utf-8")
    return folder


async def fill_histories(stage):
    for row in PAST.strip().splitlines():
        name, _, words = row.partition(": ")
        await stage.do(f"say {words}", name)
