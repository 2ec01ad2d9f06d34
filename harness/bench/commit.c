/* Reads the commit from Git's own files, since a runner or a devkit's host may have no git. */
#include "bench/bench.h"
#include "platform/files.h"

#include <string.h>

enum { LINE = OS_PATH_SIZE, PATH = 3 * OS_PATH_SIZE };

/* The first line of FOLDER/NAME that ends in `ending`. */
static bool read_line(const char *folder, const char *name, const char *ending, char line[LINE]) {
    char path[PATH + LINE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = os_examine(path).kind == OS_PLAIN_FILE ? os_open_to_read(path) : NULL;
    bool found = false;
    while (file && !found && fgets(line, LINE, file)) {
        size_t length = strcspn(line, "\r\n");
        line[length] = 0;
        found = length >= strlen(ending) && strcmp(line + length - strlen(ending), ending) == 0;
    }
    if (file) {
        fclose(file);
    }
    return found;
}

static void follow(const char *folder, const char *link, char path[PATH]) {
    bool absolute = link[0] == '/' || (link[0] && link[1] == ':');
    snprintf(path, PATH, "%s%s%s", absolute ? "" : folder, absolute ? "" : "/", link);
}

/* In a worktree or a submodule, .git is a file that says where the repository is. */
static bool find_repository(char repository[PATH]) {
    char folder[OS_PATH_SIZE], line[LINE];
    for (char *slash = os_real_path(".", folder) ? folder + strlen(folder) : NULL; slash;
         slash = strrchr(folder, '/')) {
        *slash = 0;
        follow(folder, ".git", repository);
        if (os_examine(repository).kind == OS_FOLDER) {
            return true;
        }
        if (read_line(folder, ".git", "", line) && strncmp(line, "gitdir: ", 8) == 0) {
            follow(folder, line + 8, repository);
            return true;
        }
    }
    return false;
}

bool bench_find_commit(char commit[BENCH_COMMIT_SIZE]) {
    char repository[PATH], common[PATH], line[LINE], branch[LINE];
    if (!find_repository(repository) || !read_line(repository, "HEAD", "", line)) {
        return false;
    }
    if (strncmp(line, "ref: ", 5) == 0) {
        snprintf(branch, sizeof branch, "%s", line + 4); /* with its space, as in packed-refs */
        follow(repository, read_line(repository, "commondir", "", line) ? line : ".", common);
        if (!read_line(common, branch + 1, "", line) &&
            !read_line(common, "packed-refs", branch, line)) {
            return false;
        }
    }
    size_t length = strspn(line, "0123456789abcdef");
    snprintf(commit, BENCH_COMMIT_SIZE, "%.*s", (int)length, line);
    return length == 40 || length == 64; /* SHA-1 or SHA-256 */
}
