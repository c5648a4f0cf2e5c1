import re
from pathlib import Path

import pytest

from triage_tui.errors import TriageError
from triage_tui.tui.actions import ANYWHERE
from triage_tui.tui.app import TriageApp
from triage_tui.tui.keymap import setting_name

GUIDE = (Path(__file__).parents[2] / "docs" / "triage.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ('[keys]\nnew = "n\nundo = "u"\n', 2, "Illegal character"),
        ("[keys]\nnew = [", 2, "Invalid value"),
        ('# Mine\n\n[keys]\nundo = [\n "z",\n]\nduplicat = "z"\n', 7, "Did you mean `duplicate`"),
        ('[keys]\nnew = "z"\nundo = "z"\n', 3, "already given to `new`"),
        ('[keys]\nnew = "crtl+n"\n', 2, "not a key"),
        ("[keys]\n\nflood.stage = 3\n", 3, "Expected `array`"),
        ('[keys]\n"flood.stag" = "s"\n', 2, "flood.stage"),
        ('theme = "dark"\n[queue]\n', 2, "no setting `queue`"),
        ('\ntheme = "pink"\n', 2, "the themes are"),
        ('[queues]\nA = "is:open"\nB = 3\n', 3, "Expected `str`"),
        ('[actions.a]\ncomment = "Hi"\ncoment = "Hi"\n', 3, "unknown field `coment`"),
        ('[actions.a]\nkey = "A"\nchanges = {ids = [1]}\n', 3, "cannot set `ids`"),
        ('\n[actions.a]\nkey = "A"\n', 2, "needs `changes` or a `comment`"),
    ],
)
def test_a_mistake_names_its_line(mirror, text, line, problem):
    (mirror.home / "settings.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    with pytest.raises(TriageError) as refusal:
        TriageApp(mirror.home)
    assert f"line {line}" in str(refusal.value) and problem in str(refusal.value)


def test_no_screen_gives_a_key_to_two_actions(mirror):
    for actions in TriageApp(mirror.home).keys.actions.values():
        keys = [key for action in actions.values() for key in action.keys.split()]
        assert len(keys) == len(set(keys))


def test_the_guide_s_settings_load(mirror):
    (mirror.home / "settings.toml").write_text(re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1])
    assert "wontfix" in TriageApp(mirror.home).tracker_actions


def test_the_guide_lists_the_keys_of_the_triage_screen(mirror):
    in_use = TriageApp(mirror.home).keys.actions
    for scope in ("triage", ANYWHERE):
        for action in in_use[scope].values():
            keys = " ".join(f"`{key}`" for key in action.keys.split())
            assert f"| {keys} | {action.help} | `{setting_name(scope, action.name)}` |" in GUIDE
