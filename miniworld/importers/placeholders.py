"""Fills the macros in a card's or a lorebook's text, and reports those that lose something by it."""

from typing import NamedTuple

from miniworld.importers.draft import Draft
from miniworld.importers.limits import fits_a_file
from miniworld.world.macros import length_with_names, with_names, without_macros


class Names(NamedTuple):
    """Who `{{char}}` and `{{user}}` stand for."""

    character: str
    user: str

    def fill(self, draft: Draft, text: str, what: str) -> str:
        """Fill in the names alone, which is enough for text that reaches no prompt."""
        fits_a_file(length_with_names(text, *self), what)
        filled = draft.text(with_names(text, *self), what)
        draft.count(len(filled))
        return filled

    def settle(self, draft: Draft, text: str, what: str) -> str:
        """Leave no macro at all."""
        settled, losses = without_macros(self.fill(draft, text, what))
        for macro, stand_in in losses.items():
            shown = " ".join(macro.split())
            shown = shown if len(shown) <= 60 else shown[:57] + "…}}"
            if stand_in is None:
                draft.leave_out(f"{shown} in {what}", "a macro that means nothing here")
            else:
                draft.change(f"{shown} in {what}", f'settled once, as "{" ".join(stand_in.split())[:60]}"')
        return settled
