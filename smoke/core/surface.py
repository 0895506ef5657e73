"""Every name that the shim supplies. They are read from its source, so none can be forgotten."""

import ast
import importlib
import inspect
from pathlib import Path

import airflow
from facts import look_up

PACKAGE = Path(airflow.__file__).parent
STAND_INS = PACKAGE / "_leoflow" / "stand_ins"
_OF_NAMED_TUPLES = {"count", "index"}


def modules():
    """Each module at one of Airflow's paths, with its file."""
    found = {}
    for file in sorted(PACKAGE.rglob("*.py")):
        # Airflow always brings the standard provider, so its stand-in can be compared too.
        if file.is_relative_to(STAND_INS / "standard"):
            parts = ["providers", *file.relative_to(STAND_INS).with_suffix("").parts]
        else:
            parts = file.relative_to(PACKAGE).with_suffix("").parts
            if parts[0] in ("_leoflow", "_version", "providers"):
                continue
        found[".".join(["airflow", *parts]).removesuffix(".__init__")] = file
    return found


def subjects():
    """Each `module`, `module:name` and `module:Class.member`, with where it is defined."""
    found = {}
    for module, file in modules().items():
        found[module] = None
        for name in _names(module, file):
            found[f"{module}:{name}"] = None
            try:
                value = look_up(f"{module}:{name}")
            except (AttributeError, ImportError):  # A provider's, at an old path.
                continue
            if inspect.isclass(value) or inspect.isfunction(value):
                found[f"{module}:{name}"] = f"{value.__module__}:{value.__qualname__}"
            found |= _members(f"{module}:{name}", value)
    return found


def file_of(subject):
    """The file to mend: where the subject is defined, or else where it is exported."""
    module, _, name = subject.partition(":")
    file = modules().get(module, PACKAGE / f"{module.partition('.')[2].replace('.', '/')}.py")
    for path in (name, name.rpartition(".")[0]):
        try:
            defined = Path(inspect.getfile(inspect.unwrap(look_up(f"{module}:{path}"))))
        except Exception:  # A constant, or the very thing that is broken.
            continue
        if defined.is_relative_to(PACKAGE):
            file = defined
            break
    return f"shim/src/{file.relative_to(PACKAGE.parent)}"


def _names(module, file):
    names = set(getattr(importlib.import_module(module), "__all__", ()))
    for node in ast.walk(_without_bodies(ast.parse(file.read_bytes()))):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.add(node.name)
            case ast.Name(ctx=ast.Store()):
                names.add(node.id)
            case ast.alias() if node.asname == node.name:
                names.add(node.name)
            case ast.ImportFrom(names=[ast.alias("*")]):
                names.update(_names(node.module, modules()[node.module]))
    return sorted(name for name in names if not name.startswith("_"))


def _without_bodies(tree):
    """Leave only what binds the module's own names."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            node.body = []
        elif isinstance(node, ast.comprehension):
            node.target = ast.Constant(None)
    return tree


def _members(subject, value):
    found = {}
    bases = value.__mro__ if isinstance(value, type) else ()
    for base in reversed([base for base in bases if base.__module__.startswith("airflow.")]):
        for name, member in vars(base).items():
            if not name.startswith("_") and name not in _OF_NAMED_TUPLES:
                found[f"{subject}.{name}"] = f"{base.__module__}:{base.__qualname__}.{name}"
                if isinstance(member, type) and member.__qualname__.startswith(base.__name__ + "."):
                    found |= _members(f"{subject}.{name}", member)
    return found
