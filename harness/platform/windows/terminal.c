/* Consoles and interrupts, on Windows. */
#include "platform/terminal.h"

#include <io.h>
#include <stdatomic.h>
#include <windows.h>

static atomic_bool interrupted;

bool os_is_terminal(FILE *stream) {
    HANDLE console = (HANDLE)_get_osfhandle(_fileno(stream));
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

/* It runs on a thread of its own. What it does not handle ends the program. */
static BOOL WINAPI note_interrupt(DWORD event) {
    return (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) &&
           !atomic_exchange(&interrupted, true);
}

void os_catch_interrupts(void) {
    SetConsoleCtrlHandler(note_interrupt, FALSE);
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool os_interrupted(void) {
    return interrupted;
}
