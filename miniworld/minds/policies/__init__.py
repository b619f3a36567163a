"""The ways to decide a turn."""
