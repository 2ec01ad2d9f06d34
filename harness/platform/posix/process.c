/* Processes, on POSIX. */
#include "platform/process.h"

#include "platform/posix/await.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#define PROGRAM_MAGIC "\xcf\xfa\xed\xfe"
extern char **environ;
#else
#define PROGRAM_MAGIC "\177ELF"
#endif

bool os_start_program(int *argc, char ***argv) {
    (void)argc, (void)argv;
    return true;
}

long os_process_number(void) {
    return (long)getpid();
}

bool os_own_program(char path[OS_PATH_SIZE]) {
#ifdef __APPLE__
    return _NSGetExecutablePath(path, &(uint32_t){OS_PATH_SIZE}) == 0;
#else
    ssize_t length = readlink("/proc/self/exe", path, OS_PATH_SIZE - 1);
    path[length > 0 ? length : 0] = 0;
    return length > 0;
#endif
}

void os_survive_size_limit(void) {
    signal(SIGXFSZ, SIG_IGN);
}

bool os_is_program(const char *path) {
    return os_starts_with(path, PROGRAM_MAGIC) || os_starts_with(path, "#!");
}

bool os_may_run(const char *path) {
    return access(path, X_OK) == 0;
}

bool posix_await(pid_t child, os_ending *ending) {
    int status = 0;
    pid_t ended;
    do {
        ended = waitpid(child, &status, 0);
    } while (ended < 0 && errno == EINTR);
    *ending = WIFSIGNALED(status) ? (os_ending){.crash = strsignal(WTERMSIG(status))}
                                  : (os_ending){.status = WEXITSTATUS(status)};
    return ended == child;
}

bool os_run_program(const char *path, const char *const *words, const char *log,
                    os_ending *ending) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    pid_t child;
    int failure = posix_spawn(&child, path, &files, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&files);
    errno = failure;
    return failure == 0 && posix_await(child, ending);
}
