"""What is written from the descriptors: the schemas, the reference, --help and the completion."""

import json
import re
import shlex
import shutil
import subprocess

import jsonschema

from support import ROOT, TOY, VarveTest


def load(path):
    return json.loads(re.sub(r"(?m)^\s*//.*", "", path.read_text()))


class Manual(VarveTest):
    def validator(self, *args):
        schema = json.loads(self.varve("schema", *args).stdout)
        jsonschema.Draft7Validator.check_schema(schema)
        return jsonschema.Draft7Validator(schema)

    def test_the_schema_accepts_what_varve_does_and_knows_plugins(self):
        validator = self.validator("--plugin", TOY)
        for path in [*ROOT.glob("scenarios/**/*.json"), *ROOT.glob("tests/conformance/*.json")]:
            with self.subTest(path.name):
                validator.validate(load(path))

    def test_the_schema_refuses_what_varve_does(self):
        validator = self.validator()
        lamp = {"frames": 1, "sediment": {"lights": [{"id": "lamp"}]}}
        for wrong in [
            {"gravty": [0, 0, 0]},
            {"gravity": [0, 0]},
            {"frames": 1.5},
            {"sediment": {"lights": [{"id": "lamp", "range": -1}]}},
            {"sediment": {"chunks": [{"id": "slab"}]}},
            {"script": [{"do": "sediment.lihgt"}]},
            {"script": [{"do": "sediment.light", "on": True}]},
            {"script": [{"do": "sediment.light", "id": "lamp", "radius": 1}]},
        ]:
            with self.subTest(wrong):
                self.assertFalse(validator.is_valid({**lamp, **wrong}))
                self.varve("validate", self.write("s.json", {**lamp, **wrong}), status=2)

    def test_the_target_schema_accepts_the_shipped_targets(self):
        validator = self.validator("--format", "target")
        targets = list(ROOT.glob("harness/targets/*.json"))
        self.assertEqual(len(targets), 5)
        for path in targets:
            validator.validate(load(path))

    def test_the_reference_is_current(self):
        self.assertTrue(self.varve("schema", "--format", "markdown").stdout ==
                        (ROOT / "docs/reference.md").read_text(), "run ./dev docs")

    def test_every_command_has_examples_that_use_its_own_flags_and_a_section_in_the_man_page(self):
        commands = re.findall(r"(?m)^  (\w+)  ", self.varve("--help").stdout)
        self.assertEqual(len(commands), 17)
        page = self.varve("schema", "--format", "man").stdout
        for command in commands:
            with self.subTest(command):
                text, examples = self.varve(command, "--help").stdout.split("Examples:")
                own = re.findall(rf"varve {command}\b.*", examples)
                self.assertTrue(own)
                for flag in re.findall(r"--[\w-]+", " ".join(own)):
                    self.assertRegex(text, rf"(?m)^  {flag}\b")
                self.assertIn(f".SS varve {command}", page)

    def test_bash_completes_commands_flags_and_kernels(self):
        script = self.varve("schema", "--format", "bash").stdout
        for words, expected in [("varve be", "bench"), ("varve run --wa", "--watch"),
                                ("varve run --kernel av", "avx2 avx512")]:
            *_, before, last = words.split()
            done = subprocess.run(
                ["bash", "-c", f"{script}\nCOMP_WORDS=({words}); COMP_CWORD={words.count(' ')}\n"
                               f"_varve varve {last} {before}; echo ${{COMPREPLY[*]}}"],
                capture_output=True, text=True, check=True)
            self.assertEqual(done.stdout.strip(), expected)

    def test_the_tutorial_works_as_it_is_written(self):
        page = (ROOT / "docs/tutorial.md").read_text()
        self.assertIn("`examples/level/level.glb`", page)
        (self.folder / "scenarios").mkdir()
        shutil.copy(ROOT / "examples/level/level.glb", self.folder / "scenarios")
        steps = re.findall(r"(?ms)`([\w/]+\.json)`:\s+```json\n(.*?)```|^varve ([^\n]*)", page)
        self.assertGreater(len(steps), 15)
        for file, text, line in steps:
            if file:
                self.write(file, text)
            else:
                self.varve(*shlex.split(line, comments=True), status=int("exits with 1" in line))

    def test_links_between_pages_lead_somewhere(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / link).exists(), f"{page.name}: {link}")
