"""World files: saving, reopening, and everything that can go wrong with one."""

import contextlib
import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

from support import ROOT, VARVE, VarveTest, rounds

COLONY = ROOT / "scenarios/terrain/colony.json"
FIRST_FORMAT = ROOT / "tests/compat/world-1"

# Far apart, so that a save writes several regions and groups.
SITES = [[5, 1200, 5], [-3000, 1020, 70], [9000, 500, -9000], [200, 1030, 40000]]
PROBES = [{"id": f"site{i}", "block": site} for i, site in enumerate(SITES)]


def marking(marks, bake=0):
    """Each frame gives every site the next mark, bakes some more ground and saves."""
    script = []
    for frame, mark in enumerate(marks, 1):
        script += [{"frame": frame, "do": "terrain.set", "block": site, "type": mark}
                   for site in SITES]
        if bake:
            script.append({"frame": frame, "do": "terrain.bake", "min": [64 * frame, 960, 200],
                           "max": [64 * frame, 1087, 200 + bake]})
        script.append({"frame": frame, "do": "terrain.save"})
    return {"frames": len(marks), "terrain": {"probes": PROBES, "cache_chunks": 2},
            "script": script}


class WorldFileTest(VarveTest):
    def setUp(self):
        super().setUp()
        self.world = self.folder / "world.db"
        self.reading = self.write("read.json", {"frames": 1, "terrain": {"probes": PROBES}})

    def mark(self, *marks, bake=0, **options):
        scenario = self.write("mark.json", marking(marks, bake))
        return self.varve("run", scenario, "--world", self.world, **options)

    def marks(self):
        metrics = self.run_json(self.reading, "--world", self.world)["metrics"]
        return {metrics[probe["id"] + ".type"] for probe in PROBES}

    def assert_refused(self, status, words, *args):
        """The run fails for the stated cause, and leaves the file as it was."""
        before = self.world.read_bytes()
        done = self.varve("run", self.reading, "--world", self.world, *args, status=status)
        self.assertIn(words, done.stderr)
        self.assertIn("world.db", done.stderr)
        self.assertEqual(self.world.read_bytes(), before)

    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.world)) as database, database:
            return database.execute(statement, values).fetchall()

    def start(self, scenario):
        process = subprocess.Popen([VARVE, "run", scenario, "--world", self.world, "--threads", "1"],
                                   stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        self.addCleanup(process.stderr.close)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def await_saving(self, process):
        journal = self.folder / "world.db-journal"
        while not (journal.exists() and self.world.exists() and self.world.stat().st_size):
            self.assertIsNone(process.poll())
            time.sleep(0.001)

    def test_a_colony_is_there_when_the_world_is_reopened(self):
        first = self.run_json(COLONY, "--world", self.world)
        saved = self.world.read_bytes()
        second = self.run_json(COLONY, "--world", self.world)
        self.assertGreater(first["metrics"]["terrain.edits"], 2e6)
        self.assertEqual(second["metrics"]["terrain.edits"], 0)
        self.assertEqual(second["metrics"]["terrain.quads"], first["metrics"]["terrain.quads"])
        self.assertEqual(self.world.read_bytes(), saved)
        self.assertEqual(sorted(os.listdir(self.folder)), ["read.json", "world.db"])

    def test_a_world_of_the_first_format_still_opens(self):
        shutil.copy(FIRST_FORMAT / "world.db", self.world)
        self.varve("run", FIRST_FORMAT / "read.json", "--world", self.world)

    def upgrading(self, saves):
        """The released world's scenario, which also bakes ground far away and compacts the file."""
        scenario = json.loads((FIRST_FORMAT / "read.json").read_text())
        return self.write("upgrade.json", scenario | {"frames": saves, "script": [
            {"frame": 1, "do": "terrain.bake", "min": [512, 960, 0], "max": [767, 1087, 255]},
            {"frame": 1, "every": 1, "do": "terrain.save", "compact": True}]})

    def test_the_first_save_upgrades_a_world_and_nothing_else_does(self):
        shutil.copy(FIRST_FORMAT / "world.db", self.world)
        self.varve("run", FIRST_FORMAT / "read.json", "--world", self.world)
        self.assertEqual(self.world.read_bytes(), (FIRST_FORMAT / "world.db").read_bytes())
        self.varve("run", self.upgrading(1), "--world", self.world)
        self.assertEqual(self.sql("PRAGMA user_version") + self.sql("PRAGMA page_size"), [(2,), (512,)])
        self.varve("run", FIRST_FORMAT / "read.json", "--world", self.world)

    def test_a_kill_during_an_upgrade_loses_nothing(self):
        scenario = self.upgrading(100_000)
        chance = random.Random(3)
        for _ in range(rounds(8)):
            (self.folder / "world.db-journal").unlink(missing_ok=True)
            shutil.copy(FIRST_FORMAT / "world.db", self.world)
            copied = self.world.stat().st_mtime_ns
            process = self.start(scenario)
            while self.world.stat().st_mtime_ns == copied:
                self.assertIsNone(process.poll())
            time.sleep(chance.choice([0, chance.uniform(0, 0.01)]))
            process.kill()
            process.wait()
            self.varve("run", FIRST_FORMAT / "read.json", "--world", self.world)
            self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])

    def test_a_world_of_the_second_format_still_opens(self):
        folder = ROOT / "tests/compat/world-2"
        shutil.copy(folder / "world.db", self.world)
        self.varve("run", folder / "read.json", "--world", self.world)

    def test_only_run_writes(self):
        self.mark(101)
        saved = self.world.read_bytes()
        scenario = marking([102, 103], bake=40)
        scenario["expect"] = [{"metric": "site2.type", "frame": 0, "equals": 101}]
        self.varve("verify", self.write("verify.json", scenario), "--world", self.world)
        self.assertEqual(self.world.read_bytes(), saved)

    def test_other_generator_settings_are_refused(self):
        self.mark(101)
        self.assert_refused(2, '"seed 0" where this run has "seed 9"', "--seed", 9)
        self.assert_refused(2, '"ground 1024" where', "--set", "terrain.ground=900")
        self.varve("run", self.reading, "--world", self.world, "--set", "terrain.cache_chunks=3")

    def test_a_file_that_is_no_world_is_refused(self):
        for content in [b"x", b"my notes\n", bytes(range(256)) * 40]:
            self.world.write_bytes(content)
            self.assert_refused(2, "is not a Varve world file")
        self.world.unlink()
        self.sql("CREATE TABLE accounts (name)")
        self.assert_refused(2, "is not a Varve world file")

    def test_a_later_format_is_refused(self):
        self.mark(101)
        self.sql("PRAGMA user_version = 3")
        self.assert_refused(2, "has format 3")

    def test_a_name_means_a_file_whatever_sqlite_makes_of_it(self):
        for name in [":memory:", "file:w?mode=memory"]:
            self.varve("run", self.reading, "--world", name)
            self.assertGreater((self.folder / name).stat().st_size, 0)

    def test_a_damaged_or_missing_row_is_reported(self):
        self.mark(101)
        sound = self.world.read_bytes()
        for table in ["page_groups", "regions", "world"]:
            key, row = self.sql(f"SELECT * FROM {table} ORDER BY key DESC")[0]
            flipped = row[:-9] + bytes([row[-9] ^ 4]) + row[-8:]
            for statement, values in [(f"UPDATE {table} SET bytes = ? WHERE key = ?", [flipped]),
                                      (f"DELETE FROM {table} WHERE key = ?", [])]:
                self.sql(statement, *values, key)
                self.assert_refused(3, "is damaged")
                self.world.write_bytes(sound)

    def test_a_page_from_an_older_save_fails_its_checksum(self):
        self.mark(101)
        key, old = self.sql("SELECT * FROM page_groups")[0]
        self.mark(102)
        self.sql("UPDATE page_groups SET bytes = ? WHERE key = ?", old, key)
        self.assert_refused(3, "the page of the chunk at (8992, 480, -9024)")

    def test_no_damaged_byte_changes_a_block_silently(self):
        self.mark(101)
        sound = self.world.read_bytes()
        chance = random.Random(1)
        used = [i for i, byte in enumerate(sound) if byte]
        for _ in range(rounds(12)):
            damaged = bytearray(sound)
            damaged[chance.choice(used)] ^= 1 << chance.randrange(8)
            self.world.write_bytes(damaged)
            done = self.varve("run", self.reading, "--world", self.world, status=None)
            if done.returncode == 0:
                self.assertEqual(self.marks(), {101})
            else:
                self.assertIn(done.returncode, (2, 3), done.stderr)
                self.assertIn("world.db", done.stderr)

    def test_a_full_disk_keeps_the_last_save(self):
        self.mark(101)
        limit = self.world.stat().st_size + 8192

        def fill_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        done = self.mark(102, bake=4000, status=3, preexec_fn=fill_disk)
        self.assertIn("world.db", done.stderr)
        self.assertIn("File too large", done.stderr)
        self.assertEqual(self.marks(), {101})

    def test_a_trace_through_a_link_holds_no_unfinished_save(self):
        self.mark(101)
        tear = ("import os, sqlite3, sys; d = sqlite3.connect(sys.argv[1], isolation_level=None);"
                "d.executescript('PRAGMA cache_size = 1; BEGIN; DELETE FROM regions;"
                "UPDATE page_groups SET bytes = zeroblob(900000)'); os._exit(0)")
        sound = self.world.read_bytes()
        subprocess.run([sys.executable, "-c", tear, self.world], check=True)
        self.assertNotEqual(self.world.read_bytes(), sound)
        (self.folder / "link.db").symlink_to(self.world)
        self.varve("run", self.reading, "--world", "link.db", "--trace", "after.h5")
        self.varve("replay", "after.h5")

    def test_a_world_in_wal_mode_opens_with_all_that_its_log_holds(self):
        self.mark(101)
        self.sql("PRAGMA journal_mode = WAL")
        before = self.world.read_bytes()
        self.varve("verify", self.reading, "--world", self.world)
        self.assertEqual(self.world.read_bytes(), before)
        self.assertEqual(list(self.folder.glob("world.db-*")), [])
        self.sql("ALTER TABLE regions RENAME TO away")
        logged = ("import os, sqlite3, sys; d = sqlite3.connect(sys.argv[1]);"
                  "d.execute('ALTER TABLE away RENAME TO regions'); os._exit(0)")
        subprocess.run([sys.executable, "-c", logged, self.world], check=True)
        self.varve("run", self.reading, "--world", self.world, "--trace", "after.h5")
        self.varve("replay", "after.h5")
        self.assertEqual(self.marks(), {101})
        self.assertEqual(self.sql("PRAGMA journal_mode"), [("delete",)])

    def test_a_world_that_cannot_be_saved_is_refused_at_once(self):
        self.mark(101)
        endless = self.write("endless.json", {"frames": 10_000_000, "terrain": {}})
        # Permissions do not hold the superuser back.
        user = {"user": 65534} if os.geteuid() == 0 else {}
        self.addCleanup(self.folder.chmod, 0o755)
        for file, folder, words in [(0o444, 0o777, "it is read-only"), (0o666, 0o555, "its folder")]:
            self.world.chmod(file)
            self.folder.chmod(folder)
            try:
                done = self.varve("run", endless, "--world", self.world, status=2, **user)
            except PermissionError:
                self.skipTest("another user cannot run this build")
            self.assertIn("cannot write the world file", done.stderr)
            self.assertIn(words, done.stderr)

    def test_a_second_process_is_turned_away(self):
        scenario = marking([101])
        scenario["frames"] = 10_000_000
        scenario["terrain"]["viewers"] = [{"id": "eye"}]
        first = self.start(self.write("long.json", scenario))
        self.await_saving(first)
        first.send_signal(signal.SIGSTOP)
        for command in ["run", "verify"]:
            done = self.varve(command, self.reading, "--world", self.world, status=3)
            self.assertIn("in use by another process", done.stderr)

    def test_a_kill_while_saving_leaves_one_whole_save(self):
        self.mark(100)
        scenario = self.write("saves.json", marking(range(101, 700), bake=100))
        sound = self.world.read_bytes()
        chance = random.Random(2)
        for attempt in range(rounds(4)):
            (self.folder / "world.db-journal").unlink(missing_ok=True)
            self.world.write_bytes(sound)
            process = self.start(scenario)
            self.await_saving(process)
            time.sleep(chance.uniform(0, 0.04))
            process.kill()
            self.assertEqual(process.wait(), -signal.SIGKILL)
            if attempt % 3 == 1:
                self.varve("verify", self.reading, "--world", self.world)
            elif attempt % 3 == 2:
                self.varve("run", self.reading, "--world", self.world, "--trace", "after.h5")
                self.varve("replay", "after.h5")
            marks = self.marks()
            self.assertEqual(len(marks), 1, marks)
            self.assertGreaterEqual(min(marks), 100)
            self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
