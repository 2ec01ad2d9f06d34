/* Narrows a difference between two worlds' hashes down to names and values. */
#include "check/contrast.h"

#include "check/cells.h"
#include "check/fields.h"
#include "no_memory.h"
#include "text/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TERMS_SHOWN = 6 };

typedef struct term {
    const char *name;
    uint64_t hash; /* negated for the standard's, so that equal terms cancel */
} term;

typedef struct ledger {
    varve_memory *memory;
    const varve_world *world;
    bool negate;
    VARVE_LIST(term) terms;
} ledger;

static void enter_term(void *user, size_t subsystem, const char *sort, const char *owner,
                       const char *name, uint64_t hash) {
    ledger *book = user;
    char text[512];
    owner = owner[0] ? owner : varve_world_subsystem(book->world, subsystem)->name;
    snprintf(text, sizeof text, "%s %s.%s", sort, owner, name);
    term entry = {varve_alloc_text(book->memory, text), book->negate ? 0 - hash : hash};
    if (entry.name) {
        (void)VARVE_PUSH(book->memory, &book->terms, entry);
    }
}

/* Backwards, which puts state, the likeliest cause, first. */
static int by_name(const void *a, const void *b) {
    return strcmp(((const term *)b)->name, ((const term *)a)->name);
}

static varve_status contrast_terms(varve_memory *memory, varve_world *standard, varve_world *world,
                                   finding *found, varve_error *error) {
    ledger book = {.memory = memory, .world = world};
    VARVE_TRY(varve_world_hash_terms(world, enter_term, &book, error));
    book.negate = true;
    VARVE_TRY(varve_world_hash_terms(standard, enter_term, &book, error));
    term *terms = book.terms.items;
    if (terms) {
        qsort(terms, book.terms.count, sizeof *terms, by_name);
    }
    size_t differing = 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < book.terms.count; i++) {
        sum += terms[i].hash;
        if (i + 1 < book.terms.count && strcmp(terms[i].name, terms[i + 1].name) == 0) {
            continue;
        }
        if (sum != 0 && ++differing <= MOST_TERMS_SHOWN) {
            finding_append(found, "%s%s", differing == 1 ? "\nin the hash: " : ", ", terms[i].name);
        }
        sum = 0;
    }
    if (differing > MOST_TERMS_SHOWN) {
        finding_append(found, " and %zu more", differing - MOST_TERMS_SHOWN);
    }
    return VARVE_OK;
}

static void contrast_values(const varve_world *standard, const varve_world *world,
                            varve_catalogue catalogue, size_t most, finding *found) {
    for (size_t i = 0; most > 0 && i < varve_world_count(standard, catalogue); i++) {
        double is = varve_world_value(world, catalogue, i);
        double should = varve_world_value(standard, catalogue, i);
        char texts[2][TEXT_NUMBER_SIZE];
        if (is != should && !varve_world_quantity(standard, catalogue, i)->cache) {
            finding_append(found, "\n%s is %s, not %s", varve_world_name(standard, catalogue, i),
                           text_from_number(is, texts[0]), text_from_number(should, texts[1]));
            most--;
        }
    }
}

static varve_status contrast_fields(varve_memory *memory, varve_world *standard, varve_world *world,
                                    finding *found, varve_error *error) {
    trace_fields should = {0}, is = {0};
    VARVE_TRY(trace_fields_pack(memory, standard, false, &should, error));
    VARVE_TRY(trace_fields_pack(memory, world, false, &is, error));
    field_differences fields;
    fields_compare(&should, &is, &fields);
    if (fields.count > 0) {
        char name[FIELDS_NAME_SIZE];
        finding_append(found, "\n%s is %s, not %s", fields_name(&fields.first[0], name),
                       fields.first[0].texts[1], fields.first[0].texts[0]);
    }
    return VARVE_OK;
}

static varve_status contrast_all(varve_memory *memory, varve_world *standard, varve_world *world,
                                 finding *found, varve_error *error) {
    view_list should = {0}, is = {0};
    if (!cells_gather(memory, standard, &should) || !cells_gather(memory, world, &is)) {
        return VARVE_NO_MEMORY;
    }
    cell_difference cell;
    VARVE_TRY(cells_compare(&should, &is, false, &cell, error));
    if (cell.found) {
        char name[CELL_NAME_SIZE];
        finding_append(found, "\n%s is %s, not %s; %zu of %zu cells differ",
                       cells_name(&cell, name), cell.b.text, cell.a.text, cell.count, cell.total);
    } else {
        VARVE_TRY(contrast_fields(memory, standard, world, found, error));
    }
    contrast_values(standard, world, VARVE_ALL_METRICS, 1, found);
    return contrast_terms(memory, standard, world, found, error);
}

varve_status contrast_state(varve_world *standard, varve_world *world, finding *found,
                            varve_error *error) {
    varve_memory *memory = varve_memory_create(NULL);
    varve_status status = memory ? contrast_all(memory, standard, world, found, error) : VARVE_OK;
    if (!memory || varve_memory_failed(memory)) {
        status = no_memory(error);
    }
    varve_memory_destroy(memory);
    return status;
}

void contrast_counters(const varve_world *standard, const varve_world *world, finding *found) {
    contrast_values(standard, world, VARVE_ALL_COUNTERS, MOST_TERMS_SHOWN, found);
}
