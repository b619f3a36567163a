"""The command words of the first release. The list never grows.

Worlds and programs were free to use any other word, so a built-in that came later gives way to them.
"""

RESERVED = frozenset(
    """? ask brief close commands cycle detail dream drop emote ex examine get give glyph go goals help i
    infodump inv inventory l lock look map note notes open pick plan pose put quit read recall recap
    relationships restore rooms say score select shut snapshot superbrief take talk tell think time unlock
    verbose walk where whisper who x
    @create @debug @describe @destroy @dig @drop-goal @edit @edit-interval @edit-profile @event @exit @imp
    @impersonate @interview @llm-config @llm-status @memory-status @my-description @my-profile @newplayer
    @online @overwrite-note @pause @profile-diff @profile-history @quit @reasons @regard @rename @restore
    @resume @revert-profile @role @save @set @set-description @set-profile @show-profile @snapshot @spawn
    @speed @step @teleport @tp @try @undo @unlink @watch""".split()  # noqa: SIM905 - a list would take 100 lines
)
