"""Servers that speak the OpenAI protocol: llama-server, vLLM, LM Studio and hosted APIs."""
