"""The model that needs no server. Only `backend` runs in the main process."""
