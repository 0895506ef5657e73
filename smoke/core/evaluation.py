"""Runs one generated call on the installed `airflow`."""

import ast
import contextlib
import importlib
import os
import re
from unittest import mock

import props
from facts import written

_SPARED = (KeyboardInterrupt, MemoryError)


class _FreshTexts(ast.NodeTransformer):
    """Makes each text anew, as if read from a file. With literals, `is` would pass for `==`."""

    def visit_Constant(self, node):
        if not isinstance(node.value, str):
            return node
        return ast.Call(
            ast.Attribute(ast.Constant(node.value.encode()), "decode", ast.Load()), [], []
        )

    def visit_JoinedStr(self, node):
        return node


def evaluate(module, call):
    """The value of the call's last statement. A name is the module's, or else one of props.py."""
    tree = ast.fix_missing_locations(_FreshTexts().visit(ast.parse(call)))
    source, scope = importlib.import_module(module), dict(vars(props))
    for name in set(re.findall(r"(?<![\w.])[A-Za-z]\w*", call)):
        if name not in scope and hasattr(source, name):
            scope[name] = getattr(source, name)
    last = ast.Expression(tree.body.pop().value)
    exec(compile(tree, "<call>", "exec"), scope)
    return eval(compile(last, "<call>", "eval"), scope)


def answer(module, call):
    """Messages are the shim's own, so of an error only the type is compared."""
    with mock.patch.dict(os.environ) if "env(" in call else contextlib.nullcontext():
        try:
            return written(evaluate(module, call))
        except BaseException as error:
            if isinstance(error, _SPARED) or type(error).__module__ == "_pytest.outcomes":
                raise
            return f"raises {type(error).__name__}"
