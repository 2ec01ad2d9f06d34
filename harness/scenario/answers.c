/* Answers queries from a recording. A query that play never made, as when a script has been shrunk,
 * gets the parts that play found there; an unknown ray misses. */
#include "scenario/answers.h"

#include <stdlib.h>
#include <string.h>

#include "no_memory.h"

typedef struct answer {
    answer_head head;
    const uint8_t *bytes;
} answer;

typedef struct known_part {
    varve_part part;
    varve_bounds box;
    uint32_t mask;
    int32_t frame;
} known_part;

typedef struct known_change {
    varve_change change;
    int32_t frame;
} known_change;

struct answers {
    varve_solids solids;
    VARVE_LIST(answer) by_query; /* and then by frame */
    VARVE_LIST(known_part) parts;
    VARVE_LIST(known_change) changes; /* by frame */
    const varve_context *context;
    bool stepping;
};

/* ---- Answering ------------------------------------------------------------------------------- */

/* The query's latest answer up to this frame, or NULL. */
static const answer *find(const answers *self, uint64_t query) {
    size_t low = 0, high = self->by_query.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const answer_head *head = &self->by_query.items[middle].head;
        if (head->query < query || (head->query == query && head->frame <= self->context->frame)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && self->by_query.items[low - 1].head.query == query ? &self->by_query.items[low - 1]
                                                                    : NULL;
}

static void cast(void *user, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    const answers *self = user;
    for (size_t i = 0; i < count; i++) {
        const answer *found = find(self, answer_query(ANSWER_HIT, mask, &rays[i], sizeof rays[i]));
        /* A rebuild, which is no step, may ask again what an earlier frame did. */
        if (found && found->head.kind == ANSWER_HIT &&
            (found->head.frame == self->context->frame || !self->stepping)) {
            varve_hit hit;
            memcpy(&hit, found->bytes, sizeof hit);
            hits[i] = hit.t < hits[i].t ? hit : hits[i];
        }
    }
}

/* Whether the solids there changed between when a part was found and now, either way round. */
static bool is_outdated(const answers *self, const known_part *known) {
    for (size_t i = 0; i < self->changes.count; i++) {
        const known_change *change = &self->changes.items[i];
        if ((change->frame <= known->frame) != (change->frame <= self->context->frame) &&
            varve_bounds_touch(change->change.box, known->box)) {
            return true;
        }
    }
    return false;
}

static bool is_same_part(const known_part *a, const known_part *b) {
    return a->part.id == b->part.id && a->part.part == b->part.part &&
           varve_length(varve_sub(a->box.low, b->box.low)) == 0 &&
           varve_length(varve_sub(a->box.high, b->box.high)) == 0;
}

/* A recording holds a part again after each change, so repeats are passed over. */
static bool gather_known(const answers *self, uint32_t mask, varve_bounds box,
                         varve_part_sink *sink, void *user) {
    const known_part *given[256];
    size_t count = 0;
    for (size_t i = 0; i < self->parts.count; i++) {
        const known_part *known = &self->parts.items[i];
        bool wanted = known->mask == mask && varve_bounds_touch(known->box, box);
        for (size_t j = 0; wanted && j < count && j < VARVE_COUNT(given); j++) {
            wanted = !is_same_part(given[j], known);
        }
        if (wanted && !is_outdated(self, known)) {
            given[count++ % VARVE_COUNT(given)] = known;
            if (!sink(user, &known->part)) {
                return false;
            }
        }
    }
    return true;
}

static bool gather(void *user, uint32_t mask, varve_bounds box, varve_part_sink *sink,
                   void *sink_user) {
    const answers *self = user;
    const answer *found = find(self, answer_query(ANSWER_GATHER, mask, &box, sizeof box));
    if (found == NULL || found->head.kind != ANSWER_GATHER) {
        return gather_known(self, mask, box, sink, sink_user);
    }
    bool going = true;
    for (size_t i = 0; going && i < found->head.size; i += sizeof(uint32_t)) {
        uint32_t number;
        memcpy(&number, found->bytes + i, sizeof number);
        going = sink(sink_user, &self->parts.items[number].part);
    }
    return going;
}

static double number_for(const answers *self, answer_kind kind, uint64_t query, double otherwise) {
    const answer *found = find(self, query);
    if (found && found->head.kind == kind) {
        memcpy(&otherwise, found->bytes, sizeof otherwise);
    }
    return otherwise;
}

static bool may_touch(void *user, uint32_t mask, varve_bounds box) {
    return number_for(user, ANSWER_NEAR, answer_query(ANSWER_NEAR, mask, &box, sizeof box), 1) != 0;
}

static double ground(void *user, double x, double z) {
    const double at[] = {x, z};
    return number_for(user, ANSWER_GROUND, answer_query(ANSWER_GROUND, 0, at, sizeof at), 0);
}

const varve_solids *answers_solids(const answers *recorded) {
    return &recorded->solids;
}

varve_status answers_begin_frame(answers *recorded, varve_world *world, int32_t frame,
                                 varve_error *error) {
    recorded->context = varve_world_context(world);
    recorded->stepping = true;
    size_t low = 0, high = recorded->changes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (recorded->changes.items[middle].frame < frame) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < recorded->changes.count && recorded->changes.items[low].frame == frame; low++) {
        VARVE_TRY(varve_world_changed(world, recorded->changes.items[low].change, error));
    }
    return VARVE_OK;
}

void answers_end_frame(answers *recorded) {
    recorded->stepping = false;
}

/* ---- Reading --------------------------------------------------------------------------------- */

static bool starts_with_numbers(const uint8_t *bytes, size_t count, double largest) {
    bool sound = true;
    for (size_t i = 0; i < count; i++) {
        sound =
            sound && fabs(varve_element_value(VARVE_F64, bytes + i * sizeof(double))) <= largest;
    }
    return sound;
}

static bool is_sound(const answers *self, const answer *record) {
    uint64_t size = record->head.size;
    switch (record->head.kind) {
    case ANSWER_HIT:
        return size == sizeof(varve_hit) && starts_with_numbers(record->bytes, 4, VARVE_MISS);
    case ANSWER_NEAR:
    case ANSWER_GROUND:
        return size == sizeof(double) && starts_with_numbers(record->bytes, 1, 1e30);
    case ANSWER_PART:
        return size == sizeof(answer_part) && starts_with_numbers(record->bytes, 16, 1e30);
    case ANSWER_CHANGE:
        return size == sizeof(answer_change) && starts_with_numbers(record->bytes, 6, INFINITY);
    default:
        break;
    }
    bool sound = record->head.kind == ANSWER_GATHER && size % sizeof(uint32_t) == 0;
    for (size_t i = 0; sound && i < size; i += sizeof(uint32_t)) {
        sound = varve_element_value(VARVE_U32, record->bytes + i) < (double)self->parts.count;
    }
    return sound;
}

static bool keep(varve_memory *memory, answers *self, const answer *record) {
    if (record->head.kind == ANSWER_PART) {
        answer_part saved;
        memcpy(&saved, record->bytes, sizeof saved);
        varve_part part = {{saved.kind, saved.centre, saved.half, saved.radius, {saved.axes}},
                           saved.id,
                           saved.part,
                           saved.buried};
        known_part known = {part, varve_convex_bounds(&part.shape), (uint32_t)saved.mask,
                            record->head.frame};
        return VARVE_PUSH(memory, &self->parts, known);
    }
    if (record->head.kind == ANSWER_CHANGE) {
        answer_change saved;
        memcpy(&saved, record->bytes, sizeof saved);
        known_change known = {{saved.box, saved.mask, saved.grew != 0}, record->head.frame};
        return VARVE_PUSH(memory, &self->changes, known);
    }
    return VARVE_PUSH(memory, &self->by_query, *record);
}

/* The file is in the order of its frames. */
static int by_query_then_place(const void *left, const void *right) {
    const answer *a = left, *b = right;
    return a->head.query != b->head.query ? (a->head.query < b->head.query ? -1 : 1)
                                          : (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

varve_status answers_read(varve_memory *memory, const uint8_t *bytes, size_t size, answers **read,
                          varve_error *error) {
    answers_header header;
    if (size < sizeof header || memcmp(bytes, ANSWERS_MAGIC, sizeof header.magic) != 0) {
        return varve_error_set(error, VARVE_BAD_INPUT, "this is no recording of a host's solids");
    }
    memcpy(&header, bytes, sizeof header);
    if (header.version != ANSWERS_VERSION) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "it was written by a later version of Varve");
    }
    answers *self = *read = varve_alloc(memory, 1, sizeof *self);
    if (self == NULL) {
        return no_memory(error);
    }
    self->solids = (varve_solids){sizeof self->solids,
                                  header.mask,
                                  cast,
                                  gather,
                                  header.callbacks & ANSWERS_HAS_NEAR ? may_touch : NULL,
                                  header.callbacks & ANSWERS_HAS_GROUND ? ground : NULL,
                                  .try_cast = NULL};
    for (size_t at = sizeof header; size - at >= sizeof(answer_head);) {
        answer record = {.bytes = bytes + at + sizeof record.head};
        memcpy(&record.head, bytes + at, sizeof record.head);
        if (record.head.size > size - at - sizeof record.head) {
            break; /* a crash cut it short */
        }
        if (!is_sound(self, &record)) {
            return varve_error_set(error, VARVE_BAD_INPUT, "it is damaged, at byte %zu", at);
        }
        if (!keep(memory, self, &record)) {
            return no_memory(error);
        }
        at += sizeof record.head + (size_t)record.head.size;
    }
    if (self->by_query.count) {
        qsort(self->by_query.items, self->by_query.count, sizeof(answer), by_query_then_place);
    }
    return VARVE_OK;
}
