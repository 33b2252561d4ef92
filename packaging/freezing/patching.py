"""A patch that no longer applies stops the build, which would otherwise only be slower."""


class StalePatchError(Exception):
    """A table in bytecode.py or deferring.py no longer fits the code that it is about."""


def require(condition, problem):
    if not condition:
        raise StalePatchError(problem)
