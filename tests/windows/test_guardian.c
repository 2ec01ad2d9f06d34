/* On Windows, a process that is killed half way through a commit has it finished by its guardian.
 */
#include "support.h"

#include "platform/clock.h"
#include "platform/disk.h"
#include "platform/folders.h"
#include "platform/process.h"

#include <string.h>
#include <windows.h>

enum { KILLED = 42, APART = 100000 };

static os_disk_file file;

/* It dies between its two writes, once the first has really reached the file. */
static int write_both(const void *user) {
    const char *word = user;
    char seen[4];
    int failure = os_disk_write(file, APART, 4, word);
    if (os_disk_read(file, APART, 4, seen) == 0 && memcmp(seen, "next", 4) == 0) {
        TerminateProcess(GetCurrentProcess(), KILLED);
    }
    return failure ? failure : os_disk_write(file, 0, 4, word);
}

static int be_victim(const char *path) {
    return os_disk_claim(&file, path, &(bool){false}) || os_disk_unkillably(write_both, "last") ||
           os_disk_unkillably(write_both, "next");
}

static void a_commit_that_has_begun_is_finished(void **state) {
    (void)state;
    char program[OS_PATH_SIZE], path[OS_PATH_SIZE], first[5] = "", second[5] = "";
    os_ending ending;
    assert_true(os_own_program(program) && os_make_scratch_file(path, sizeof path));
    assert_true(os_run_program(program, (const char *[]){program, path, NULL}, "NUL", &ending));
    assert_int_equal(ending.status, KILLED);
    for (int waited = 0; os_disk_is_claimed(path) && waited < 60000; waited += 10) {
        os_sleep_ms(10);
    }
    assert_int_equal(os_disk_open(&file, path, &(uint64_t){0}), 0);
    assert_int_equal(os_disk_read(file, 0, 4, first) || os_disk_read(file, APART, 4, second), 0);
    os_disk_close(&file);
    os_remove_file(path);
    assert_string_equal(first, "next");
    assert_string_equal(second, "next");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_commit_that_has_begun_is_finished)};
    if (!os_start_program(&argc, &argv)) {
        return 1;
    }
    return argc > 1 ? be_victim(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
