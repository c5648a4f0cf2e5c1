"""The settings file: theme, keys, saved queues and one-key actions."""

import tomllib
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec
from msgspec import Struct

from triage_tui.errors import TriageError

FILE_NAME = "settings.toml"
_Value = TypeVar("_Value")


class ActionSettings(Struct, forbid_unknown_fields=True):
    """What is left out keeps the value of the shipped action with that name."""

    key: str | None = None
    title: str | None = None
    changes: dict[str, Any] | None = None
    comment: str | None = None
    ask: str | None = None


class Settings(Struct):
    path: Path
    text: str = ""
    theme: str = ""
    keys: dict[str, list[str]] = {}
    queues: dict[str, str] = {}
    actions: dict[str, ActionSettings] = {}

    def refuse(self, place: tuple[str, ...], problem: str) -> NoReturn:
        raise TriageError(f"{self.path}, line {_line_of(self.text, place)}: {problem}")


def load_settings(home: Path) -> Settings:
    settings = Settings(home / FILE_NAME)
    if not settings.path.exists():
        return settings
    from triage_tui.sources.decoding import decode_text

    settings.text = decode_text(settings.path.read_bytes())
    try:
        document = tomllib.loads(settings.text)
    except tomllib.TOMLDecodeError as problem:
        last_line = f"line {len(settings.text.splitlines())}"
        raise TriageError(f"{settings.path}: {problem}.".replace("end of document", last_line)) from None

    for name, value in document.items():
        if name == "theme":
            settings.theme = _convert(settings, (name,), value, str)
        elif name in ("keys", "queues", "actions"):
            for entry, content in _convert(settings, (name,), value, dict).items():
                _read_entry(settings, (name, entry), content)
        else:
            settings.refuse(
                (name,), f"there is no setting `{name}`. Use theme, [keys], [queues] or [actions]."
            )
    return settings


def save_setting(home: Path, place: tuple[str, ...], value: str | None) -> None:
    """Set or remove one value, and keep the rest of the file as the user wrote it."""
    import tomlkit

    settings = load_settings(home)
    document = tomlkit.parse(settings.text)
    table: Any = document
    for name in place[:-1]:
        table = table.setdefault(name, tomlkit.table())
    if value is None:
        table.pop(place[-1], None)
    else:
        table[place[-1]] = value
    # A team may share one file through a link.
    target = settings.path.resolve()
    draft = target.with_suffix(".new")
    draft.write_text(tomlkit.dumps(document), encoding="utf-8", newline="")
    draft.replace(target)


def _read_entry(settings: Settings, place: tuple[str, str], content: Any) -> None:
    section, name = place
    if section == "queues":
        settings.queues[name] = _convert(settings, place, content, str)
    elif section == "actions":
        for field, value in _convert(settings, place, content, dict).items():
            _convert(settings, (*place, field), {field: value}, ActionSettings)
        settings.actions[name] = msgspec.convert(content, ActionSettings)
    else:
        # TOML reads `floods.stage = "s"` as a table in a table.
        entries = content.items() if isinstance(content, dict) else [("", content)]
        for inner, keys in entries:
            path = (*place, inner) if inner else place
            listed = [keys] if isinstance(keys, str) else keys
            settings.keys[".".join(path[1:])] = _convert(settings, path, listed, list[str])


def _convert(settings: Settings, place: tuple[str, ...], value: Any, kind: type[_Value]) -> _Value:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as problem:
        settings.refuse(place, f"`{'.'.join(place)}` is wrong. {problem}.")


def _line_of(text: str, place: tuple[str, ...]) -> int:
    """tomllib keeps no positions, so read ever more lines until the value is there."""
    lines = text.split("\n")
    start = 1
    for end in range(1, len(lines) + 1):
        try:
            document = tomllib.loads("\n".join(lines[:end]) + "\n")
        except tomllib.TOMLDecodeError:
            continue
        if _holds(document, ".".join(place)):
            return start
        start = end + 1
    return 1


def _holds(table: Any, dotted: str) -> bool:
    return isinstance(table, dict) and any(
        dotted == name or (dotted.startswith(f"{name}.") and _holds(value, dotted[len(name) + 1 :]))
        for name, value in table.items()
    )
