"""`miniworld eval rumour` for a slow machine: the embedded model writes only where it could retell.

    python -m benchmarks.society.rumour_quickly --seeds 3 --out FOLDER

A call goes to the real model if it is for words and its prompt tells of the party. Any other, for small
talk or a choice of deed, gets a SCRIPTED reply of random words. So this shows how the model retells the news
and how far the engine carries it, but not what real small talk would add or garble. Options go to `eval`.
"""

import re
import sys

from miniworld.cli import main
from miniworld.minds.prompt import as_text
from miniworld.models.embedded.backend import EmbeddedModel
from tests.fakes import ScriptedModel

real, scripted = EmbeddedModel.complete, ScriptedModel()


async def complete(self, name, request, owner, on_text=None):
    prompt = re.sub(r"(?i)where (?:is )?the [\w ]*party", "", as_text(request))
    if "party" in prompt and not (request.regex or "").startswith("I will"):
        return await real(self, name, request, owner, on_text)
    return await scripted.complete(name, request, owner, on_text)


if __name__ == "__main__":
    EmbeddedModel.complete = complete
    sys.argv[1:1] = ["eval", "rumour", "--llm", "embedded"]
    main()
