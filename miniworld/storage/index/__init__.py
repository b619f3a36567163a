"""The search index: a disposable cache of the words and the meaning of every distinct text.

It does not record who remembers what. That is read from the memory files, so the index cannot disagree
with them. Only `records`, `importance` and `client` are for the main process; the rest needs numpy and
Chroma, and runs in a worker.
"""
