/* Files by address, on POSIX. */
#include "platform/disk.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int descriptor_of(os_disk_file file) {
    assert(file.open);
    return (int)file.handle;
}

static int open_with(os_disk_file *file, const char *path, int flags) {
    int descriptor = open(path, flags | O_CLOEXEC, 0666);
    *file = (os_disk_file){descriptor >= 0, descriptor};
    return file->open ? 0 : errno;
}

int os_disk_open(os_disk_file *file, const char *path, uint64_t *size) {
    struct stat facts;
    if (open_with(file, path, O_RDONLY | O_NONBLOCK) || fstat(descriptor_of(*file), &facts) != 0) {
        return errno;
    }
    *size = S_ISREG(facts.st_mode) ? (uint64_t)facts.st_size : 0;
    return 0;
}

/* Not flock, which is what HDF5's readers take. */
static bool held_by_another(os_disk_file file) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(descriptor_of(file), F_OFD_SETLK, &lock) != 0 &&
           (errno == EAGAIN || errno == EACCES);
}

int os_disk_claim(os_disk_file *file, const char *path, bool *taken) {
    int failure = open_with(file, path, O_RDWR | O_CREAT | O_NOFOLLOW);
    *taken = failure == 0 && held_by_another(*file);
    return failure;
}

bool os_disk_is_claimed(const char *path) {
    os_disk_file file;
    bool held = open_with(&file, path, O_RDWR | O_NONBLOCK) == 0 && held_by_another(file);
    os_disk_close(&file);
    return held;
}

void os_disk_close(os_disk_file *file) {
    if (file->open) {
        close(descriptor_of(*file));
    }
    *file = (os_disk_file){0};
}

int os_disk_read(os_disk_file file, uint64_t address, size_t size, void *bytes) {
    uint8_t *to = bytes;
    size_t done = 0;
    int failure = 0;
    while (done < size) {
        ssize_t count = pread(descriptor_of(file), to + done, size - done, (off_t)(address + done));
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            failure = count == 0 ? 0 : errno;
            break;
        }
    }
    memset(to + done, 0, size - done);
    return failure;
}

int os_disk_write(os_disk_file file, uint64_t address, size_t size, const void *bytes) {
    const uint8_t *from = bytes;
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(descriptor_of(file), from + done, size - done, (off_t)(address + done));
        if (count < 0 && errno != EINTR) {
            return errno;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

int os_disk_reserve(os_disk_file file, uint64_t address, uint64_t size) {
#ifdef __APPLE__
    (void)address;
    fstore_t room = {
        .fst_flags = F_ALLOCATEALL, .fst_posmode = F_PEOFPOSMODE, .fst_length = (off_t)size};
    return fcntl(descriptor_of(file), F_PREALLOCATE, &room) == 0 || errno == ENOTSUP ? 0 : errno;
#else
    int failure;
    do {
        failure = posix_fallocate(descriptor_of(file), (off_t)address, (off_t)size);
    } while (failure == EINTR);
    return failure;
#endif
}

int os_disk_resize(os_disk_file file, uint64_t size) {
    return ftruncate(descriptor_of(file), (off_t)size) == 0 ? 0 : errno;
}

int os_disk_flush(os_disk_file file) {
#ifdef __APPLE__
    return fcntl(descriptor_of(file), F_FULLFSYNC) == 0 || fsync(descriptor_of(file)) == 0 ? 0
                                                                                           : errno;
#else
    return fdatasync(descriptor_of(file)) == 0 ? 0 : errno;
#endif
}

/* No signal mask holds off SIGKILL, but a child in a session of its own outlives it. vfork makes
 * one in microseconds, whatever the size of the world. */
__attribute__((noinline)) static pid_t write_in_child(int (*write)(const void *user),
                                                      const void *user) {
#ifdef __APPLE__
    pid_t child = fork();
#else
    pid_t child = vfork();
#endif
    if (child == 0) {
        setsid();
        _exit(write(user));
    }
    return child;
}

int os_disk_unkillably(int (*write)(const void *user), const void *user) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t child = write_in_child(write, user);
    int status = 0;
    bool exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
    int failure = exited ? WEXITSTATUS(status) : write(user);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}
