"""The loader of plan.json."""

import unittest

from support import EMPTY_PLAN, GFX906, dcuforge_plan, plan


class Loader(unittest.TestCase):
    def test_a_target_has_a_type_of_its_own(self):
        self.assertEqual(plan(targets=[GFX906]).targets[0].lanes, 64)

    def test_the_file_is_utf8(self):
        self.assertEqual(plan(untranslated=["名"]).untranslated, ["名"])

    def test_the_launchers_own_keys_are_left_alone(self):
        self.assertEqual(plan(jobs=2), plan())

    def test_a_missing_key_is_named(self):
        for missing in EMPTY_PLAN:
            keys = {key: value for key, value in EMPTY_PLAN.items() if key != missing}
            with self.subTest(missing), self.assertRaisesRegex(KeyError, f"'{missing}'"):
                dcuforge_plan.plan_of(keys)
