"""Invent stack traces. Those of one problem share their inner frames and are reached by different routes."""

import random
import re

from sample_data.problems import Problem

Frame = tuple[str, str]

_ROLES = ["Model", "Controller", "Cache", "Layout", "Store", "Session"]
_METHODS = [
    *("update", "flush", "resolve", "measure", "apply", "detach", "commit", "lookup"),
    *("rebuild", "notifyChanged", "loadState", "validate", "release", "visitChildren"),
]
_HELPERS = [
    *(("Buffer", "append"), ("Rope", "slice"), ("NodeMap", "at"), ("Utf8", "decode"), ("Arena", "recycle")),
    *(("Cursor", "advance"), ("Bitmap", "scale"), ("Journal", "write"), ("Range", "clamp")),
]
_ROUTES = [
    [("Action", "trigger"), ("Menu", "activate")],
    [("Action", "trigger"), ("Shortcut", "match"), ("Input", "keyPressed")],
    [("Timer", "fire"), ("Scheduler", "runDue")],
    [("Document", "reload"), ("SyncClient", "applyRemote"), ("Socket", "onMessage")],
    [("Document", "open"), ("Workspace", "restore")],
    [("Transaction", "finish"), ("History", "record"), ("Document", "edit")],
    [("PluginHost", "invoke"), ("Bridge", "call")],
    [("Task", "complete"), ("WorkerPool", "drain")],
]
_MAIN_LOOP = [("EventLoop", "dispatch"), ("EventLoop", "run"), ("Application", "start")]


def trace_of(problem: Problem, rng: random.Random) -> str:
    own = random.Random(problem.seed)
    owners = [problem.feature.identifier + role for role in own.sample(_ROLES, 2)]
    # Part of the way runs through code that the whole component shares.
    shared = problem.feature.component.split()[0] + "Core"
    frames = [own.choice(_HELPERS), *zip([*owners, shared, shared], own.sample(_METHODS, 4), strict=True)]
    if rng.random() < 0.3:
        del frames[rng.randrange(len(frames))]  # Inlined in this build.
    if rng.random() < 0.3:
        frames.insert(0, rng.choice(_HELPERS))
    frames += [*rng.choice(_ROUTES), *_MAIN_LOOP]
    return _DIALECTS[problem.feature.product](frames, rng)


def _gdb(frames: list[Frame], rng: random.Random) -> str:
    lines = [
        f"#{depth:<2} 0x{0x55D000000000 + rng.getrandbits(24):016x} in lark::{owner}::{method} ()"
        f" at src/{_snake(owner)}.cpp:{rng.randrange(20, 900)}"
        for depth, (owner, method) in enumerate(frames)
    ]
    return "\n".join(["Program received signal SIGSEGV, Segmentation fault.", *lines])


def _java(frames: list[Frame], rng: random.Random) -> str:
    lines = [f"\tat org.example.lark.{o}.{method}({o}.java:{rng.randrange(20, 900)})" for o, method in frames]
    return "\n".join(["java.lang.IllegalStateException: object was already released", *lines])


def _javascript(frames: list[Frame], rng: random.Random) -> str:
    lines = [
        f"    at {owner}.{method} (https://larkspur.example.org/app.js:{rng.randrange(20, 9000)}:17)"
        for owner, method in frames
    ]
    return "\n".join(["TypeError: Cannot read properties of undefined (reading 'length')", *lines])


def _python(frames: list[Frame], rng: random.Random) -> str:
    lines = [
        f'  File "/srv/lark/{_snake(owner)}.py", line {rng.randrange(20, 900)}, in {_snake(method + owner)}'
        for owner, method in reversed(frames)
    ]
    return "\n".join(["Traceback (most recent call last):", *lines, "KeyError: 'revision'"])


def _snake(name: str) -> str:
    return re.sub("(?<!^)(?=[A-Z])", "_", name).lower()


_DIALECTS = {"Desktop": _gdb, "Mobile": _java, "Web": _javascript, "Server": _python}
