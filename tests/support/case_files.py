"""Builds operator cases."""


def group(*steps, **keys):
    return {"type": "group", "step": list(steps), **keys}
