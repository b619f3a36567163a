"""Measuring, tidying and comparing the words of prompts and replies."""
