"""Files as bytes: safe names, whole writes, the lock, and what can be wrong with one."""
