"""Trimming the cache."""

import os
import time

from support import CACHE, TOOLCHAIN, InTree, store, write

KEY = "0123456789abcdef" * 2
HOUR = 3600


def aged(path, hours):
    os.utime(path, (time.time() - hours * HOUR,) * 2)
    return path


def shelf(kind="object", key="any"):
    return store.Shelf(str(CACHE), f"{kind}-{store.key_of(key)}")


def entry(key, hours):
    shelf(key=key).add({"signature": "any"}, {}, b"object")
    (path,) = shelf(key=key).folder.iterdir()
    return aged(path, hours)


def existing(paths):
    return [path for path in paths if os.path.lexists(path)]


class Trim(InTree):
    def test_what_was_used_longest_ago_goes_first_with_its_folder(self):
        used, middle, new = entry("a", 3), entry("b", 2), entry("c", 1)
        shelf(key="a").mark_used(used)
        size = new.stat().st_size
        self.assertEqual(store.trim(str(CACHE), 2 * size + 1), 2 * size)
        self.assertEqual(existing([used, middle, middle.parent, new]), [used, new])

    def test_nothing_of_its_own_stays_under_a_limit_of_0(self):
        entry("a", 0)
        part = write(shelf("headers").new_file(), "precompiled")
        shelf("headers").publish(part, f"{KEY}-89abcdef.pch")
        store.trim(str(CACHE), 0)
        self.assertEqual(os.listdir(CACHE), [])

    def test_a_part_goes_only_once_it_is_abandoned(self):
        running, abandoned = (aged(write(shelf().new_file(), "half"), hours) for hours in (0.5, 2))
        # As clang 19 names its output until that is whole.
        clangs = aged(write(abandoned.with_name(f"{abandoned.stem}-99c2ba05.part.tmp")), 2)
        store.trim(str(CACHE), 0)
        self.assertEqual(existing([running, abandoned, clangs]), [running])

    def test_other_files_stay_and_do_not_count(self):
        own = entry("a", 9)
        names = (
            "notes.txt",
            "my.entry",
            "my.pch",
            "video.part",
            f"{KEY}.entry.bak",
            f"sub/{KEY}.entry",
        )
        others = [own.parent / name for name in names]
        others += [
            CACHE / folder / f"{KEY}.entry" for folder in ("", "object-notes", f"other-{KEY}")
        ]
        for path in others:
            aged(write(path, "the user's"), 2)
        store.trim(str(CACHE), own.stat().st_size)
        self.assertEqual(existing([own, *others]), [own, *others])
        store.trim(str(CACHE), 0)
        self.assertEqual(existing([own, *others]), others)

    def test_links_are_neither_followed_nor_removed(self):
        outside = aged(write(TOOLCHAIN / f"{KEY}.entry", "the user's"), 2)
        to_folder, to_file = shelf().folder, entry("a", 0).with_name(outside.name)
        to_folder.symlink_to(TOOLCHAIN)
        to_file.symlink_to(outside)
        store.trim(str(CACHE), 0)
        self.assertEqual(existing([outside, to_folder, to_file]), [outside, to_folder, to_file])
