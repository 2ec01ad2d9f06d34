/* A host whose locale writes 0,5 reads and writes just as any other. */
#include "support.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/target.h"

#ifdef _WIN32
static int enter_comma_locale(void **state) {
    (void)state;
    return setlocale(LC_NUMERIC, "German") == NULL;
}

#define remove_locale NULL
#else
#include <ftw.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/varve-locale-XXXXXX";

/* localedef complains of the categories that are left out, and still writes the one that is not. */
static int enter_comma_locale(void **state) {
    (void)state;
    char source[64], made[64], half[8];
    assert_non_null(mkdtemp(folder));
    snprintf(source, sizeof source, "%s/source", folder);
    snprintf(made, sizeof made, "%s/comma", folder);
    FILE *file = fopen(source, "w");
    assert_non_null(file);
    fputs("LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n",
          file);
    assert_int_equal(fclose(file), 0);
    char *const command[] = {"localedef", "--quiet", "--force", "-i", source, made, NULL};
    pid_t child;
    assert_int_equal(posix_spawnp(&child, command[0], NULL, NULL, command, environ), 0);
    assert_int_equal(waitpid(child, NULL, 0), child);
    setenv("LOCPATH", folder, 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    snprintf(half, sizeof half, "%.1f", 0.5);
    assert_string_equal(half, "0,5");
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static int remove_locale(void **state) {
    (void)state;
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
#endif

static void a_scenario_is_read_and_written_with_full_stops(void **state) {
    (void)state;
    varve_run *run =
        test_run(NULL, "{'frames': 0, 'physics': {'bodies': [{'id': 'ball', 'shape': 'sphere', "
                       "'radius': 0.5, 'position': [1.25,2.5e-1,3]}]}, 'expect': [{'metric': "
                       "'ball.x', 'min': 0.75}]}");
    assert_near(test_metric(run, "ball.x"), 1.25, 0);
    assert_near(test_metric(run, "ball.y"), 0.25, 0);
    assert_non_null(strstr(varve_run_expectation(run, 0)->text, "0.75"));
    varve_scenario *scenario = varve_run_scenario(run);
    assert_ok(varve_scenario_set(scenario, "ball.radius=0.125", &test_error));
    varve_memory *memory = varve_memory_create(NULL);
    assert_non_null(
        strstr(varve_json_text(memory, varve_run_resolved(run), false), "[1.25, 0.25, 3]"));
    assert_non_null(strstr(varve_json_text(memory, varve_scenario_document(scenario), false),
                           "\"radius\": 0.125,"));
    assert_string_equal(localeconv()->decimal_point, ",");
    varve_memory_destroy(memory);
    test_end(run);
}

static void a_target_is_read_with_full_stops(void **state) {
    (void)state;
    const char text[] =
        "{\"name\": \"box\", \"budgets\": [{\"timer\": \"frame\", \"max_ms\": 4.5}]}";
    varve_memory *memory = varve_memory_create(NULL);
    varve_value *document;
    target_keys target;
    assert_ok(varve_json_parse(text, strlen(text), "box.json", &document, &test_error));
    assert_ok(varve_record_read(memory, &target_table, document, &target, &test_error));
    assert_near(target.budgets.items[0].max_ms, 4.5, 0);
    varve_value_destroy(document);
    varve_memory_destroy(memory);
}

static void meshes_are_read_with_full_stops(void **state) {
    (void)state;
    static const char *const files[][2] = {
        {"a.obj", "v 0.5 0 0\nv 0 1.25 0\nv 0 0 2.5e-1\nf 1 2 3\n"},
        {"a.stl", "solid a\nfacet normal 0.6 0.8 0\nouter loop\nvertex 0.5 0 0\nvertex 0 1.25 0\n"
                  "vertex 0 0 2.5e-1\nendloop\nendfacet\nendsolid a\n"},
    };
    varve_run *run = test_run(NULL, "{'frames': 0}");
    varve_scenario *scenario = varve_run_scenario(run);
    for (size_t i = 0; i < VARVE_COUNT(files); i++) {
        const varve_asset *mesh;
        assert_ok(varve_scenario_supply(scenario, files[i][0], files[i][1], strlen(files[i][1]),
                                        &test_error));
        assert_ok(
            varve_scenario_asset(scenario, VARVE_ASSET_MESH, files[i][0], &mesh, &test_error));
        assert_int_equal(mesh->vertex_count, 3);
        varve_vec3 sum =
            varve_add(varve_add(mesh->vertices[0], mesh->vertices[1]), mesh->vertices[2]);
        assert_near(sum.x, 0.5, 0);
        assert_near(sum.y, 1.25, 0);
        assert_near(sum.z, 0.25, 0);
    }
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scenario_is_read_and_written_with_full_stops),
        cmocka_unit_test(a_target_is_read_with_full_stops),
        cmocka_unit_test(meshes_are_read_with_full_stops),
    };
    return cmocka_run_group_tests(tests, enter_comma_locale, remove_locale);
}
