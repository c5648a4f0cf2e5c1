"""The keys in use: the declared ones, the tracker actions, and the user's own choices."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from textual import events
from textual.keys import Keys

from triage_tui.decisions.actions import TrackerAction
from triage_tui.decisions.settings import Settings
from triage_tui.tui.actions import ACTIONS, ANYWHERE, Action

TRACKER_ACTION = "actions."
_LEADING_ACTIONS = 7
_NAMED_KEYS = {key.value for key in Keys}
_MODIFIERS = re.compile(r"(?:(?:ctrl|alt|shift|super)\+)+(?=.)")
_SYMBOLS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc"}


class Keymap:
    """In the settings an action is `scope.name`, or only `name` on the triage screen.

    A key that the user gives to one action is taken from the action that shipped with it.
    """

    def __init__(self, settings: Settings, tracker_actions: Iterable[TrackerAction]) -> None:
        self.actions = {
            scope: {action.name: action for action in listed} for scope, listed in ACTIONS.items()
        }
        self._settings = settings
        self._chosen: dict[tuple[str, str], str] = {}
        for each in tracker_actions:
            name = TRACKER_ACTION + each.name
            label = each.title.partition(" to ")[0].lower()
            self.actions["triage"][name] = Action(name, each.key, f"{each.title} (staged)", label)
            if each.name in settings.actions and settings.actions[each.name].key is not None:
                self._bind("triage", name, each.key.split(), ("actions", each.name, "key"))
        # Most reports are not duplicates, so the tracker actions must not be the first to leave the footer.
        listed = list(self.actions["triage"].values())
        shipped = len(ACTIONS["triage"])
        in_order = [*listed[:_LEADING_ACTIONS], *listed[shipped:], *listed[_LEADING_ACTIONS:shipped]]
        self.actions["triage"] = {action.name: action for action in in_order}
        for typed, keys in settings.keys.items():
            self._bind(*self._identify(typed), keys, ("keys", typed))

    def available(self, scope: str) -> list[Action]:
        own = self.actions[scope]
        return [
            *own.values(),
            *(action for action in self.actions[ANYWHERE].values() if action.name not in own),
        ]

    def action_for(self, scope: str, event: events.Key) -> str | None:
        key = (
            event.character
            if event.is_printable and event.key != "space" and "+" not in event.key[:-1]
            else event.key
        )
        for action in (*self.actions[scope].values(), *self.actions[ANYWHERE].values()):
            if key in action.keys.split():
                return action.name
        return None

    def hint(self, scope: str, name: str, *, typing: bool = False) -> str:
        """The first key of an action, as it is shown. While `typing`, letters are text and cannot serve."""
        action = self.actions[scope].get(name) or self.actions[ANYWHERE][name]
        return next((shown(key) for key in action.keys.split() if not typing or len(key) > 1), "")

    def _identify(self, typed: str) -> tuple[str, str]:
        known = {
            f"{scope}.{name}": (scope, name) for scope, actions in self.actions.items() for name in actions
        }
        known |= {name: (scope, name) for scope in (ANYWHERE, "triage") for name in self.actions[scope]}
        if typed not in known:
            guesses = "".join(f" Did you mean `{guess}`?" for guess in get_close_matches(typed, known, 1))
            problem = f"there is no action `{typed}`.{guesses} The help screen lists their names."
            self._settings.refuse(("keys", typed), problem)
        return known[typed]

    def _bind(self, scope: str, name: str, keys: list[str], place: tuple[str, ...]) -> None:
        for key in keys:
            bare = _MODIFIERS.sub("", key)
            if not (bare in _NAMED_KEYS or (len(bare) == 1 and not bare.isspace())):
                self._settings.refuse(place, f'`{key}` is not a key. Write it like "d", "ctrl+d" or "f5".')
            if (holder := self._chosen.setdefault((scope, key), name)) != name:
                self._settings.refuse(place, f"the key `{key}` is already given to `{holder}`.")
        actions = self.actions[scope]
        for other in list(actions.values()):
            kept = keys if other.name == name else [key for key in other.keys.split() if key not in keys]
            actions[other.name] = other._replace(keys=" ".join(kept))


def setting_name(scope: str, name: str) -> str:
    return name if scope == "triage" else f"{scope}.{name}"


def shown(key: str) -> str:
    return _SYMBOLS.get(key, key).replace("ctrl+", "^")
