/* Merges the files that a scenario's `include` lists. Each value that comes from one is marked with
 * its file, for errors and for the paths of assets. */
#include "scenario/scenario.h"

#include <stdlib.h>
#include <string.h>

#include "no_memory.h"
#include "platform/files.h"
#include "text/text.h"

enum { DEEPEST_INCLUDE = 64 };

/* ---- Merging --------------------------------------------------------------------------------- */

typedef struct listed_entity {
    const char *id;
    varve_value *value; /* NULL once something has been merged into it */
    size_t order;
} listed_entity;

static int by_id(const void *left, const void *right) {
    return strcmp(((const listed_entity *)left)->id, ((const listed_entity *)right)->id);
}

static int by_id_then_order(const void *left, const void *right) {
    const listed_entity *a = left, *b = right;
    int order = by_id(a, b);
    return order ? order : a->order < b->order ? -1 : 1;
}

static const char *id_of(const varve_value *value) {
    return varve_value_text(varve_value_find(value, "id"));
}

static bool lists_entities(const varve_value *list) {
    EACH_VALUE(item, list) {
        if (id_of(item)) {
            return true;
        }
    }
    return false;
}

static bool merge(varve_memory *memory, varve_value *base, const varve_value *over);

/* An id that either list repeats stays repeated, for the world to refuse. */
static bool merge_entities(varve_memory *memory, varve_value *base, const varve_value *over) {
    listed_entity *known = varve_alloc(memory, varve_value_count(base), sizeof *known);
    size_t count = 0;
    bool whole = known != NULL;
    EACH_VALUE(item, whole ? base : NULL) {
        if (id_of(item)) {
            known[count] = (listed_entity){id_of(item), item, count};
            count++;
        }
    }
    if (count > 1) {
        qsort(known, count, sizeof *known, by_id_then_order);
    }
    EACH_VALUE(item, whole ? over : NULL) {
        listed_entity wanted = {.id = id_of(item)};
        listed_entity *same =
            wanted.id && count ? bsearch(&wanted, known, count, sizeof *known, by_id) : NULL;
        if (same && same->value) {
            whole = merge(memory, same->value, item) && whole;
            same->value = NULL;
        } else {
            varve_set_copy(base, "[]", item);
        }
    }
    varve_free(known);
    return whole;
}

/* Keys are compared as they are, since a path would read dots and brackets in them. */
static varve_value *member_for(varve_value *object, const char *key) {
    EACH_VALUE(member, object) {
        if (strcmp(varve_value_key(member), key) == 0) {
            return member;
        }
    }
    return varve_value_append(object, key);
}

static bool are_both(const varve_value *a, const varve_value *b, varve_kind kind) {
    return varve_value_kind(a) == kind && varve_value_kind(b) == kind;
}

static bool merge(varve_memory *memory, varve_value *base, const varve_value *over) {
    if (are_both(base, over, VARVE_SEQUENCE) && (lists_entities(base) || lists_entities(over))) {
        return merge_entities(memory, base, over);
    }
    if (!are_both(base, over, VARVE_OBJECT)) {
        return varve_set_copy(base, "", over) != NULL;
    }
    bool whole = true;
    EACH_VALUE(member, over) {
        whole = merge(memory, member_for(base, varve_value_key(member)), member) && whole;
    }
    return whole;
}

static bool merge_top_level(varve_memory *memory, varve_value *base, const varve_value *over) {
    /* These are two ways to say one thing. */
    if (varve_value_find(over, "frames") || varve_value_find(over, "duration")) {
        varve_value_remove(varve_value_find(base, "frames"));
        varve_value_remove(varve_value_find(base, "duration"));
    }
    bool whole = true;
    EACH_VALUE(member, over) {
        const char *key = varve_value_key(member);
        if (strcmp(key, "include") == 0) {
            continue;
        }
        varve_value *own = member_for(base, key);
        if (varve_kinds_include("script expect", key) && are_both(own, member, VARVE_SEQUENCE)) {
            EACH_VALUE(entry, member) {
                varve_set_copy(own, "[]", entry);
            }
        } else {
            whole = merge(memory, own, member) && whole;
        }
    }
    return whole;
}

/* ---- Reading --------------------------------------------------------------------------------- */

/* A file that is being read, and the one that included it. */
typedef struct reading {
    scenario_include file;
    const struct reading *parent;
    int depth;
} reading;

static varve_status merge_file(varve_scenario *scenario, const reading *at,
                               const varve_value *document, varve_value *merged,
                               varve_error *error);

static bool is_same(const scenario_include *a, const scenario_include *b) {
    return strcmp(a->path, b->path) == 0 || os_same_file(a->path, b->path);
}

static varve_status parse_file(varve_scenario *scenario, const scenario_include *file,
                               varve_value **document, varve_error *error) {
    const void *bytes;
    size_t size;
    const char *name;
    for (size_t i = 0; varve_scenario_file(scenario, i, &name, &bytes, &size); i++) {
        if (strcmp(name, file->name) == 0) {
            return varve_json_parse(bytes, size, file->path, document, error);
        }
    }
    if (scenario->sealed || os_is_irregular(file->path)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s is not %s", file->path,
                               scenario->sealed ? "among the scenario's files" : "a plain file");
    }
    return varve_json_load(file->path, document, error);
}

static varve_status include_file(varve_scenario *scenario, const reading *parent,
                                 const varve_value *name, varve_value *merged, varve_error *error) {
    const char *text = varve_value_text(name);
    if (text == NULL || text[0] == 0) {
        return varve_value_refuse(name, error, "expected the name of a file");
    }
    reading at = {{scenario_locate(scenario->memory, parent->file.path, text),
                   scenario_locate(scenario->memory, parent->file.name, text)},
                  parent,
                  parent->depth + 1};
    if (!at.file.path || !at.file.name) {
        return no_memory(error);
    }
    for (const reading *above = parent; above; above = above->parent) {
        if (is_same(&above->file, &at.file)) {
            return varve_value_refuse(name, error, "%s includes itself", at.file.path);
        }
    }
    if (at.depth > DEEPEST_INCLUDE) {
        return varve_value_refuse(name, error, "includes are nested over %d deep", DEEPEST_INCLUDE);
    }
    for (size_t i = 0; i < scenario->includes.count; i++) {
        if (is_same(&scenario->includes.items[i], &at.file)) {
            return VARVE_OK; /* a second time would repeat its script, and undo later changes */
        }
    }
    if (!VARVE_PUSH(scenario->memory, &scenario->includes, at.file)) {
        return no_memory(error);
    }
    varve_value *document;
    varve_error cause;
    varve_status status = parse_file(scenario, &at.file, &document, &cause);
    if (status == VARVE_OK) {
        varve_value_set_file(document, at.file.path);
        status = merge_file(scenario, &at, document, merged, error);
        varve_value_destroy(document);
    } else if (status != VARVE_NO_MEMORY && cause.line == 0) {
        return varve_value_refuse(name, error, "%s%s%s", cause.file, cause.file[0] ? ": " : "",
                                  cause.message);
    } else if (error) {
        *error = cause;
    }
    return status;
}

static varve_status merge_file(varve_scenario *scenario, const reading *at,
                               const varve_value *document, varve_value *merged,
                               varve_error *error) {
    if (varve_value_kind(document) != VARVE_OBJECT) {
        return varve_value_refuse(document, error, "an included file holds an object: {...}");
    }
    VARVE_TRY(scenario_check_version(document, error));
    const varve_value *list = varve_value_find(document, "include");
    if (list && varve_value_kind(list) != VARVE_SEQUENCE) {
        return varve_value_refuse(list, error, "expected a list of files, as in [\"level.json\"]");
    }
    EACH_VALUE(name, list) {
        VARVE_TRY(include_file(scenario, at, name, merged, error));
    }
    return merge_top_level(scenario->memory, merged, document) ? varve_value_status(merged, error)
                                                               : no_memory(error);
}

varve_status scenario_merge_includes(varve_scenario *scenario, varve_error *error) {
    if (varve_value_find(scenario->document, "include") == NULL) {
        return VARVE_OK;
    }
    size_t earlier = scenario->includes.count;
    varve_value *merged = varve_value_create(NULL);
    varve_value_set_file(scenario->document, scenario->path);
    varve_status status = merged ? merge_file(scenario, &(reading){.file = {scenario->path, ""}},
                                              scenario->document, merged, error)
                                 : no_memory(error);
    if (status == VARVE_OK) {
        varve_value_set_file(merged, scenario->path);
        varve_set_copy(scenario->document, "", merged);
        status = scenario_place_assets(scenario, &(varve_options){0}, error);
    } else {
        scenario->includes.count = earlier;
    }
    varve_value_destroy(merged);
    return text_blame_file(error, status, scenario->path);
}

const char *varve_scenario_included(const varve_scenario *scenario, size_t index) {
    return index < scenario->includes.count ? scenario->includes.items[index].path : NULL;
}
