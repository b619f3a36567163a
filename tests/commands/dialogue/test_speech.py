"""What is said aloud without `say`, and what never is."""

from miniworld.commands.engine.calling import named_in
from tests.support import open_world

SECRET = "the ruby is in the well"


async def test_plain_speech(house):
    for line, listener in {
        "hello": "",
        "Is anyone home?": "",
        "Who are you": "",
        "where were you at 8": "",
        "I am new here. Take the cup and go north, they said.": "",
        "Wait. I know this place, and then some.": "",
        "tell me about the mill": "",
        "give me the lamp": "",
        "take care!": "",
        "Anna, take the cup and then go north. Please.": " to Anna Reed",
        "nan where is the mill": " to Anna Reed",
        "open the chest, Bo": " to Bo",
        "Good morning Bo": " to Bo",
    }.items():
        assert await house.do(line) == f'You say{listener}, "{line}"'
    assert house["Tom"].room is house["Hall"] and house["Cup"].location is house["Hall"]


async def test_free_text_is_never_split(house):
    words = "take the cup and go north. then drop it, n"
    for line in (f"say {words}", f"'{words}", f"whisper Bo {words}", f"think {words}", f"look. say {words}"):
        assert words in await house.do(line)
    assert house["Tom"].room is house["Hall"]


async def test_what_may_be_a_failed_private_command_is_never_spoken(house):
    house.session("Bo")
    for opening in (
        *("wisper Anna", "whipser to Anna", "whsiper Anna,", "whisperAnna", "wh Anna", "/w Anna", "pm Anna"),
        *("whisper Ana", "whisper Miller", "Anna whisper", "Anna, whisper", "quietly tell Anna", "psst Anna"),
        *("Hello. whisper Anna", "n. wisper Anna", "thnik", "thin", "thing", "tink", "thinking", "think,"),
        *("not to self:", "nite Plan ->", "note", "ntoe", "notes", "I whisper to Ana", "I think", "hi ->"),
        *(
            "@set-profle",
            "@ set-profile",
            "set-profile",
            "2set-profile",
            "regard Anna",
            "please @regard Anna",
        ),
    ):
        for ending in ("", "?"):
            await house.runtime.session().send(f"{opening} {SECRET}{ending}")
            assert "ruby" not in " ".join(house.heard("Bo")), opening
            house.world.put(house["Tom"].id, "location", house["Hall"].id)
    await house.play(f"""
        > whisper Anna
        ! What do you want to whisper to Anna Reed?
        > {SECRET}
        You whisper to Anna Reed, "{SECRET}"
        > Hello there | {SECRET}
        You say, "Hello there"
    """)
    assert "ruby" not in " ".join(house.heard("Bo"))


async def test_reported_speech(house):
    await house.play("""
        > ask Anna about the mill
        You say to Anna Reed, "What do you know about the mill?"
        > ask the tall woman for a cup
        You say to Anna Reed, "May I have a cup?"
        > tell Bo to open the chest
        You say to Bo, "Please open the chest."
        > say hello to Bo
        You say to Bo, "hello"
        > talk to Bo -> about time!
        You say to Bo, "about time!"
        > say I gave it to Bo
        You say, "I gave it to Bo"
        > say hello to the mill
        You say, "hello to the mill"
    """)


async def test_refusals_name_the_cause(house):
    for line in ("Miller, are you there?", "give key to the miller", "hug Miller", "ask miller about flour"):
        assert await house.refused(line) == "Miller is not here."
    await house.play("""
        > zorble
        ! `zorble` does not apply here.
        > juggle lamp
        ! You cannot juggle the Lamp. You could try: light Lamp
        > lokk?
        ! Did you mean `look`?
        > lok arond
        ! Did you mean `look around`?
        > look arond
        ! Did you mean `look around`?
        > tkae lmap
        ! Did you mean `take lamp`?
    """)
    for line in ("qwzx", "bake", "dog"):
        assert "Did you mean" not in await house.refused(line)


async def test_someone_is_called_by_first_name_by_alias_or_with_a_particle(house_files, put):
    more = {f"characters/{name}.md": put("Hall", mind="player") for name in ("김민수", "Old Ann", "太郎")}
    async with open_world(house_files(more)) as house:
        people = [other for other in house["Hall"].occupants if other is not house["Tom"]]
        for speech, names in {
            "I wonder if Anna knows": ["Anna Reed"],
            "maybe nan knows": ["Anna Reed"],
            "오늘 민수는 뭐 해?": ["김민수"],
            "김민수씨 안녕하세요": ["김민수"],
            "민수기를 읽었어요": [],
            "this is an old house": [],
        }.items():
            assert [person.name for person in named_in(speech, people)] == names
        await house.play("""
            > 민수야 안녕
            You say to 김민수,
            > say 안녕, 민수야!
            You say to 김민수,
            > 太郎さん、こんにちは
            You say to 太郎,
        """)


async def test_a_reported_question_is_put_directly(house):
    for words, said in {
        "what he is holding": "What are you holding?",
        "what he wants": "What do you want?",
        "where he went last night": "Where did you go last night?",
        "if he has seen the cup": "Have you seen the cup?",
        "how old he is": "How old are you?",
    }.items():
        assert await house.do(f"ask Bo {words}") == f'You say to Bo, "{said}"'
