"""Resolves links as Obsidian does, among rooms, characters and items, and knows who mentions what."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote

from miniworld.storage.disk.files import fold, is_markdown, stem_of
from miniworld.typography import name_key
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.link_forms import DEFINITION, MARKDOWN_LINK, WIKILINK, file_of, target_of

_RANK = {ROOM: 0, CHARACTER: 1, ITEM: 2}
_ID = re.compile(r"#?([0-9]{1,18})")


class Target(NamedTuple):
    path: str
    type: str
    name: str


@lru_cache(maxsize=1024)
def _target_text(link: str) -> str:
    return name_key(target_of(link))


def keys_of(id: int, target: Target) -> set[str]:
    """Every last word of a link that could mean this object."""
    return {name_key(stem_of(target.path)), name_key(target.name).rpartition("/")[2], f"#{id}", str(id)}


def has_links(text: str) -> bool:
    return "[[" in text or "](" in text or "]:" in text


def mentioned_keys(text: str) -> set[str]:
    keys = {key_of(match[0]) for match in WIKILINK.finditer(text)}
    addresses = (match["address"] for form in (MARKDOWN_LINK, DEFINITION) for match in form.finditer(text))
    return keys.union(key_of(file_of(address)) for address in addresses)


def _folders(path: str) -> set[str]:
    return set(name_key(path).split("/")[:-1]) - {"", ".", ".."}


def key_of(link: str) -> str:
    return _target_text(link).rpartition("/")[2]


class Links:
    def __init__(self) -> None:
        self.targets: dict[int, Target] = {}
        self._by_stem: defaultdict[str, list[int]] = defaultdict(list)
        self._by_name: defaultdict[str, list[int]] = defaultdict(list)
        # Names given up since the world opened. Editors' buffers and broken files still use them.
        self.former: dict[str, int] = {}
        self._former_folders: dict[int, set[str]] = {}
        # The keys whose meaning may have changed since `take_shifted`.
        self._shifted: list[tuple[int, Target]] = []

    def add(self, id: int, target: Target) -> None:
        old = self.targets.get(id)
        if old == target:
            return
        if old:
            self.remove(id)
            self.note_former(id, old.path)
            self.former[name_key(old.name)] = id
        self.targets[id] = target
        stem = stem_of(target.path)
        self._by_stem[name_key(stem)].append(id)
        if target.name != stem:
            self._by_name[name_key(target.name)].append(id)
        self._shifted.append((id, target))

    def note_former(self, id: int, path: str) -> None:
        self.former[name_key(stem_of(path))] = id
        self._former_folders.setdefault(id, set()).update(_folders(path))

    def remove(self, id: int) -> None:
        if target := self.targets.pop(id, None):
            stem = stem_of(target.path)
            self._by_stem[name_key(stem)].remove(id)
            if target.name != stem:
                self._by_name[name_key(target.name)].remove(id)
            self._shifted.append((id, target))

    def take_shifted(self) -> set[str]:
        shifted, self._shifted = self._shifted, []
        gone = {id for id, _ in shifted if id not in self.targets}
        keys = {name for name, id in self.former.items() if id in gone} if gone else set()
        return keys.union(*(keys_of(id, target) for id, target in shifted))

    def forget_shifted(self) -> None:
        self._shifted = []

    def candidates(self, link: str, types: Collection[str] = _RANK) -> list[int]:
        """What a link may mean, likeliest first."""
        text, targets = _target_text(link), self.targets
        only = self._by_stem.get(text, ())
        if len(only) == 1 and targets[only[0]].type in types:
            return [only[0]]
        folder, _, stem = text.rpartition("/")
        found = [id for id in self._by_stem.get(stem, ()) if targets[id].type in types]
        if folder:
            ending = "/" + text.lstrip("./")
            exact = [id for id in found if ("/" + name_key(targets[id].path[:-3])).endswith(ending)]
            top = ending.split("/")[1] + "/"
            found = exact or [id for id in found if name_key(targets[id].path).startswith(top)]
        if not found:
            found = [id for id in self._by_name.get(text, ()) if targets[id].type in types]
        if not found and (number := _ID.fullmatch(text)):
            found = [id for id in [int(number[1])] if id in targets and targets[id].type in types]
        if len(found) > 1:
            # Two files may differ in typography alone.
            spelt = fold(target_of(link)).rpartition("/")[2]
            found = [id for id in found if fold(stem_of(targets[id].path)) == spelt] or found
            found.sort(
                key=lambda id: (_RANK[targets[id].type], targets[id].path.count("/"), targets[id].path)
            )
        return found

    def renamed(self, link: str) -> int | None:
        """The object that this link named before a rename, if that still exists."""
        text = _target_text(link)
        id = self.former.get(text, self.former.get(text.rpartition("/")[2]))
        return id if id in self.targets else None

    def address(self, id: int) -> str:
        path = self.targets[id].path
        stem = stem_of(path)
        if len(self._by_stem[name_key(stem)]) > 1:
            return path if is_markdown(stem) else path[:-3]
        return stem + ".md" if is_markdown(stem) else stem

    def write(self, id: int | None) -> str | None:
        """A link to an object; None if it is gone."""
        if id is None or id not in self.targets:
            return None
        link = f"[[{self.address(id)}]]"
        # A file named by hand may hold characters that no link can.
        return link if self.candidates(link)[:1] == [id] else f"#{id}"

    def mend(self, value: Any) -> Any:
        """Text or data with each link to a former name turned to the present one."""
        if isinstance(value, dict):
            # A key may be a link too, as rules keep `actor.[[Guild]]`.
            keys = {key: self.mend(key) if WIKILINK.fullmatch(str(key)) else key for key in value}
            return {key if keys[key] in value else keys[key]: self.mend(value[key]) for key in value}
        if isinstance(value, list):
            return [self.mend(inner) for inner in value]
        if not isinstance(value, str) or not has_links(value):
            return value
        mended = WIKILINK.sub(self._mend_link, value)
        for form in (MARKDOWN_LINK, DEFINITION):
            mended = form.sub(self._mend_address, mended)
        return value if mended == value else mended

    def _to_mend(self, link: str) -> int | None:
        """Give the object that a link has lost, unless the link is to a namesake in some other folder."""
        id = self.renamed(link)
        if id is None or self.candidates(link):
            return None
        folders = _folders(_target_text(link))
        ours = self._former_folders.get(id, set()) | _folders(self.targets[id].path)
        return id if not folders or folders & ours else None

    def _mend_link(self, match: re.Match[str]) -> str:
        id = self._to_mend(match[0])
        return match[0] if id is None else f"[[{self.address(id)}{match[2] or ''}{match[3] or ''}]]"

    def _mend_address(self, match: re.Match[str]) -> str:
        """Keep the link's own style: its folder, extension, anchor and angle brackets."""
        typed = match["address"]
        old = file_of(typed)
        is_web = re.match(r"<?\w+:", typed)
        id = None if is_web or old.startswith("#") else self._to_mend(old)
        if id is None:
            return match[0]
        path = old[: old.rfind("/") + 1] + stem_of(self.targets[id].path)
        path = path if self.candidates(path)[:1] == [id] else self.targets[id].path[:-3]
        path += ".md" if is_markdown(old) or is_markdown(path) else ""
        _, sign, anchor = typed.strip("<>").partition("#")
        bracketed = typed.startswith("<")
        path = re.sub(r"[%#<>]" if bracketed else r"[%#<>()\s]", lambda mark: quote(mark[0]), path)
        address = f"<{path}{sign}{anchor}>" if bracketed else path + sign + anchor.replace(" ", "%20")
        start, end = (position - match.start() for position in match.span("address"))
        return match[0][:start] + address + match[0][end:]
