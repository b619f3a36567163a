"""Scripted stand-ins for a language model: in process, and as a server on loopback. They take no time."""

from tests.fakes.scripted import WORDS, Script, ScriptedModel, instance, matching, sentence
from tests.fakes.server import FakeServer, Refuse

__all__ = ["WORDS", "FakeServer", "Refuse", "Script", "ScriptedModel", "instance", "matching", "sentence"]
