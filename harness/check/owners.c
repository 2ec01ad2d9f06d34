/* Matches scenarios to golden files, and finds the golden files that are left over. */
#include "check/owners.h"

#include "no_memory.h"
#include "platform/folders.h"
#include "text/text.h"

#include <string.h>

enum { MOST_DEPTH = 32 }; /* a link may lead back up */

const char *owners_path(const owners *self, const char *name, char path[OWNERS_PATH_SIZE]) {
    snprintf(path, OWNERS_PATH_SIZE, "%s/%s.golden", self->folder, name);
    return path;
}

/* "" if memory has run out, which the pool remembers. */
static const char *name_at(const owners *self, const suite_entry *entry, size_t depth) {
    char name[OS_PATH_SIZE];
    snprintf(name, sizeof name, "%s%s", suite_qualifier(entry, depth), entry->stem);
    const char *kept = varve_alloc_text(self->memory, name);
    return kept ? kept : "";
}

/* The one with the most folders of those that exist, or NULL. */
static const char *existing_name(const owners *self, const suite_entry *entry) {
    const char *found = NULL;
    for (size_t depth = 0; suite_qualifier(entry, depth); depth++) {
        char path[OWNERS_PATH_SIZE];
        const char *name = name_at(self, entry, depth);
        found = name[0] != '/' && os_exists(owners_path(self, name, path)) ? name : found;
    }
    return found;
}

static bool is_among(const char *name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (names[i] && strcmp(names[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static void keep_included_with_goldens(const owners *self, suite_files *found) {
    size_t kept = 0;
    for (size_t i = 0; i < found->passed_over.count; i++) {
        suite_entry entry = found->passed_over.items[i];
        bool namesake = false;
        for (size_t k = 0; k < found->scenarios.count; k++) {
            namesake = namesake || strcmp(found->scenarios.items[k].stem, entry.stem) == 0;
        }
        if (entry.included && !namesake && existing_name(self, &entry)) {
            (void)VARVE_PUSH(self->memory, &found->scenarios, entry);
        } else {
            found->passed_over.items[kept++] = entry;
        }
    }
    found->passed_over.count = kept;
}

static varve_status new_name(const owners *self, const suite_entries *all, size_t index,
                             golden_names *names, varve_error *error) {
    const suite_entry *entry = &all->items[index];
    size_t depth = 0;
    for (const suite_entry *other = all->items; other < all->items + all->count; other++) {
        if (other == entry || strcmp(other->stem, entry->stem) != 0) {
            continue;
        }
        if (strcmp(other->folder, entry->folder) == 0) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "%s and %s would share a golden file: rename one", entry->path,
                                   other->path);
        }
        size_t apart = suite_depth_apart(entry, other);
        depth = apart > depth ? apart : depth;
    }
    const char *name = name_at(self, entry, depth);
    while (is_among(name, names->items, names->count) && suite_qualifier(entry, depth + 1)) {
        name = name_at(self, entry, ++depth);
    }
    names->items[index] = name;
    return VARVE_OK;
}

varve_status owners_assign(const owners *self, suite_files *found, golden_names *names,
                           varve_error *error) {
    keep_included_with_goldens(self, found);
    const suite_entries *all = &found->scenarios;
    const char **wanted = varve_alloc(self->memory, all->count, sizeof(char *));
    if (!wanted || !VARVE_RESIZE(self->memory, names, all->count)) {
        return no_memory(error);
    }
    for (size_t i = 0; i < all->count; i++) {
        wanted[i] = existing_name(self, &all->items[i]);
    }
    for (size_t i = 0; i < all->count; i++) {
        char path[OWNERS_PATH_SIZE];
        const char *name = wanted[i];
        if (name == NULL || is_among(name, names->items, i)) {
            continue;
        }
        bool contested =
            is_among(name, wanted, i) || is_among(name, wanted + i + 1, all->count - i - 1);
        if (!contested ||
            self->was_written_from(self->user, owners_path(self, name, path), &all->items[i])) {
            names->items[i] = name;
        }
    }
    for (size_t i = 0; i < all->count; i++) {
        VARVE_TRY(names->items[i] ? VARVE_OK : new_name(self, all, i, names, error));
    }
    return varve_memory_failed(self->memory) ? no_memory(error) : VARVE_OK;
}

/* `prefix` is empty, or ends in a slash. */
static void list_goldens(const owners *self, const char *prefix, int depth, golden_names *all) {
    char path[OWNERS_PATH_SIZE], name[OS_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", self->folder, prefix);
    os_names files = {0};
    os_list_folder(self->memory, path, &files);
    for (size_t i = 0; i < files.count; i++) {
        snprintf(name, sizeof name, "%s%s/", prefix, files.items[i]);
        snprintf(path, sizeof path, "%s/%s%s", self->folder, prefix, files.items[i]);
        if (os_examine(path).kind == OS_FOLDER && depth < MOST_DEPTH) {
            list_goldens(self, name, depth + 1, all);
        } else if (text_has_extension(name, ".golden/")) {
            name[strlen(name) - strlen(".golden/")] = 0;
            const char *kept = varve_alloc_text(self->memory, name);
            (void)(kept && VARVE_PUSH(self->memory, all, kept));
        }
    }
}

varve_status owners_find_orphans(const owners *self, const suite_files *found,
                                 const golden_names *names, golden_names *orphans,
                                 varve_error *error) {
    golden_names all = {0}, resting = {0};
    list_goldens(self, "", 0, &all);
    for (size_t i = 0; i < found->left_out.count; i++) {
        (void)VARVE_PUSH(self->memory, &resting, existing_name(self, &found->left_out.items[i]));
    }
    for (size_t i = 0; i < all.count; i++) {
        if (!is_among(all.items[i], names->items, names->count) &&
            !is_among(all.items[i], resting.items, resting.count)) {
            (void)VARVE_PUSH(self->memory, orphans, all.items[i]);
        }
    }
    return varve_memory_failed(self->memory) ? no_memory(error) : VARVE_OK;
}
