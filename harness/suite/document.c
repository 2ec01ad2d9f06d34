/* A file's kind shows in its top-level keys. In doubt it is a scenario, which is the safe side both
 * for a gate and for a file that is about to be replaced. */
#include "suite/document.h"

#include "platform/files.h"
#include "text/text.h"

#include <string.h>

enum { HEAD_SIZE = 128 };

const char *document_kind_name(document_kind kind) {
    static const char *const names[] = {"another file",   "a scenario", "a target",    "a schema",
                                        "Varve's output", "a trace",    "a world file"};
    return names[kind];
}

/* The start of a file, less its blanks, any BOM and the zeros of UTF-16. */
static void read_head(const char *path, char head[HEAD_SIZE]) {
    FILE *file = os_open_to_read(path);
    size_t length = 0;
    for (int byte; file && length + 1 < HEAD_SIZE && (byte = fgetc(file)) != EOF;) {
        if (byte > ' ' && byte < 0x7f) {
            head[length++] = (char)byte;
        }
    }
    head[length] = 0;
    if (file) {
        fclose(file);
    }
}

/* These may be too large to be worth parsing. */
static bool starts_as_output(const char *head) {
    static const char *const starts[] = {"{\"context\":{", "{\"format\":\"varve-",
                                         "{\"displayTimeUnit\":"};
    for (size_t i = 0; i < VARVE_COUNT(starts); i++) {
        if (strncmp(head, starts[i], strlen(starts[i])) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_scenario_key(const char *key) {
    for (size_t i = 0; varve_builtin(i); i++) {
        if (strcmp(varve_builtin(i)->name, key) == 0) {
            return true;
        }
    }
    return strchr(key, '-') /* a plugin */ ||
           varve_kinds_include("frames duration seed tick_rate script expect record include", key);
}

document_kind document_kind_of(const varve_value *root) {
    if (varve_value_kind(root) != VARVE_OBJECT) {
        return DOCUMENT_OTHER;
    }
    bool scenario = false, target = false;
    for (const varve_value *item = varve_value_first(root); item; item = varve_value_next(item)) {
        const char *key = varve_value_key(item);
        if (strcmp(key, "$schema") == 0 && strstr(text_at(item, ""), "json-schema.org")) {
            return DOCUMENT_SCHEMA;
        }
        scenario = scenario || is_scenario_key(key);
        target = target || varve_kinds_include("budgets cpu cores threads kernel warmup", key);
    }
    if ((varve_value_find(root, "context") && varve_value_find(root, "benchmarks")) ||
        varve_value_find(root, "formations[0].shards[0].file") ||
        (varve_value_find(root, "hash") && varve_value_find(root, "metrics"))) {
        return DOCUMENT_RESULTS;
    }
    return scenario ? DOCUMENT_SCENARIO : target ? DOCUMENT_TARGET : DOCUMENT_OTHER;
}

document_kind document_examine(const char *path, varve_value **root) {
    *root = NULL;
    if (os_examine(path).kind != OS_PLAIN_FILE) {
        return DOCUMENT_OTHER;
    }
    if (os_starts_with(path, "\x89HDF")) {
        return DOCUMENT_TRACE;
    }
    if (os_starts_with(path, "SQLite format 3")) {
        return DOCUMENT_WORLD;
    }
    char head[HEAD_SIZE];
    read_head(path, head);
    if (head[0] != '{' && head[0] != '/') {
        return DOCUMENT_OTHER;
    }
    if (starts_as_output(head)) {
        return DOCUMENT_RESULTS;
    }
    if (varve_json_load(path, root, NULL) != VARVE_OK) {
        *root = NULL;
        return text_has_extension(path, ".json") ? DOCUMENT_SCENARIO : DOCUMENT_OTHER;
    }
    return document_kind_of(*root);
}
