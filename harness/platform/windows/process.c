/* Processes, on Windows. */
#include "platform/process.h"

#include "platform/windows/spawn.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = 32767 /* the longest command line */ };

long os_process_number(void) {
    return (long)GetCurrentProcessId();
}

bool os_own_program(char path[OS_PATH_SIZE]) {
    wchar_t wide[OS_PATH_SIZE];
    return windows_check(GetModuleFileNameW(NULL, wide, OS_PATH_SIZE) != 0) &&
           windows_narrow_path(wide, path, OS_PATH_SIZE);
}

/* Windows has no such limit. */
void os_survive_size_limit(void) {
}

bool os_is_program(const char *path) {
    return os_starts_with(path, "MZ");
}

bool os_may_run(const char *path) {
    return os_is_program(path);
}

static const char *crash_of(DWORD code) {
    switch (code) {
    case STATUS_ACCESS_VIOLATION:
        return "Access violation";
    case STATUS_STACK_OVERFLOW:
        return "Stack overflow";
    case STATUS_ILLEGAL_INSTRUCTION:
        return "Illegal instruction";
    case STATUS_INTEGER_DIVIDE_BY_ZERO:
        return "Division by zero";
    case STATUS_STACK_BUFFER_OVERRUN: /* the code of every fail-fast exception */
        return "Aborted";
    case STATUS_CONTROL_C_EXIT:
        return "Interrupt";
    default:
        return code >> 31 ? "Unhandled exception" : NULL;
    }
}

os_ending windows_await(HANDLE process) {
    DWORD code = 0;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &code);
    CloseHandle(process);
    const char *crash = crash_of(code);
    return (os_ending){crash, crash ? 0 : (int)code};
}

/* Quotes words for CommandLineToArgvW: backslashes are doubled only before a quote. */
static bool join_words(const char *const *words, wchar_t line[LINE_SIZE]) {
    size_t room = 1, length = 0;
    for (const char *const *word = words; *word; word++) {
        room += 2 * strlen(*word) + 3;
    }
    char *text = calloc(room, 1);
    for (; text && *words; words++) {
        text[length++] = '"';
        for (const char *c = *words; *c; c++) {
            char after = c[strspn(c, "\\")];
            if (after == '"' || after == 0) {
                text[length++] = '\\';
            }
            text[length++] = *c;
        }
        text[length++] = '"';
        text[length++] = ' ';
    }
    errno = text ? E2BIG : ENOMEM;
    bool fits = text && MultiByteToWideChar(CP_UTF8, 0, text, -1, line, LINE_SIZE);
    free(text);
    return fits;
}

static HANDLE open_for_child(const char *path, DWORD disposition) {
    HANDLE file = windows_open(path, GENERIC_WRITE, SHARE_ALL, disposition, 0);
    if (file) {
        SetHandleInformation(file, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    }
    return file;
}

bool os_run_program(const char *path, const char *const *words, const char *log,
                    os_ending *ending) {
    wchar_t line[LINE_SIZE];
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = open_for_child("NUL", OPEN_EXISTING),
                          .hStdError = open_for_child(log, CREATE_ALWAYS)};
    PROCESS_INFORMATION child;
    bool started = start.hStdOutput && start.hStdError && join_words(words, line) &&
                   windows_check(CreateProcessW(WIDE(path), line, NULL, NULL, TRUE, 0, NULL, NULL,
                                                &start, &child));
    CloseHandle(start.hStdOutput);
    CloseHandle(start.hStdError);
    if (started) {
        CloseHandle(child.hThread);
        *ending = windows_await(child.hProcess);
    }
    return started;
}
