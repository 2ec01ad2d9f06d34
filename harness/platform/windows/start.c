/* What a program does first on Windows: it takes its words as UTF-8, and finds its role. */
#include "platform/windows/spawn.h"

#include "platform/folders.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>
#include <string.h>

static const char role_variable[] = "VARVE_ROLE";

static windows_role own_role;
static bool started;
static UINT console_page;

windows_role windows_own_role(void) {
    return own_role;
}

bool windows_can_spawn(void) {
    return started;
}

static void let_inherit(windows_role role, bool inherit) {
    for (size_t i = 0; i < VARVE_COUNT(role.handles); i++) {
        SetHandleInformation(role.handles[i], HANDLE_FLAG_INHERIT, inherit);
    }
}

bool windows_spawn(windows_role role, DWORD flags, PROCESS_INFORMATION *child) {
    char text[96];
    snprintf(text, sizeof text, "%d %llu %llu %llu", (int)role.kind,
             (unsigned long long)role.handles[0], (unsigned long long)role.handles[1],
             (unsigned long long)role.number);
    wchar_t program[OS_PATH_SIZE] = L"", *line = _wcsdup(GetCommandLineW());
    GetModuleFileNameW(NULL, program, OS_PATH_SIZE);
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    let_inherit(role, true);
    SetEnvironmentVariableA(role_variable, text);
    bool spawned =
        line && windows_check(CreateProcessW(program, line, NULL, NULL, TRUE,
                                             flags | CREATE_SUSPENDED, NULL, NULL, &start, child));
    SetEnvironmentVariableA(role_variable, NULL);
    let_inherit(role, false);
    free(line);
    return spawned;
}

static void read_role(void) {
    char text[96] = "", *at = text;
    GetEnvironmentVariableA(role_variable, text, sizeof text);
    SetEnvironmentVariableA(role_variable, NULL);
    own_role.kind = (windows_role_kind)strtol(at, &at, 10);
    for (size_t i = 0; i < VARVE_COUNT(own_role.handles); i++) {
        own_role.handles[i] = (HANDLE)strtoull(at, &at, 10);
    }
    own_role.number = strtoull(at, &at, 10);
    let_inherit(own_role, false);
}

/* ---- The words ------------------------------------------------------------------------------ */

static bool wildcards_match(const char *pattern, const char *name) {
    for (; *pattern != '*'; pattern++, name++) {
        if (*name == 0 || _strnicmp(pattern, name, 1) != 0) {
            return *name == *pattern;
        }
    }
    return wildcards_match(pattern + 1, name) || (*name && wildcards_match(pattern, name + 1));
}

/* Windows's shells leave a * in a file's name to the program. False if nothing matches. */
static bool add_matches(varve_memory *memory, const char *word, os_names *words) {
    size_t length = os_folder_length(word), before = words->count;
    char path[OS_PATH_SIZE];
    snprintf(path, sizeof path, "%.*s.", (int)length, word);
    os_names names = {0};
    if (strchr(word + length, '*') && os_list_folder(memory, path, &names)) {
        for (size_t i = 0; i < names.count; i++) {
            snprintf(path, sizeof path, "%.*s%s", (int)length, word, names.items[i]);
            if (wildcards_match(word + length, names.items[i])) {
                (void)VARVE_PUSH(memory, words, varve_alloc_text(memory, path));
            }
        }
    }
    return words->count > before;
}

/* Backslashes become slashes, but for those of JSON, which has them only between quotes. */
static void add_word(varve_memory *memory, const wchar_t *wide, os_names *words) {
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *word = varve_alloc(memory, (size_t)size, 1);
    if (word == NULL) {
        return;
    }
    if (wcschr(wide, '"')) {
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, word, size, NULL, NULL);
    } else {
        windows_narrow_path(wide, word, (size_t)size);
    }
    if (!add_matches(memory, word, words)) {
        (void)VARVE_PUSH(memory, words, word);
    }
}

/* They last as long as the process. */
static bool read_words(int *argc, char ***argv) {
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    varve_memory *memory = wide ? varve_memory_create(NULL) : NULL;
    os_names words = {0};
    for (int i = 0; memory && i < count; i++) {
        add_word(memory, wide[i], &words);
    }
    LocalFree(wide);
    if (!memory || !VARVE_PUSH(memory, &words, NULL) || varve_memory_failed(memory)) {
        return false;
    }
    *argc = (int)words.count - 1;
    *argv = (char **)words.items;
    return true;
}

/* ---- Starting ------------------------------------------------------------------------------- */

static void restore_console(void) {
    fflush(NULL);
    SetConsoleOutputCP(console_page);
}

bool os_start_program(int *argc, char ***argv) {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    started = true;
    read_role();
    if (own_role.kind == ROLE_GUARDIAN) {
        windows_be_guardian(own_role);
    } else if (own_role.kind == ROLE_WORKER) {
        windows_start_worker();
    } else {
        console_page = GetConsoleOutputCP();
        SetConsoleOutputCP(CP_UTF8);
        atexit(restore_console);
    }
    return read_words(argc, argv);
}
