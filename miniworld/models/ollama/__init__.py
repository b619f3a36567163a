"""The Ollama back end."""
