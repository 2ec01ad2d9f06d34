/* Compares two runs' scenarios: whether they are of one family, and which keys differ. */
#include "report/runs.h"
#include "text/text.h"

#include <varve/scenario.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEYS = 100, LONGEST_VALUE = 300, PATH_SIZE = 512 };

/* ---- Families -------------------------------------------------------------------------------- */

void keys_gather_ids(varve_memory *memory, const varve_value *value, keys_ids *ids) {
    if (text_at(value, "id")[0] != '\0') {
        (void)VARVE_PUSH(memory, ids, text_at(value, "id"));
    }
    EACH_VALUE(child, value) {
        keys_gather_ids(memory, child, ids);
    }
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The Jaccard index of the entities' names: those that both have over those that either has. */
static double shared_entities(varve_memory *memory, const report_run *const runs[2]) {
    keys_ids ids[2] = {{0}, {0}};
    for (size_t side = 0; side < 2; side++) {
        const trace_summary *summary = runs[side]->summary;
        for (size_t i = 0; i < summary->subsystems.count; i++) {
            keys_gather_ids(
                memory, varve_value_find(runs[side]->scenario, summary->subsystems.items[i].name),
                &ids[side]);
        }
        if (ids[side].count > 1) {
            qsort(ids[side].items, ids[side].count, sizeof(const char *), compare_ids);
        }
    }
    size_t both = 0;
    for (size_t i = 0, j = 0; i < ids[0].count && j < ids[1].count;) {
        int order = strcmp(ids[0].items[i], ids[1].items[j]);
        both += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    size_t either = ids[0].count + ids[1].count - both;
    varve_list_free(&ids[0]);
    varve_list_free(&ids[1]);
    return either > 0 ? (double)both / (double)either : 1;
}

bool keys_related(varve_memory *memory, const report_run *a, const report_run *b) {
    const trace_summary *one = a->summary, *other = b->summary;
    bool same_subsystems = one->subsystems.count == other->subsystems.count;
    for (size_t i = 0; same_subsystems && i < one->subsystems.count; i++) {
        same_subsystems =
            strcmp(one->subsystems.items[i].name, other->subsystems.items[i].name) == 0;
    }
    double shared = shared_entities(memory, (const report_run *[]){a, b});
    return strcmp(one->name, other->name) == 0 ? shared > 0 : same_subsystems && shared > 0.5;
}

/* ---- Differences ----------------------------------------------------------------------------- */

typedef struct comparison {
    FILE *html;
    varve_memory *memory;
    size_t count;
    bool lone; /* it is listing the keys that only one side has */
    char path[PATH_SIZE];
} comparison;

static void write_row(comparison *keys, const char *key, const char *const texts[2]) {
    if (keys->count == 0) {
        fputs("<table class=\"cards keys\"><thead><tr><th>Key that differs<th>A<th>B<tbody>\n",
              keys->html);
    }
    if (keys->count++ >= MOST_KEYS) {
        return;
    }
    page_write(keys->html, "<tr><td class=\"wide\"><code>$</code>", key);
    for (size_t side = 0; side < 2; side++) {
        char cut[LONGEST_VALUE];
        int length = snprintf(cut, sizeof cut, "%s", texts[side] ? texts[side] : "not given");
        page_write(keys->html, "<td data-label=\"$\">$$", side ? "B" : "A", cut,
                   length >= LONGEST_VALUE ? "..." : "");
    }
    fputc('\n', keys->html);
}

static void compare_whole(comparison *keys, const varve_value *a, const varve_value *b) {
    if ((a == NULL || b == NULL) != keys->lone) {
        return;
    }
    char *texts[2] = {a ? varve_json_text(keys->memory, a, false) : NULL,
                      b ? varve_json_text(keys->memory, b, false) : NULL};
    if (texts[0] == NULL || texts[1] == NULL || strcmp(texts[0], texts[1]) != 0) {
        write_row(keys, keys->path, (const char *[]){texts[0], texts[1]});
    }
    varve_free(texts[0]);
    varve_free(texts[1]);
}

/* What tells a child from its siblings: its key or, in a list of entities, its id. */
static const char *name_of(const varve_value *parent, const varve_value *child) {
    if (varve_value_kind(parent) == VARVE_OBJECT) {
        return varve_value_key(child);
    }
    return varve_value_find(child, "do") || varve_value_find(child, "event") ? ""
                                                                             : text_at(child, "id");
}

/* `hint` is the child in the same place, which is usually the one. */
static const varve_value *find_twin(const varve_value *parent, const char *name,
                                    const varve_value *hint) {
    if (hint != NULL && strcmp(name_of(parent, hint), name) == 0) {
        return hint;
    }
    EACH_VALUE(child, name[0] != '\0' ? parent : NULL) {
        if (strcmp(name_of(parent, child), name) == 0) {
            return child;
        }
    }
    return NULL;
}

static void compare(comparison *keys, const varve_value *a, const varve_value *b) {
    varve_kind kind = varve_value_kind(a);
    bool nested = kind == VARVE_OBJECT || (kind == VARVE_SEQUENCE &&
                                           varve_value_kind(varve_value_first(a)) == VARVE_OBJECT);
    if (a == NULL || b == NULL || kind != varve_value_kind(b) || !nested) {
        compare_whole(keys, a, b);
        return;
    }
    size_t length = strlen(keys->path);
    for (int second = 0; second < 2; second++) {
        const varve_value *own = second ? b : a, *other = second ? a : b;
        const varve_value *hint = varve_value_first(other);
        size_t index = 0;
        EACH_VALUE(child, own) {
            const char *name = name_of(own, child);
            const varve_value *twin = find_twin(other, name, hint);
            if (name[0] == '\0') {
                snprintf(keys->path + length, PATH_SIZE - length, "[%zu]", index);
            } else {
                snprintf(keys->path + length, PATH_SIZE - length,
                         kind == VARVE_SEQUENCE ? "[%s]"
                         : length               ? ".%s"
                                                : "%s",
                         name);
            }
            if (!second || twin == NULL) {
                compare(keys, second ? NULL : child, second ? child : twin);
            }
            hint = twin ? varve_value_next(twin) : name[0] ? hint : varve_value_next(hint);
            index++;
        }
    }
    keys->path[length] = '\0';
}

static varve_status compare_asset(const runs_part *part, comparison *keys, const size_t index[2],
                                  varve_error *error) {
    char texts[2][64];
    for (size_t side = 0; side < 2; side++) {
        void *bytes = NULL;
        size_t size = 0;
        VARVE_TRY(trace_reader_asset(part->runs[side]->trace, index[side], keys->memory, &bytes,
                                     &size, error));
        snprintf(texts[side], sizeof texts[side], "%zu bytes, hash %016" PRIx64, size,
                 varve_hash(bytes, size, 0));
        varve_free(bytes);
    }
    if (strcmp(texts[0], texts[1]) != 0) {
        write_row(keys, part->runs[0]->summary->assets.items[index[0]],
                  (const char *[]){texts[0], texts[1]});
    }
    return VARVE_OK;
}

varve_status keys_write_differences(const runs_part *part, varve_error *error) {
    comparison keys = {.html = part->pack->html, .memory = part->job->memory};
    const trace_summary *a = part->runs[0]->summary, *b = part->runs[1]->summary;
    compare(&keys, part->runs[0]->scenario, part->runs[1]->scenario);
    for (size_t i = 0; i < a->assets.count; i++) {
        for (size_t j = 0; j < b->assets.count; j++) {
            if (strcmp(a->assets.items[i], b->assets.items[j]) == 0) {
                VARVE_TRY(compare_asset(part, &keys, (const size_t[]){i, j}, error));
            }
        }
    }
    /* These come last: a later release gives every entity defaults for its new keys. */
    keys.lone = true;
    compare(&keys, part->runs[0]->scenario, part->runs[1]->scenario);
    page_write(keys.html,
               keys.count == 0          ? "<p>Their scenarios and files are the same.</p>\n"
               : keys.count > MOST_KEYS ? "</table>\n<p>~ more keys differ.</p>\n"
                                        : "</table>\n",
               (double)keys.count - MOST_KEYS);
    return VARVE_OK;
}
