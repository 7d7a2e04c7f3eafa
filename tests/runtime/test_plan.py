"""The loader of plan.json."""

import json
import unittest

from support import EMPTY_PLAN, GFX906, NO_CHANGE, WORK, dcuforge_plan, plan, write

EDIT = {"name": "名", "files": r"\.cu$", "find": "a", "replace": "b"}
HISTORY = {
    "commit": "c0ffee",
    "describe": None,
    "commits": "3",
    "date": "2024-01-02T03:04:05+08:00",
    "is_dirty": True,
}
# Each kind of object in a plan, and how to put one in.
PARTS = [
    (EMPTY_PLAN, lambda it: it),
    (GFX906, lambda it: {**EMPTY_PLAN, "targets": [it]}),
    (NO_CHANGE, lambda it: {**EMPTY_PLAN, "flags": [it]}),
    (EDIT, lambda it: {**EMPTY_PLAN, "edits": [it]}),
    (HISTORY, lambda it: {**EMPTY_PLAN, "histories": {"": it}}),
]


def load(fields):
    write(WORK / "plan.json", json.dumps(fields, ensure_ascii=False))
    return dcuforge_plan.load()


class Loader(unittest.TestCase):
    def test_the_parts_have_types_of_their_own(self):
        change = {**NO_CHANGE, "drop-with-value": ["-gencode"]}
        loaded = plan(targets=[GFX906], flags=[change], histories={"sub": HISTORY})
        self.assertEqual(loaded.targets[0].lanes, 64)
        self.assertEqual(loaded.flags[0].drop_with_value, ["-gencode"])
        self.assertEqual(loaded.histories["sub"].commit, "c0ffee")

    def test_the_file_is_utf8(self):
        self.assertEqual(load({**EMPTY_PLAN, "edits": [EDIT]}).edits[0].name, "名")

    def test_an_unknown_key_is_named(self):
        for part, in_plan in PARTS:
            with self.assertRaisesRegex(TypeError, "surprise"):
                load(in_plan({**part, "surprise": 1}))

    def test_a_missing_key_is_named(self):
        for part, in_plan in PARTS:
            for missing in part:
                with self.subTest(missing), self.assertRaisesRegex(
                    (TypeError, KeyError), f"'{missing}'"
                ):
                    load(in_plan({key: value for key, value in part.items() if key != missing}))
