"""tools/check-layers passes a tree that keeps the rules, and names each way of breaking them."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = Path(__file__).resolve().parents[2] / "tools" / "check-layers"
HEADERS = ["sim/core/world.h", "sim/geometry/tree.h", "sim/platform/bits.h", "sim/rocks/rocks.h",
           "harness/cli/cli.h", "harness/bench/bench.h", "harness/platform/files.h"]


def check(name, text):
    with tempfile.TemporaryDirectory() as root:
        for path, content in {**dict.fromkeys(HEADERS, ""), name: text}.items():
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            Path(root, path).write_text(content)
        done = subprocess.run([sys.executable, TOOL, root], capture_output=True, text=True)
    return done.returncode, done.stdout


class Layers(unittest.TestCase):
    def test_what_keeps_the_rules_passes(self):
        for name, text in [
            ("sim/rocks/cut/a.c", '#include "rocks/rocks.h"\n#include "platform/bits.h"\n'),
            ("sim/blood/a.c", '#include "geometry/tree.h"\n#include <varve/base.h>\n#include <math.h>\n'),
            ("sim/blood/a.c", '/* asm\n#include <unistd.h> */ const char *a = "__builtin_trap";\n'),
            ("sim/platform/a.c", "#include <immintrin.h>\n#pragma omp parallel\n"),
            ("sim/include/varve/compiler.h", "#define A __attribute__((cold))\n"),
            ("sim/include/varve/a.h", '#pragma push_macro("near")\n'),
            ("harness/cli/a.c", '#include "platform/files.h"\n#include <hdf5.h>\n'),
        ]:
            with self.subTest(text):
                self.assertEqual(check(name, text), (0, ""))

    def test_each_breach_is_named_with_its_line(self):
        for name, text, said in [
            ("sim/blood/a.c", '#include "rocks/rocks.h"', "blood may not include"),
            ("sim/blood/a.c", '#include "../core/world.h"', "blood may not include"),
            ("sim/blood/a.c", "#include <core/world.h>", "blood may not include"),
            ("sim/containers/a.c", '#include "geometry/tree.h"', "containers may not include"),
            ("sim/include/varve/a.h", '#include "platform/bits.h"', "include may not include"),
            ("sim/core/a.c", "#include <immintrin.h>", "<immintrin.h> belongs"),
            ("sim/core/a.c", "int a = __builtin_ctz(2);", "__builtin_ctz belongs"),
            ("sim/core/a.c", "#pragma omp simd", "#pragma belongs"),
            ("harness/bench/a.c", '#include "cli/cli.h"', "bench may not include"),
            ("harness/check/a.c", '#include "bench/bench.h"', "check may not include"),
            ("harness/cli/a.c", '#include "core/world.h"', "is not in harness"),
            ("harness/cli/a.c", '#include "../../sim/core/world.h"', "is outside harness"),
            ("harness/cli/a.c", "#include <unistd.h>", "<unistd.h> belongs"),
            ("harness/cli/a.c", "char *a = realpath(b, 0);", "realpath belongs"),
        ]:
            with self.subTest(text):
                status, output = check(name, "/* one\n * two */\n" + text + "\n")
                self.assertEqual(status, 1)
                self.assertTrue(output.startswith(name + ":3: "), output)
                self.assertIn(said, output)

    def test_a_new_folder_needs_a_row(self):
        status, output = check("harness/utils/a.c", "")
        self.assertEqual(status, 1)
        self.assertIn("harness/utils has no row", output)
