"""You know what you witnessed, and no more."""

import json

from tests.fakes import ScriptedModel
from tests.support import open_world, write_files

SECRETS = {
    "say Lovely day | because of zugzwang": "zugzwang",
    "think about the quokka": "quokka",
    "note Xylophone -> hidden in the marzipan": "ylophone",
    "note Xylophone -> under the marzipan": "marzipan",
    "whisper Eliza the password is kumquat": "kumquat",
}


async def test_a_bystander_learns_no_secret(starter):
    # Not even a vault that asks for them can put private words in an onlooker's message.
    write_files(starter, {"text/nosy.md": "- think.others: {actor} thinks {secret}\n"})
    async with open_world(starter) as stage:
        model = ScriptedModel()
        await stage.runtime.shoggoth.reconnect([model])
        await stage.do("north")
        await stage.do("@tp Moss -> here")
        moss, spectator = stage.session("Moss"), stage.runtime.seat(None)
        for line in SECRETS:
            await stage.do(line)
        screen = json.dumps([moss.drain(), spectator.drain(), await moss.view("room")])
        prompts = {name: await stage.do(f"@impersonate {name}") for name in ("Moss", "Eliza")}
        # A guided prompt may hold no history, and a free one holds it all.
        for name in prompts:
            await stage.do(f"@set {name} policy -> free")
            prompts[name] += await stage.do(f"@impersonate {name}")
        recalled = await stage.do("recall zugzwang quokka marzipan kumquat password Lovely", by="Moss")
        recalled = recalled.partition("\n")[2]

    def files_of(name):
        return "".join(path.read_text("utf-8") for path in (starter / "memories" / name).glob("*.md"))

    for text in (screen, prompts["Moss"], recalled, files_of("Moss")):
        assert "Lovely day" in text
        assert [secret for secret in SECRETS.values() if secret in text] == []
    assert "whispers something to Eliza" in screen and "The Traveler thinks {secret}" in screen
    for text in (prompts["Eliza"], files_of("Eliza")):
        assert [secret for secret in SECRETS.values() if secret in text] == ["kumquat"]
    assert "zugzwang" in files_of("The Traveler") and "quokka" in files_of("The Traveler")
