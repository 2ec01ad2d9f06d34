/* What the C tests share: cmocka, honest comparisons, and runs made from JSON text. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <varve/scenario.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#ifdef _WIN32
/* cmocka would print with Microsoft's printf, which has no %zu. */
#include <stdio.h>
#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define print_message(...) printf(__VA_ARGS__)
#endif

/* The first place where some bytes are among others, or NULL. */
void *test_find_bytes(void *bytes, size_t size, const void *wanted, size_t wanted_size);

/* Fails on NaN, and compares as doubles; cmocka's own does neither. */
#define assert_near(found, expected, tolerance)                                                    \
    test_near(found, expected, tolerance, #found, __FILE__, __LINE__)
void test_near(double found, double expected, double tolerance, const char *what, const char *file,
               int line);

/* Pass &test_error to the call: these print it when they fail. */
extern varve_error test_error;
#define assert_ok(call) test_status(call, VARVE_OK, "", __FILE__, __LINE__)
#define assert_refused(call, words) test_status(call, VARVE_BAD_INPUT, words, __FILE__, __LINE__)
void test_status(varve_status found, varve_status expected, const char *words, const char *file,
                 int line);

/* `rounds` times the environment's VARVE_ROUNDS, and never fewer. */
int test_rounds(int rounds);

/* The path of a file of the source tree, such as "tests/compat/x". Valid until the next call. */
const char *test_source(const char *path);

/* A run of the scenario that printf makes of the arguments, at frame 0. In the text ' stands for ".
 * Without options it has one thread. Any error fails the test. */
varve_run *test_run(const varve_options *options, const char *format, ...) VARVE_PRINTF(2, 3);

/* The same from a file, or from a document, which stays the caller's. */
varve_run *test_run_file(const varve_options *options, const char *path);
varve_run *test_run_value(const varve_options *options, const varve_value *document);

/* What comes of making that run and computing frame 0; the cause is in test_error. */
varve_status test_try(const varve_options *options, const char *format, ...) VARVE_PRINTF(2, 3);

/* Frees the run and its scenario. */
void test_end(varve_run *run);

#define TEST_OPTIONS(with_kernel, with_threads)                                                    \
    (&(varve_options){                                                                             \
        .size = sizeof(varve_options), .kernel = (with_kernel), .threads = (with_threads)})

/* Steps up to a frame. */
void test_run_to(varve_run *run, int32_t frame);

/* Queues a command, with its arguments as in test_run. */
void test_command(varve_run *run, const char *name, const char *format, ...) VARVE_PRINTF(3, 4);

double test_metric(const varve_run *run, const char *name);
double test_counter(const varve_run *run, const char *name);
uint64_t test_event_total(const varve_run *run, const char *name);
uint64_t test_hash(varve_run *run);
varve_view test_view(const varve_run *run, const char *owner, const char *array);

/* An allocator that counts, and that fails its `fail_at`th allocation if that is not 0. */
typedef struct test_allocator {
    varve_allocator allocator;
    _Atomic size_t allocations, live_bytes;
    size_t fail_at;
} test_allocator;

void test_allocator_init(test_allocator *counting);

#endif
