"""Front matter, read as people type it and changed by splicing."""
