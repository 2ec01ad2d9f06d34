"""varve init: the suite that it writes passes the commands of its own workflow."""

import json
import re
import shlex

import jsonschema

from support import VarveTest


class Init(VarveTest):
    def test_the_workflows_commands_pass_and_fail_once_the_level_changes(self):
        self.varve("init", "my game")
        root = self.folder / "my game"
        commands = re.findall(r"run: varve (.*)", (root / ".github/workflows/varve.yml").read_text())
        self.assertEqual(len(commands), 2)
        self.varve("check", "scenarios", "--update", cwd=root)
        for command in commands:
            self.assertEqual(self.varve(*shlex.split(command), cwd=root).stderr, "")
        level = root / "scenarios/level.obj"
        level.write_text(level.read_text().replace("v 4 ", "v 5 "))
        self.assertIn("player.x", self.varve(*shlex.split(commands[0]), cwd=root, status=1).stdout)

    def test_its_scenarios_meet_its_schema(self):
        self.varve("init")
        read = lambda name: json.loads((self.folder / f"scenarios/{name}.json").read_text())
        for name in ("level", "walk", "drop"):
            jsonschema.validate(read(name), read("varve.schema"))

    def test_it_replaces_nothing(self):
        mine = self.write("scenarios/target.json", "mine")
        self.assertIn("target.json exists", self.varve("init", status=2).stderr)
        self.assertEqual(([path for path in self.folder.rglob("*") if path.is_file()], mine.read_text()), ([mine], "mine"))
