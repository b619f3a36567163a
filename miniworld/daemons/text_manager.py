"""TextManager: message templates, prompts and lore, reloaded when their files change."""

import re

from miniworld.bundled import bundled

_MESSAGE = re.compile(r"^[-*+] +`?([\w-]+(?:\.[\w-]+)+)`?:[ \t]*(.*?)[ \t\r]*$", re.MULTILINE)


def default_texts() -> dict[str, str]:
    """The messages and prompts that ship with Miniworld, as `World` takes them."""
    texts = {}
    for path in sorted(bundled("text").glob("*.md")):
        texts.update({f"text:{key}": text for key, text in _MESSAGE.findall(path.read_text("utf-8"))})
    for path in sorted(bundled("prompts").glob("*.md")):
        texts[f"prompt:{path.stem}"] = path.read_text("utf-8").strip()
    return texts
