/* The team of threads, and how many it has by default. */
#include "support.h"

#include "platform/clock.h"
#include "platform/folders.h"
#include "platform/team.h"

#include <stdatomic.h>
#include <string.h>

enum { SIZE = 5 };

typedef struct tally {
    team *team;
    int runs[SIZE]; /* plain, so that a race detector sees a missing order */
    atomic_int inner, arrived;
} tally;

static void count_run(void *data, uint32_t index) {
    ((tally *)data)->runs[index]++;
}

static void every_job_runs_once_in_each_loop(void **state) {
    tally seen = {.team = team_create(*state, SIZE)};
    int expected[SIZE] = {0};
    for (uint32_t loop = 0; loop < 20000; loop++) {
        uint32_t count = 1 + (uint32_t)(varve_mix(1, loop) % SIZE);
        team_run(seen.team, count, count_run, &seen);
        for (uint32_t i = 0; i < count; i++) {
            expected[i]++;
        }
        assert_memory_equal(seen.runs, expected, sizeof expected);
    }
    team_destroy(seen.team);
}

static void count_inner(void *data, uint32_t index) {
    (void)index;
    ((tally *)data)->inner++;
}

static void start_a_loop(void *data, uint32_t index) {
    (void)index;
    team_run(((tally *)data)->team, 3, count_inner, data);
}

static void a_job_may_run_a_loop(void **state) {
    tally seen = {.team = team_create(*state, SIZE)};
    team_run(seen.team, SIZE, start_a_loop, &seen);
    assert_int_equal(seen.inner, 3 * SIZE);
    team_destroy(seen.team);
}

/* Notes how many jobs were running together, having waited up to a minute for the rest. */
static void meet(void *data, uint32_t index) {
    tally *seen = data;
    seen->arrived++;
    for (int waited = 0; seen->arrived < SIZE && waited < 60000; waited++) {
        os_sleep_ms(1);
    }
    seen->runs[index] = seen->arrived;
}

static void idle_threads_sleep_and_all_wake(void **state) {
    team *threads = team_create(*state, SIZE);
    for (int round = 0; round < 2; round++) {
        tally seen = {0};
        team_run(threads, SIZE, meet, &seen);
        for (int i = 0; i < SIZE; i++) {
            assert_int_equal(seen.runs[i], SIZE);
        }
        /* Processor time, which a busy machine can only lessen. Spinning on would take it all. */
        uint64_t before = os_processor_ns();
        os_sleep_ms(300);
        assert_true(os_processor_ns() - before < 50000000);
    }
    team_destroy(threads);
}

#ifdef __linux__
#include "platform/posix/processors.h"

/* `files` are pairs of a path and a text. */
static uint32_t quota_with(const char *const *files) {
    char root[256], path[OS_PATH_SIZE], failed[OS_PATH_SIZE], membership[OS_PATH_SIZE];
    assert_true(os_make_scratch_folder(root, sizeof root));
    for (const char *const *file = files; *file; file += 2) {
        snprintf(path, sizeof path, "%s/%s", root, file[0]);
        *strrchr(path, '/') = 0;
        assert_true(os_make_folders(path, failed));
        path[strlen(path)] = '/';
        FILE *stream = os_open_to_write(path);
        fputs(file[1], stream);
        fclose(stream);
    }
    snprintf(membership, sizeof membership, "%s/self", root);
    uint32_t quota = processors_in_quota(membership, root);
    for (const char *const *file = files; *file; file += 2) {
        snprintf(path, sizeof path, "%s/%s", root, file[0]);
        while (remove(path) == 0 && strcmp(path, root) != 0) {
            *strrchr(path, '/') = 0;
        }
    }
    return quota;
}

#define QUOTA(...) quota_with((const char *const[]){__VA_ARGS__, NULL})

static void a_quota_is_the_least_up_the_tree_rounded_up(void **state) {
    (void)state;
    assert_int_equal(QUOTA("self", "0::/\n", "cpu.max", "150000 100000\n"), 2);
    assert_int_equal(QUOTA("self", "0::/\n", "cpu.max", "1000 100000\n"), 1);
    assert_int_equal(QUOTA("self", "0::/a/b\n", "a/b/cpu.max", "800000 100000\n", "a/cpu.max",
                           "300000 100000\n", "c/cpu.max", "100000 100000\n"),
                     3);
    assert_int_equal(QUOTA("self", "0::/a\n", "a/cpu.max", "max 100000\n"), UINT32_MAX);
    assert_int_equal(QUOTA("self", "4:cpuset:/b\n3:cpu,cpuacct:/docker/unseen\n",
                           "cpu/cpu.cfs_quota_us", "200000\n", "cpu/cpu.cfs_period_us", "50000\n",
                           "cpu/b/cpu.cfs_quota_us", "1\n", "cpu/b/cpu.cfs_period_us", "1\n"),
                     4);
    assert_int_equal(QUOTA("self", "3:cpu:/\n", "cpu/cpu.cfs_quota_us", "-1\n",
                           "cpu/cpu.cfs_period_us", "100000\n"),
                     UINT32_MAX);
    assert_int_equal(QUOTA("self", "nonsense\n:\n"), UINT32_MAX);
}
#endif

static int make_memory(void **state) {
    *state = varve_memory_create(NULL);
    return *state == NULL;
}

static int free_memory(void **state) {
    varve_memory_destroy(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_job_runs_once_in_each_loop),
        cmocka_unit_test(a_job_may_run_a_loop),
        cmocka_unit_test(idle_threads_sleep_and_all_wake),
#ifdef __linux__
        cmocka_unit_test(a_quota_is_the_least_up_the_tree_rounded_up),
#endif
    };
    return cmocka_run_group_tests(tests, make_memory, free_memory);
}
