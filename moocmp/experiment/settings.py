"""What a study was run under, so that runs made under other settings are never mixed in."""

import dis
import functools
import hashlib
import json
import sys
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from moocmp._files import replacing
from moocmp.errors import InputError

SETTINGS = ".settings.json"
_SETTLED = (int, float, str, tuple, np.ndarray, types.FunctionType)  # Global lists and dicts are more often logs.
_DEEPEST = 12
_INCIDENTAL = {"cache", "output", "display", "verbose", "elementwise_runner"}  # They leave the results as they are.


def describe(value: Any) -> dict[str, str]:
    """An object's settings, by their paths within it. Equal settings give equal descriptions in any process."""
    return dict(_settings(value, "", ()))


def _settings(value: Any, path: str, parents: tuple[int, ...]) -> Iterator[tuple[str, str]]:
    if value is None or isinstance(value, bool | int | float | complex | str | bytes | range | np.generic):
        yield path, repr(value.item() if isinstance(value, np.generic) else value)
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield path, f"array {value.shape} {_digest(value.tobytes())}"
    elif id(value) not in parents and len(parents) < _DEEPEST:
        kind = value if isinstance(value, type | types.FunctionType | types.BuiltinFunctionType) else type(value)
        yield path, getattr(value, "__name__", "") if isinstance(value, types.ModuleType | np.ufunc) else kind.__name__
        inner = [
            setting
            for key, part in _parts(value).items()
            if key not in _INCIDENTAL
            for setting in _settings(part, f"{path}.{key}".lstrip("."), (*parents, id(value)))
        ]
        yield from inner if len(inner) < 1000 else [(f"{path}.*", _digest(repr(sorted(inner)).encode()))]


def _parts(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return {key if isinstance(key, str | int) else index: part for index, (key, part) in enumerate(value.items())}
    if isinstance(value, set | frozenset):
        return dict(enumerate(sorted(repr(describe(item)) for item in value)))
    if isinstance(value, list | tuple | np.ndarray):
        return dict(enumerate(value.ravel() if isinstance(value, np.ndarray) else value))
    if isinstance(value, functools.partial):
        return {"function": value.func, "arguments": value.args, "keywords": value.keywords}
    if isinstance(value, types.MethodType):
        return {"function": value.__func__, "self": value.__self__}
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, types.CodeType):
        constants = [constant for constant in value.co_consts if constant is not None]
        return {"code": _digest(repr((value.co_code, value.co_names, describe(constants))).encode())}
    if isinstance(value, types.FunctionType):
        return _function_parts(value) if _is_own(value) else {}
    if isinstance(value, type):
        own = [base for base in reversed(value.__mro__) if _is_own(base)]
        return {key: part for base in own for key, part in vars(base).items() if _is_written(key)}
    if isinstance(value, types.ModuleType):
        return {}
    kind = {"class": type(value)} if _is_own(type(value)) else {}
    return {**getattr(value, "__dict__", {}), **kind}


def _function_parts(function: types.FunctionType) -> dict[str, Any]:
    """Its code, and the values that it takes from outside."""
    code, scope = function.__code__, function.__globals__
    cells = [cell.cell_contents for cell in function.__closure__ or () if "empty" not in repr(cell)]
    names = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    used = {name: scope[name] for name in names if isinstance(scope.get(name), _SETTLED)}
    return {"body": code, "defaults": function.__defaults__, "closure": cells, **used}


def _is_written(key: str) -> bool:
    return key in ("__init__", "__call__") or not key.startswith(("__", "_abc"))


def _is_own(item: Any) -> bool:
    """Whether the user wrote a class or function. The version of pymoo stands for all of its code."""
    module = sys.modules.get(item.__module__ or "")
    origin = getattr(module, "__file__", None) or ""
    package = (item.__module__ or "").partition(".")[0]
    return package not in sys.stdlib_module_names | {"pymoo", "moocmp"} and "-packages" not in origin


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def record_settings(folder: Path, settings: dict[str, dict[str, str]], in_use: set[str]) -> None:
    """Save the settings of each subject. Those of a subject that already has runs, ``in_use``, may not change."""
    path = folder / SETTINGS
    try:
        saved = json.loads(path.read_text(encoding="utf-8"))
        changes = [
            (subject, key, saved[subject].get(key, "absent"), now.get(key, "absent"))
            for subject, now in settings.items()
            if subject in in_use
            for key in saved[subject] | now
            if saved[subject].get(key) != now.get(key)
        ]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        if in_use:
            raise InputError(
                f"{folder} holds files that were made under unknown settings; choose a new folder"
            ) from None
        saved, changes = {}, []
    for subject, key, before, now in changes[:1]:
        change = f"{key or 'the class'} was {before[:60]} and is now {now[:60]}"
        raise InputError(f"{folder} holds runs made under other settings of {subject}: {change}; choose a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(json.dumps(saved | settings, indent=1), encoding="utf-8")
