"""How many threads and jobs run, and where, whatever OpenMP's variables say."""

import json
import os
import re
import shutil
import subprocess
import unittest

from support import ROOT, SLAB, VARVE, VarveTest

ALLOWED = sorted(os.sched_getaffinity(0))
PLAIN = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
BINDINGS = {"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}

# A plugin that brings OpenMP with it, and tells how many processors are left to the program.
PLUGIN = """
#include <varve/subsystem.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
const varve_subsystem *varve_plugin(uint32_t *version) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    fprintf(stderr, "places %d allowed %d\\n", omp_get_num_places(), CPU_COUNT(&allowed));
    *version = 0;
    return NULL;
}
"""

# A host with OpenMP, which tells where a thread of Varve's may run.
HOST = """
#include "platform/threads.h"
#include <omp.h>
#include <sched.h>
#include <stdio.h>
static void tell(void *name) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    printf("%s %d\\n", (char *)name, CPU_COUNT(&allowed));
}
int main(void) {
    platform_thread thread;
    tell("host");
    platform_thread_start(&thread, tell, "varve");
    platform_thread_join(&thread);
    omp_set_num_threads(1);
    printf("default %u\\n", platform_usable_processors());
}
"""


class Threads(VarveTest):
    def threads(self, *flags, **variables):
        self.varve("bench", self.write("slab.json", SLAB), "--repeat", 1, "--out", "out.json",
                   *flags, env=PLAIN | variables)
        return json.loads((self.folder / "out.json").read_text())["context"]["threads"]

    def compile(self, text, *flags):
        subprocess.run(["gcc", "-fopenmp", "-D_GNU_SOURCE", f"-I{ROOT}/sim", f"-I{ROOT}/sim/include",
                        self.write("probe.c", text), *flags, "-lm", "-o", "probe"],
                       cwd=self.folder, check=True)
        return self.folder / "probe"

    def test_omp_num_threads_sets_the_default(self):
        usual = self.threads()
        self.assertLessEqual(usual, len(ALLOWED))
        self.assertEqual(self.threads(OMP_NUM_THREADS="1"), 1)
        self.assertEqual(self.threads(OMP_NUM_THREADS="7,2"), 7)
        self.assertEqual(self.threads(OMP_NUM_THREADS="7", OMP_THREAD_LIMIT="3"), 3)
        self.assertEqual(self.threads("--threads", 2, OMP_NUM_THREADS="1"), 2)
        for nonsense in "", "many", "-4", "0":
            self.assertEqual(self.threads(OMP_NUM_THREADS=nonsense), usual)

    def test_omp_num_threads_bounds_the_jobs_of_a_sweep(self):
        command = [VARVE, "sweep", self.write("slab.json", SLAB | {"frames": 100}), "--seeds", "1..20"]
        most = 0
        with subprocess.Popen(command, env=PLAIN | {"OMP_NUM_THREADS": "1"}, cwd=self.folder,
                              stdout=subprocess.DEVNULL) as sweep:
            while sweep.poll() is None:
                try:
                    with open(f"/proc/{sweep.pid}/task/{sweep.pid}/children") as listing:
                        children = listing.read().split()
                except OSError:
                    self.skipTest("this kernel does not list children")
                # The list is not read in one instant, so count those that are there afterwards.
                most = max(most, sum(os.path.exists(f"/proc/{child}") for child in children))
        self.assertEqual((sweep.returncode, most), (0, 1))

    def test_binding_leaves_every_core_to_a_target(self):
        target = self.write("all.json", {"name": "all", "cores": ALLOWED[:64]})
        for binding in BINDINGS:
            self.assertEqual(self.threads(**binding), self.threads())
            self.assertEqual(self.threads("--target", target, **binding), len(ALLOWED[:64]))

    @unittest.skipUnless(shutil.which("gcc"), "it needs gcc's OpenMP")
    def test_a_plugin_with_openmp_does_not_bind_the_program(self):
        plugin = self.compile(PLUGIN, "-shared", "-fPIC")
        done = self.varve("run", "--plugin", plugin, env=PLAIN | BINDINGS[1], status=2)
        self.assertIn(f"places {len(ALLOWED)} allowed {len(ALLOWED)}", done.stderr)

    @unittest.skipUnless(shutil.which("gcc"), "it needs gcc's OpenMP")
    def test_a_host_with_openmp_does_not_bind_the_library(self):
        posix = ROOT / "sim/platform/posix"
        host = self.compile(HOST, posix / "threads.c", posix / "processors.c")
        for binding in BINDINGS:
            told = subprocess.check_output(host, env=PLAIN | binding, text=True)
            self.assertEqual(told, f"host 1\nvarve {len(ALLOWED)}\ndefault 1\n")

    def test_it_runs_under_a_loader(self):
        """As under valgrind, /proc/self/exe is then not varve."""
        with open(VARVE, "rb") as program:
            loader = re.search(rb"/[\w/]+/ld-[\w.-]+", program.read(4096))[0].decode()
        done = subprocess.run([loader, VARVE, "run", self.write("slab.json", SLAB), "--json"],
                              capture_output=True, env=PLAIN, check=True)
        self.assertEqual(json.loads(done.stdout)["hash"], self.run_json("slab.json")["hash"])

    @unittest.skipUnless(shutil.which("gcc"), "it needs gcc")
    def test_another_build_system_cannot_use_fast_math(self):
        for flag in "-ffast-math", "-Ofast", "-ffinite-math-only", "-funsafe-math-optimizations":
            command = ["gcc", "-fsyntax-only", f"-I{ROOT}/sim", f"-I{ROOT}/sim/include",
                       ROOT / "sim/platform/processor.c", flag]
            self.assertIn("change Varve's bits", subprocess.run(command, capture_output=True, text=True).stderr)
            subprocess.run(command + ["-fno-fast-math"], check=True)
