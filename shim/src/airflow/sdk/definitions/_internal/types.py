class ArgNotSet:
    """Marks an argument that was left out, where None is a value."""

    def __deepcopy__(self, memo: object) -> "ArgNotSet":
        return self


class SetDuringExecution(ArgNotSet):
    """Marks a template field that gets its value when the task runs."""


NOTSET = ArgNotSet()
SET_DURING_EXECUTION = SetDuringExecution()


def is_arg_set(value: object) -> bool:
    return not isinstance(value, ArgNotSet)
