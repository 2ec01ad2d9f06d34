/* Walks folders for scenarios, and sets aside the files that are not there to be run. */
#include "suite/suite.h"

#include "no_memory.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "scenario/scenario.h"
#include "suite/document.h"
#include "text/text.h"

#include <errno.h>
#include <string.h>

typedef struct candidate {
    suite_entry entry;
    os_file_facts facts;
    VARVE_LIST(os_file_facts) includes;
    bool wanted_by_another; /* some file includes it */
    bool reached;           /* from a scenario that nothing includes */
} candidate;

typedef struct walk {
    varve_memory *memory;
    VARVE_LIST(candidate) files;
    VARVE_LIST(os_file_facts) folders; /* since links may lead to one twice */
    suite_entries *left_out;
    size_t met; /* files, and folders that were seen before */
    varve_error *error;
} walk;

static varve_status visit(walk *self, const char *path, bool named, bool skipped);

static bool is_same(os_file_facts a, os_file_facts b) {
    return a.volume == b.volume && a.index == b.index;
}

static candidate *find_file(const walk *self, os_file_facts facts) {
    for (size_t i = 0; i < self->files.count; i++) {
        if (is_same(self->files.items[i].facts, facts)) {
            return &self->files.items[i];
        }
    }
    return NULL;
}

/* ---- Walking --------------------------------------------------------------------------------- */

static bool describe(varve_memory *memory, const char *path, suite_entry *entry) {
    const char *slash = strrchr(path, '/');
    char folder[OS_PATH_SIZE + 1];
    char *stem = varve_alloc_text(memory, slash ? slash + 1 : path);
    *entry = (suite_entry){.path = varve_alloc_text(memory, path),
                           .stem = stem,
                           .folder =
                               varve_alloc_text(memory, os_folder_of(path, folder) ? folder : "/")};
    if (stem && strlen(stem) > 5 && text_has_extension(stem, ".json")) {
        stem[strlen(stem) - 5] = 0;
    }
    return stem && entry->path && entry->folder;
}

static varve_status add_file(walk *self, const char *path, os_file_facts facts, bool named) {
    candidate *earlier = find_file(self, facts), file = {.facts = facts};
    self->met++;
    if (earlier) {
        earlier->entry.named = earlier->entry.named || named;
        return VARVE_OK;
    }
    bool described = describe(self->memory, path, &file.entry);
    file.entry.named = named;
    return described && VARVE_PUSH(self->memory, &self->files, file) ? VARVE_OK : VARVE_NO_MEMORY;
}

static varve_status add_folder(walk *self, const char *folder, os_file_facts facts, bool skipped) {
    /* A folder that was skipped may yet be named, so it counts as another. */
    facts.volume ^= (uint64_t)skipped << 63;
    for (size_t i = 0; i < self->folders.count; i++) {
        if (is_same(self->folders.items[i], facts)) {
            self->met += !skipped;
            return VARVE_OK;
        }
    }
    os_names names = {0};
    if (!VARVE_PUSH(self->memory, &self->folders, facts)) {
        return VARVE_NO_MEMORY;
    }
    if (!os_list_folder(self->memory, folder, &names) && !skipped) {
        return errno == ENOMEM ? VARVE_NO_MEMORY
                               : varve_error_set(self->error, VARVE_BAD_INPUT, "%s: %s", folder,
                                                 strerror(errno));
    }
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < names.count; i++) {
        char path[OS_PATH_SIZE];
        snprintf(path, sizeof path, "%s%s%s", folder, slash, names.items[i]);
        VARVE_TRY(visit(self, path, false, skipped));
    }
    return VARVE_OK;
}

static bool is_marked(const char *folder) {
    char marker[OS_PATH_SIZE + sizeof SUITE_SKIP_FILE];
    snprintf(marker, sizeof marker, "%s/%s", folder, SUITE_SKIP_FILE);
    return os_exists(marker);
}

static varve_status visit(walk *self, const char *path, bool named, bool skipped) {
    bool wanted = named || text_has_extension(path, ".json");
    os_file_facts facts = os_examine(path);
    if (facts.kind == OS_FOLDER) {
        return add_folder(self, path, facts, skipped || (!named && is_marked(path)));
    }
    if (!wanted) {
        return VARVE_OK;
    }
    if (skipped) {
        suite_entry entry;
        return describe(self->memory, path, &entry) &&
                       VARVE_PUSH(self->memory, self->left_out, entry)
                   ? VARVE_OK
                   : VARVE_NO_MEMORY;
    }
    if (facts.kind == OS_MISSING) {
        return varve_error_set(self->error, VARVE_BAD_INPUT, "%s: %s", path, strerror(errno));
    }
    return add_file(self, path, facts, named);
}

/* ---- Sorting out ----------------------------------------------------------------------------- */

static void note_include(walk *self, candidate *file, const varve_value *name) {
    const char *text = varve_value_text(name);
    char *path = text ? scenario_locate(self->memory, file->entry.path, text) : NULL;
    if (path && os_exists(path)) {
        (void)VARVE_PUSH(self->memory, &file->includes, os_examine(path));
    }
    varve_free(path);
}

static void examine(walk *self, candidate *file) {
    varve_value *root;
    document_kind kind = document_examine(file->entry.path, &root);
    if (!file->entry.named && kind != DOCUMENT_SCENARIO && kind != DOCUMENT_OTHER) {
        file->entry.reason = document_kind_name(kind);
    }
    const varve_value *include = varve_value_find(root, "include");
    note_include(self, file, include);
    for (const varve_value *name = varve_value_first(include); name;
         name = varve_value_next(name)) {
        note_include(self, file, name);
    }
    varve_value_destroy(root);
    for (size_t i = 0; i < file->includes.count; i++) {
        candidate *part = find_file(self, file->includes.items[i]);
        if (part) {
            part->wanted_by_another = true;
        }
    }
}

static void reach_includes(walk *self, const candidate *file) {
    for (size_t i = 0; i < file->includes.count; i++) {
        candidate *part = find_file(self, file->includes.items[i]);
        if (part && !part->reached) {
            part->reached = true;
            reach_includes(self, part);
        }
    }
}

/* Files that only include one another are left to be run, so that their circle is reported. */
static void set_aside(walk *self) {
    for (size_t i = 0; i < self->files.count; i++) {
        examine(self, &self->files.items[i]);
    }
    for (size_t i = 0; i < self->files.count; i++) {
        if (!self->files.items[i].wanted_by_another) {
            reach_includes(self, &self->files.items[i]);
        }
    }
    for (size_t i = 0; i < self->files.count; i++) {
        suite_entry *entry = &self->files.items[i].entry;
        if (self->files.items[i].reached && !entry->named) {
            entry->included = true;
            entry->reason = "included by a scenario";
        }
    }
}

static varve_status refuse_empty(const char *path, varve_error *error) {
    return varve_error_set(error, VARVE_BAD_INPUT, "%s holds no scenarios (*.json)", path);
}

varve_status suite_find(varve_memory *memory, char *const *paths, size_t count, suite_files *found,
                        varve_error *error) {
    *found = (suite_files){0};
    walk self = {.memory = memory, .left_out = &found->left_out, .error = error};
    for (size_t i = 0; i < count; i++) {
        self.met = 0;
        varve_status status = visit(&self, paths[i], true, false);
        VARVE_TRY(status == VARVE_NO_MEMORY ? no_memory(error) : status);
        if (self.met == 0 || self.files.count == 0) {
            return refuse_empty(paths[i], error);
        }
    }
    set_aside(&self);
    for (size_t i = 0; i < self.files.count; i++) {
        suite_entry entry = self.files.items[i].entry;
        suite_entries *list = entry.reason ? &found->passed_over : &found->scenarios;
        (void)VARVE_PUSH(memory, list, entry);
    }
    if (varve_memory_failed(memory)) {
        return no_memory(error);
    }
    return found->scenarios.count ? VARVE_OK : refuse_empty(paths[0], error);
}

/* ---- Names ----------------------------------------------------------------------------------- */

const char *suite_qualifier(const suite_entry *entry, size_t depth) {
    for (size_t at = strlen(entry->folder); at > 0; at--) {
        if (entry->folder[at - 1] == '/' && depth-- == 0) {
            return entry->folder + at;
        }
    }
    return depth == 0 ? entry->folder : NULL;
}

size_t suite_depth_apart(const suite_entry *entry, const suite_entry *other) {
    size_t shared = 0, depth = 0;
    for (size_t i = 0; entry->folder[i] && entry->folder[i] == other->folder[i]; i++) {
        shared = entry->folder[i] == '/' ? i + 1 : shared;
    }
    for (const char *c = entry->folder + shared; *c; c++) {
        depth += *c == '/';
    }
    return depth;
}
