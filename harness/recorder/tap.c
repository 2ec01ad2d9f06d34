/* Records the answers of a host's solids. */
#include "recorder/tap.h"

#include <string.h>

enum { BATCH = 256 };

static void write_record(tap *self, answer_kind kind, uint64_t query, const void *bytes,
                         size_t size) {
    fwrite(&(answer_head){query, self->frame, kind, size}, sizeof(answer_head), 1, self->file);
    fwrite(size ? bytes : "", 1, size, self->file);
}

/* A replay takes a query's latest answer, so one that is as before need not be written. */
static void write_answer(tap *self, answer_kind kind, uint64_t query, const void *bytes,
                         size_t size) {
    uint64_t answer = varve_hash(bytes, size, 0);
    size_t slot = query % TAP_CACHE_SLOTS;
    if (self->stepping &&
        (self->answers[slot].query != query || self->answers[slot].answer != answer)) {
        self->answers[slot].query = query;
        self->answers[slot].answer = answer;
        write_record(self, kind, query, bytes, size);
    }
}

/* The host's own hits are wanted, whatever nearer ones the world has found. */
static void cast(void *user, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    tap *self = user;
    for (size_t first = 0; first < count; first += BATCH) {
        varve_hit own[BATCH];
        size_t batch = count - first < BATCH ? count - first : BATCH;
        for (size_t i = 0; i < batch; i++) {
            own[i] = (varve_hit){.t = VARVE_MISS};
        }
        self->host.cast(self->host_self, mask, rays + first, own, batch);
        for (size_t i = 0; i < batch; i++) {
            if (self->stepping && own[i].t < VARVE_MISS) {
                uint64_t query = answer_query(ANSWER_HIT, mask, &rays[first + i], sizeof *rays);
                write_record(self, ANSWER_HIT, query, &own[i], sizeof own[i]);
            }
            hits[first + i] = own[i].t < hits[first + i].t ? own[i] : hits[first + i];
        }
    }
}

static uint32_t number_of(tap *self, const varve_part *part, uint32_t mask) {
    const varve_convex *shape = &part->shape;
    answer_part saved = {shape->centre, shape->half, shape->radius, shape->axes, part->id,
                         part->part,    shape->kind, part->buried,  mask};
    uint64_t hash = varve_hash(&saved, sizeof saved, self->changes) | 1;
    size_t slot = (hash >> 1) % TAP_CACHE_SLOTS;
    if (self->parts[slot].hash != hash) {
        self->parts[slot].hash = hash;
        self->parts[slot].number = self->part_count++;
        write_record(self, ANSWER_PART, 0, &saved, sizeof saved);
    }
    return self->parts[slot].number;
}

typedef struct gathering {
    tap *self;
    uint32_t mask;
    varve_part_sink *sink;
    void *user;
    bool going;
    VARVE_LIST(uint32_t) numbers;
} gathering;

/* Takes every part, even once the world has had enough: another query may want them all. */
static bool pass_on(void *user, const varve_part *part) {
    gathering *query = user;
    uint32_t number = number_of(query->self, part, query->mask);
    query->going = query->going && query->sink(query->user, part);
    return VARVE_PUSH(query->self->memory, &query->numbers, number);
}

static bool gather(void *user, uint32_t mask, varve_bounds box, varve_part_sink *sink,
                   void *sink_user) {
    tap *self = user;
    if (!self->stepping) {
        return self->host.gather(self->host_self, mask, box, sink, sink_user);
    }
    gathering query = {self, mask, sink, sink_user, .going = true};
    self->host.gather(self->host_self, mask, box, pass_on, &query);
    write_answer(self, ANSWER_GATHER, answer_query(ANSWER_GATHER, mask, &box, sizeof box),
                 query.numbers.items, query.numbers.count * sizeof(uint32_t));
    varve_list_free(&query.numbers);
    return query.going;
}

static bool may_touch(void *user, uint32_t mask, varve_bounds box) {
    tap *self = user;
    double answer = self->host.near(self->host_self, mask, box);
    write_answer(self, ANSWER_NEAR, answer_query(ANSWER_NEAR, mask, &box, sizeof box), &answer,
                 sizeof answer);
    return answer != 0;
}

static double ground(void *user, double x, double z) {
    tap *self = user;
    const double at[] = {x, z}, height = self->host.ground(self->host_self, x, z);
    write_answer(self, ANSWER_GROUND, answer_query(ANSWER_GROUND, 0, at, sizeof at), &height,
                 sizeof height);
    return height;
}

void tap_open(tap *self, varve_memory *memory, const varve_solids *host, void *host_self,
              FILE *file) {
    size_t size = host->size && host->size < sizeof *host ? host->size : sizeof *host;
    memcpy(&self->host, host, size);
    self->host_self = host_self;
    self->memory = memory;
    self->file = file;
    self->solids = (varve_solids){sizeof self->solids,
                                  self->host.mask,
                                  self->host.cast ? cast : NULL,
                                  self->host.gather ? gather : NULL,
                                  self->host.near ? may_touch : NULL,
                                  self->host.ground ? ground : NULL,
                                  .try_cast = NULL /* answers are recorded in order */};
    /* With nothing to gather, a host is taken to be near everything. */
    bool has_near = self->host.near || !self->host.gather;
    answers_header header = {.version = ANSWERS_VERSION,
                             .mask = (uint16_t)self->host.mask,
                             .callbacks = (uint16_t)((has_near ? ANSWERS_HAS_NEAR : 0) |
                                                     (self->host.ground ? ANSWERS_HAS_GROUND : 0))};
    memcpy(header.magic, ANSWERS_MAGIC, sizeof header.magic);
    fwrite(&header, sizeof header, 1, file);
}

void tap_change(tap *self, varve_change change) {
    self->changes++;
    write_record(self, ANSWER_CHANGE, 0, &(answer_change){change.box, change.mask, change.grew},
                 sizeof(answer_change));
}
