"""Runs inside an image's build, from a copy, and so imports nothing of the harness."""
