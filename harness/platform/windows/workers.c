/* Workers as spawned children, on Windows. A child is given its parent's command line, and so comes
 * to os_worker_take_over in the state that its parent had there. A temporary file carries its
 * orders to it, and then its output back. A job object ends it with its parent. */
#include "platform/workers.h"

#include "platform/windows/spawn.h"

#include <assert.h>
#include <errno.h>
#include <io.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct worker {
    HANDLE process; /* NULL in a free slot */
    FILE *file;
    int64_t output; /* where in the file the unread output starts */
    bool ended;
} worker;

struct os_workers {
    size_t slots, shared_size;
    worker *all;
    HANDLE job, mapping;
    uint8_t *shared;
};

/* ---- In the parent -------------------------------------------------------------------------- */

os_workers *os_workers_create(varve_memory *memory, size_t slots, size_t shared_size) {
    os_workers *workers = varve_alloc(memory, 1, sizeof *workers);
    worker *all = varve_alloc(memory, slots, sizeof *all);
    if (!workers || !all) {
        return NULL;
    }
    HANDLE mapping = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                                        (DWORD)(slots * shared_size), NULL);
    *workers = (os_workers){slots,   shared_size,
                            all,     CreateJobObjectW(NULL, NULL),
                            mapping, MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0)};
    /* A worker's own children break away, since a guardian must outlive it. */
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
    if (!workers->shared ||
        !SetInformationJobObject(workers->job, JobObjectExtendedLimitInformation, &limits,
                                 sizeof limits)) {
        os_workers_destroy(workers);
        return NULL;
    }
    return workers;
}

void os_workers_destroy(os_workers *workers) {
    if (workers == NULL) {
        return;
    }
    UnmapViewOfFile(workers->shared);
    CloseHandle(workers->mapping);
    CloseHandle(workers->job);
}

void *os_worker_shared(const os_workers *workers, size_t slot) {
    assert(slot < workers->slots);
    return workers->shared + slot * workers->shared_size;
}

varve_status os_worker_start(os_workers *workers, size_t slot, os_work *work, void *user,
                             const void *orders, size_t size, varve_error *error) {
    (void)work, (void)user;
    assert(!os_worker_is_busy(workers, slot) && windows_can_spawn());
    windows_role role = {
        ROLE_WORKER, {windows_nameless_file(), workers->mapping}, slot * workers->shared_size};
    FILE *file = windows_stream(role.handles[0], true);
    PROCESS_INFORMATION child;
    bool ordered = file && fwrite(orders, 1, size, file) == size && fflush(file) == 0;
    fflush(NULL);
    if (!ordered || !windows_spawn(role, 0, &child)) {
        varve_error_set(error, VARVE_SYSTEM, "cannot %s: %s",
                        ordered ? "start a process" : "write a temporary file", strerror(errno));
        if (file) {
            fclose(file);
        }
        return VARVE_SYSTEM;
    }
    AssignProcessToJobObject(workers->job, child.hProcess);
    ResumeThread(child.hThread);
    CloseHandle(child.hThread);
    workers->all[slot] = (worker){child.hProcess, file, (int64_t)size, false};
    return VARVE_OK;
}

bool os_worker_is_busy(const os_workers *workers, size_t slot) {
    assert(slot < workers->slots);
    return workers->all[slot].process != NULL;
}

/* One wait takes only so many. The rest are noticed when it is over. */
void os_workers_wait(os_workers *workers, int ms) {
    HANDLE watched[MAXIMUM_WAIT_OBJECTS];
    DWORD count = 0;
    for (size_t slot = 0; slot < workers->slots && count < MAXIMUM_WAIT_OBJECTS; slot++) {
        watched[count] = workers->all[slot].process;
        count += os_worker_is_busy(workers, slot);
    }
    WaitForMultipleObjects(count, watched, FALSE, (DWORD)ms);
    for (worker *one = workers->all; one < workers->all + workers->slots; one++) {
        one->ended = one->process && WaitForSingleObject(one->process, 0) == WAIT_OBJECT_0;
    }
}

bool os_worker_has_news(const os_workers *workers, size_t slot) {
    return workers->all[slot].ended;
}

bool os_worker_read(os_workers *workers, size_t slot, void *bytes, size_t capacity, size_t *size) {
    worker *one = &workers->all[slot];
    *size =
        _fseeki64(one->file, one->output, SEEK_SET) == 0 ? fread(bytes, 1, capacity, one->file) : 0;
    one->output += (int64_t)*size;
    return *size > 0;
}

double os_worker_seconds(const os_workers *workers, size_t slot) {
    return (double)windows_processor_ns(workers->all[slot].process) * 1e-9;
}

void os_worker_kill(os_workers *workers, size_t slot) {
    assert(os_worker_is_busy(workers, slot));
    TerminateProcess(workers->all[slot].process, EXIT_FAILURE);
}

os_ending os_worker_reap(os_workers *workers, size_t slot) {
    assert(os_worker_is_busy(workers, slot));
    os_ending ending = windows_await(workers->all[slot].process);
    fclose(workers->all[slot].file);
    workers->all[slot] = (worker){0};
    return ending;
}

/* ---- In a child ----------------------------------------------------------------------------- */

/* Standard output and error, while the child repeats what its parent has already said. */
static int silenced[2];

/* A sweep or a shrink may crash thousands of times, and none should call up a debugger. */
static LONG WINAPI end_on_exception(EXCEPTION_POINTERS *exception) {
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

static void end_on_abort(int signal) {
    (void)signal;
    /* NOLINTNEXTLINE(bugprone-signal-handler): abort raises it on its own thread */
    TerminateProcess(GetCurrentProcess(), STATUS_STACK_BUFFER_OVERRUN);
}

void windows_start_worker(void) {
    SetUnhandledExceptionFilter(end_on_exception);
    signal(SIGABRT, end_on_abort);
    FILE *nowhere = fopen("NUL", "wb");
    for (int i = 0; nowhere && i < 2; i++) {
        silenced[i] = _dup(i + 1);
        _dup2(_fileno(nowhere), i + 1);
    }
    if (nowhere) {
        fclose(nowhere);
    }
}

void os_worker_take_over(os_work *work, void *user) {
    windows_role role = windows_own_role();
    if (role.kind != ROLE_WORKER) {
        return;
    }
    fflush(NULL);
    for (int i = 0; i < 2; i++) {
        _dup2(silenced[i], i + 1);
    }
    uint8_t *shared = MapViewOfFile(role.handles[1], FILE_MAP_WRITE, 0, 0, 0);
    size_t size = GetFileSize(role.handles[0], NULL);
    void *orders = malloc(size);
    FILE *file = windows_stream(role.handles[0], true);
    bool whole = shared && orders && file && fseek(file, 0, SEEK_SET) == 0 &&
                 fread(orders, 1, size, file) == size && fseek(file, 0, SEEK_END) == 0;
    if (whole) {
        work(user, orders, shared + role.number, file);
        whole = fflush(file) == 0;
    }
    fflush(NULL);
    _Exit(whole ? EXIT_SUCCESS : EXIT_FAILURE);
}
