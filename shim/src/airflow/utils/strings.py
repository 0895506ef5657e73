import string


def to_boolean(astring: str | None) -> bool:
    return (astring or "").strip().lower() in {"1", "on", "t", "true", "y", "yes"}


def get_random_string(length: int = 8, choices: str = string.ascii_letters + string.digits) -> str:
    import random

    return "".join(random.choices(choices, k=length))
