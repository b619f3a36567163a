"""The guided policy: the engine draws a menu, and a model picks from it and finds the words."""
