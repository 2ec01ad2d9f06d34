/* Files by address, on Windows. */
#include "platform/disk.h"

#include "platform/windows/spawn.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static HANDLE handle_of(os_disk_file file) {
    assert(file.open);
    return (HANDLE)file.handle;
}

static int open_with(os_disk_file *file, const char *path, DWORD access, DWORD sharing,
                     DWORD disposition) {
    HANDLE handle = windows_open(path, access, sharing, disposition, 0);
    *file = (os_disk_file){handle != NULL, (intptr_t)handle};
    return handle ? 0 : errno;
}

int os_disk_open(os_disk_file *file, const char *path, uint64_t *size) {
    int failure = open_with(file, path, GENERIC_READ, SHARE_ALL, OPEN_EXISTING);
    LARGE_INTEGER bytes;
    bool plain = file->open && GetFileType(handle_of(*file)) == FILE_TYPE_DISK &&
                 GetFileSizeEx(handle_of(*file), &bytes);
    *size = plain ? (uint64_t)bytes.QuadPart : 0;
    return failure;
}

/* The claim is the refusal to share writing. A lock would keep readers out too. */
int os_disk_claim(os_disk_file *file, const char *path, bool *taken) {
    int failure = open_with(file, path, GENERIC_READ | GENERIC_WRITE, SHARE_ALL & ~FILE_SHARE_WRITE,
                            OPEN_ALWAYS);
    *taken = failure == EBUSY;
    return *taken ? 0 : failure;
}

bool os_disk_is_claimed(const char *path) {
    os_disk_file file;
    bool held = open_with(&file, path, GENERIC_WRITE, SHARE_ALL, OPEN_EXISTING) == EBUSY;
    os_disk_close(&file);
    return held;
}

void os_disk_close(os_disk_file *file) {
    if (file->open) {
        CloseHandle(handle_of(*file));
    }
    *file = (os_disk_file){0};
}

#define AT(address)                                                                                \
    &(OVERLAPPED) {                                                                                \
        .Offset = (DWORD)(address), .OffsetHigh = (DWORD)((address) >> 32)                         \
    }

static DWORD one_call(size_t size) {
    return size < 1 << 30 ? (DWORD)size : 1 << 30;
}

int os_disk_read(os_disk_file file, uint64_t address, size_t size, void *bytes) {
    uint8_t *to = bytes;
    size_t done = 0;
    int failure = 0;
    for (DWORD count = 1; done < size && count > 0; done += count) {
        if (!ReadFile(handle_of(file), to + done, one_call(size - done), &count,
                      AT(address + done))) {
            failure = GetLastError() == ERROR_HANDLE_EOF ? 0 : windows_errno();
            count = 0;
        }
    }
    memset(to + done, 0, size - done);
    return failure;
}

static int write_at(os_disk_file file, uint64_t address, size_t size, const void *bytes) {
    const uint8_t *from = bytes;
    DWORD count;
    for (size_t done = 0; done < size; done += count) {
        if (!WriteFile(handle_of(file), from + done, one_call(size - done), &count,
                       AT(address + done))) {
            return windows_errno();
        }
    }
    return 0;
}

/* A file that is not sparse has its room as far as its end. */
int os_disk_reserve(os_disk_file file, uint64_t address, uint64_t size) {
    LARGE_INTEGER end;
    if (!GetFileSizeEx(handle_of(file), &end)) {
        return windows_errno();
    }
    return (uint64_t)end.QuadPart < address + size ? os_disk_resize(file, address + size) : 0;
}

int os_disk_resize(os_disk_file file, uint64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (int64_t)size};
    return SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end)
               ? 0
               : windows_errno();
}

int os_disk_flush(os_disk_file file) {
    return FlushFileBuffers(handle_of(file)) ? 0 : windows_errno();
}

/* ---- Writes that outlive a kill ------------------------------------------------------------- */

/* Nothing holds off TerminateProcess, and a process takes too long to start for each commit. So the
 * writes first go to a redo journal, which one guardian process plays if this one dies. */

/* The journal's first bytes, which one write changes. `end` is 0 while there is nothing to redo. */
typedef struct journal_head {
    os_disk_file target; /* the guardian's handle */
    uint64_t end;
} journal_head;

/* Its bytes follow it. */
typedef struct journal_entry {
    uint64_t address, size;
} journal_entry;

static struct {
    HANDLE guardian;
    os_disk_file file;
    bool recording;
    journal_head head;
} journal;

int os_disk_write(os_disk_file file, uint64_t address, size_t size, const void *bytes) {
    if (!journal.recording) {
        return write_at(file, address, size, bytes);
    }
    assert(!journal.head.target.open || journal.head.target.handle == file.handle);
    journal_entry entry = {address, size};
    uint64_t at = journal.head.end;
    journal.head = (journal_head){file, at + sizeof entry + size};
    int failure = write_at(journal.file, at, sizeof entry, &entry);
    return failure ? failure : write_at(journal.file, at + sizeof entry, size, bytes);
}

_Noreturn void windows_be_guardian(windows_role role) {
    os_disk_file file = {true, (intptr_t)role.handles[0]};
    WaitForSingleObject(role.handles[1], INFINITE);
    journal_head head;
    journal_entry entry;
    int failure = os_disk_read(file, 0, sizeof head, &head);
    for (uint64_t at = sizeof head; !failure && at < head.end; at += sizeof entry + entry.size) {
        failure = os_disk_read(file, at, sizeof entry, &entry);
        void *bytes = malloc(entry.size + 1);
        failure = failure || !bytes || os_disk_read(file, at + sizeof entry, entry.size, bytes) ||
                  write_at(head.target, entry.address, entry.size, bytes);
        free(bytes);
    }
    _Exit(failure);
}

/* Or it would hold the current folder for a moment after the program's end. */
static void dismiss_guardian(void) {
    TerminateProcess(journal.guardian, 0);
    windows_await(journal.guardian);
}

static bool have_guardian(void) {
    if (!journal.file.open && windows_can_spawn()) {
        windows_role role = {
            ROLE_GUARDIAN,
            {windows_nameless_file(), OpenProcess(SYNCHRONIZE, FALSE, GetCurrentProcessId())},
            0};
        journal.file = (os_disk_file){role.handles[0] != NULL, (intptr_t)role.handles[0]};
        PROCESS_INFORMATION child;
        if (journal.file.open && windows_spawn(role, DETACHED_PROCESS, &child)) {
            ResumeThread(child.hThread);
            CloseHandle(child.hThread);
            journal.guardian = child.hProcess;
            atexit(dismiss_guardian);
        }
        CloseHandle(role.handles[1]);
    }
    return journal.guardian != NULL;
}

/* Returns the guardian's handle of the target, or NULL. */
static HANDLE fill_journal(int (*write)(const void *user), const void *user) {
    journal.head = (journal_head){.end = sizeof journal.head};
    journal.recording = true;
    bool whole = write(user) == 0 && journal.head.target.open;
    journal.recording = false;
    HANDLE lent = NULL;
    if (whole && DuplicateHandle(GetCurrentProcess(), handle_of(journal.head.target),
                                 journal.guardian, &lent, 0, FALSE, DUPLICATE_SAME_ACCESS)) {
        journal.head.target.handle = (intptr_t)lent;
        write_at(journal.file, 0, sizeof journal.head, &journal.head);
    }
    return lent;
}

int os_disk_unkillably(int (*write)(const void *user), const void *user) {
    HANDLE lent = have_guardian() ? fill_journal(write, user) : NULL;
    int failure = write(user);
    if (lent) {
        write_at(journal.file, 0, sizeof journal.head, &(journal_head){0});
        DuplicateHandle(journal.guardian, lent, NULL, NULL, 0, FALSE, DUPLICATE_CLOSE_SOURCE);
    }
    return failure;
}
