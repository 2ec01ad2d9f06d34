/* Sets a formation up, phase by phase, and keeps what is derived from its state. */
#include "rocks/rocks.h"

#include <stdio.h>

typedef struct round_of_tasks {
    varve_task *task;
    void *user;
    size_t first;
} round_of_tasks;

static void run_task(void *user, size_t index, uint32_t worker) {
    const round_of_tasks *round = user;
    round->task(round->user, round->first + index, worker);
}

bool rocks_parallel(rocks_quarry *quarry, const char *what, size_t count, varve_task *task,
                    void *user) {
    varve_context *context = quarry->context;
    char label[128];
    snprintf(label, sizeof label, "%.80s: %s", varve_name(context, quarry->formation->def->id),
             what);
    size_t length = count / 20 + 16 * (size_t)context->workers;
    for (round_of_tasks round = {task, user, 0}; round.first < count; round.first += length) {
        varve_progress(context, label, round.first, count);
        size_t left = count - round.first;
        varve_parallel(context, left < length ? left : length, run_task, &round);
    }
    varve_progress(context, label, count, count);
    return !varve_memory_failed(context->memory);
}

bool rocks_number_lumps(varve_memory *memory, rocks_lump_table *table) {
    table->first_vertex = varve_alloc(memory, table->count + 1, sizeof(uint32_t));
    table->first_triangle = varve_alloc(memory, table->count + 1, sizeof(uint32_t));
    ROCKS_NEED(table->first_vertex && table->first_triangle);
    for (size_t i = 0; i < table->count; i++) {
        const rocks_mesh *mesh = &table->lumps[i].mesh;
        table->first_vertex[i + 1] = table->first_vertex[i] + mesh->vertex_count;
        table->first_triangle[i + 1] = table->first_triangle[i] + mesh->triangle_count;
    }
    return true;
}

static bool create_cutters(rocks_quarry *q) {
    q->cutters = varve_alloc(q->scratch, q->context->workers, sizeof(rocks_cutter *));
    ROCKS_NEED(q->cutters);
    for (size_t i = 0; i < q->context->workers; i++) {
        q->cutters[i] = varve_alloc(q->scratch, 1, sizeof(rocks_cutter));
        ROCKS_NEED(q->cutters[i]);
        q->cutters[i]->memory = q->scratch;
    }
    return true;
}

static varve_status cut(rocks_quarry *q) {
    static const struct {
        size_t timer;
        varve_status (*run)(rocks_quarry *);
    } phases[] = {
        {ROCKS_TIME_MEND, rocks_shape_stone},   {ROCKS_TIME_SHARDS, rocks_cut_shards},
        {ROCKS_TIME_LINKS, rocks_link_shards},  {ROCKS_TIME_PIECES, rocks_cut_pieces},
        {ROCKS_TIME_SPAWNS, rocks_find_spawns}, {ROCKS_TIME_HULLS, rocks_fit_hulls},
    };
    if (!q->scratch || !create_cutters(q)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t phase = 0; phase < VARVE_COUNT(phases); phase++) {
        varve_timer_start(q->context, phases[phase].timer);
        varve_status status = phases[phase].run(q);
        varve_timer_stop(q->context, phases[phase].timer);
        VARVE_TRY(status);
    }
    const rocks_formation *f = q->formation;
    for (size_t i = 0; i < q->context->workers; i++) {
        varve_count(q->context, ROCKS_COUNT_PLANES, q->cutters[i]->around.planes);
    }
    varve_count(q->context, ROCKS_COUNT_TRIANGLES,
                (uint64_t)f->shards.first_triangle[f->shards.count] +
                    f->pieces.first_triangle[f->pieces.count]);
    return VARVE_OK;
}

static varve_status allocate_state(const rocks_state *rocks, rocks_formation *f) {
    varve_memory *memory = f->memory;
    size_t count = f->shards.count, loose = f->def->rubble ? count : 0;
    f->status = varve_alloc(memory, count, sizeof *f->status);
    f->damage = varve_alloc(memory, count, sizeof *f->damage);
    f->struck = varve_alloc(memory, count, sizeof *f->struck);
    f->group = varve_alloc(memory, count, sizeof *f->group);
    f->speed = varve_alloc(memory, count, sizeof *f->speed);
    f->drop = varve_alloc(memory, count, sizeof *f->drop);
    f->falling = varve_alloc(memory, count, sizeof *f->falling);
    f->first_shown = varve_alloc(memory, count + 1, sizeof *f->first_shown);
    size_t most_shown =
        (size_t)f->shards.first_triangle[count] + f->pieces.first_triangle[f->pieces.count];
    f->shown_stamps = varve_alloc(memory, rocks_shows_parts(f) ? 0 : most_shown / VARVE_BLOCK + 1,
                                  sizeof *f->shown_stamps);
    f->queue = varve_alloc(memory, count, sizeof *f->queue);
    f->reached = varve_alloc(memory, count, sizeof *f->reached);
    f->broken = varve_alloc(memory, f->links.count, sizeof *f->broken);
    f->shard_stamps = varve_alloc(memory, count, sizeof *f->shard_stamps);
    f->groups = varve_alloc(memory, loose, sizeof *f->groups);
    f->next_member = varve_alloc(memory, loose, sizeof *f->next_member);
    f->former = varve_alloc(memory, loose, sizeof *f->former);
    f->members = varve_alloc(memory, loose, sizeof *f->members);
    f->leaf_ranks = varve_alloc(memory, loose, sizeof *f->leaf_ranks);
    for (uint32_t i = 0; f->leaf_ranks && i < loose; i++) {
        f->leaf_ranks[f->tree.items.items[i]] = i;
    }
    for (size_t i = 0; f->shard_stamps && i < count; i++) {
        f->shard_stamps[i] = rocks->context->stamp;
    }
    f->anchors_unknown = f->def->anchor == ROCKS_CONTACT;
    f->cut_stamp = rocks->context->stamp;
    f->unsettled = f->stale = true;
    return varve_memory_failed(memory) ? VARVE_NO_MEMORY : VARVE_OK;
}

double rocks_ground_under(const rocks_state *rocks, const rocks_formation_def *def) {
    return def->on_ground ? varve_ground(rocks->context, def->position.x, def->position.z) : 0;
}

static varve_status set_up(rocks_state *rocks, rocks_formation *f) {
    if (f->declared == ROCKS_NONE) {
        rocks_formation_def *copy = varve_alloc(f->memory, 1, sizeof *copy);
        VARVE_TRY(copy ? varve_record_copy(f->memory, &rocks_formation_table, copy, f->def)
                       : VARVE_NO_MEMORY);
        f->def = copy;
    }
    if ((f->def->rubble || f->def->debris > 0) && !varve_bodies_available(rocks->context)) {
        return varve_refuse(rocks->context,
                            f->def->rubble ? (const void *)&f->def->rubble : &f->def->debris,
                            "%s needs rigid bodies; add \"solver\": \"rigid\" to physics",
                            f->def->rubble ? "rubble" : "debris");
    }
    rocks_quarry quarry = {rocks->context, rocks->params, f,
                           .scratch = varve_memory_child(f->memory)};
    varve_status status = cut(&quarry);
    varve_memory_destroy(quarry.scratch);
    return status == VARVE_OK ? allocate_state(rocks, f) : status;
}

varve_status rocks_formation_create(rocks_state *rocks, const rocks_formation_def *def,
                                    uint32_t declared, double ground, rocks_formation **made) {
    varve_memory *memory = varve_memory_child(rocks->context->memory);
    *made = memory ? varve_alloc(memory, 1, sizeof **made) : NULL;
    if (*made == NULL) {
        return VARVE_NO_MEMORY;
    }
    **made = (rocks_formation){memory, def, declared, .ground = ground};
    varve_status status = set_up(rocks, *made);
    if (status != VARVE_OK) {
        varve_memory_destroy(memory);
        *made = NULL;
    }
    return status;
}

void rocks_formation_destroy(rocks_state *rocks, rocks_formation *f) {
    if (f) {
        (void)rocks_hold_hulls(rocks, f, false); /* the pool remembers a lack of memory */
        varve_list_free(&f->debris);
        varve_memory_destroy(f->memory);
    }
}

static uint32_t triangles_shown(const rocks_formation *f, size_t shard) {
    const uint32_t *first = f->pieces.first_triangle;
    if (f->status[shard] == ROCKS_GONE) {
        return 0;
    }
    return rocks_shows_cracks(f, shard)
               ? first[f->info[shard + 1].first_piece] - first[f->info[shard].first_piece]
               : f->shards.lumps[shard].mesh.triangle_count;
}

static void stamp_rows(rocks_formation *f, size_t first, size_t end, uint64_t now) {
    if (rocks_shows_parts(f)) {
        return; /* it has no single `mesh` */
    }
    for (size_t block = first / VARVE_BLOCK; block < (end + VARVE_BLOCK - 1) / VARVE_BLOCK;
         block++) {
        f->shown_stamps[block] = now;
    }
}

/* Numbers the rows of `mesh`, and stamps those that have changed. That is all of them if a shard's
 * count has, since a host must then make its copy anew. It reads only the shards with a newer
 * stamp, so whatever changes a status or a damage must set that. */
static void refresh_rows(rocks_formation *f, uint64_t now) {
    bool moved = false;
    uint64_t since = f->stamp < now ? f->stamp + 1 : now;
    uint32_t first = 0, old_first = 0, *ends = f->first_shown + 1;
    for (size_t i = 0; i < f->shards.count; i++) {
        uint32_t count = ends[i] - old_first;
        if (f->shard_stamps[i] >= since) {
            moved |= triangles_shown(f, i) != count;
            count = triangles_shown(f, i);
            stamp_rows(f, first, first + count, now);
        }
        old_first = ends[i];
        ends[i] = first += count;
    }
    if (moved) {
        stamp_rows(f, 0, first, now);
    }
}

/* The links between standing shards, and the most stress in one. */
static size_t count_intact_links(const rocks_formation *f, double *stress) {
    size_t count = 0;
    for (size_t i = 0; i < f->links.count; i++) {
        count += rocks_is_intact(f, i);
    }
    for (size_t i = 0; f->stress.of_link && i < f->links.count; i++) {
        *stress = rocks_is_intact(f, i) ? varve_max(*stress, f->stress.of_link[i]) : *stress;
    }
    return count;
}

void rocks_formation_refresh(const rocks_state *rocks, rocks_formation *f) {
    if (!f->stale) {
        return;
    }
    struct {
        size_t shards, pieces, links, spawns;
        double volume;
    } standing = {0};
    double loose_volume = 0, gone_volume = 0, stress = 0;
    refresh_rows(f, rocks->context->stamp);
    f->loose_count = f->falling_count = f->struck_hash = 0;
    for (uint32_t i = 0; i < f->shards.count; i++) {
        const rocks_shard *info = &f->info[i];
        if (f->damage[i] > 0) {
            f->struck_hash += varve_hash(&f->struck[i], sizeof *f->struck, i);
        }
        if (f->status[i] == ROCKS_FALLING) {
            f->falling[f->falling_count++] = (sort_item){f->group[i], i};
        } else if (f->status[i] == ROCKS_STANDING) {
            standing.shards++;
            standing.volume += f->shards.lumps[i].volume;
            standing.pieces += info[1].first_piece - info->first_piece;
            standing.spawns += info[1].first_spawn - info->first_spawn;
        } else if (f->status[i] == ROCKS_LOOSE) {
            f->loose_count++;
            loose_volume += f->shards.lumps[i].volume;
        } else if (f->def->rubble) {
            gone_volume += f->shards.lumps[i].volume;
        }
    }
    standing.links = count_intact_links(f, &stress);
    sort_items(f->falling, f->falling_count);
    f->stale = false;
    f->stamp = f->moved_stamp = rocks->context->stamp;

    const double metrics[] = {
        [ROCKS_SHARDS] = (double)standing.shards,
        [ROCKS_VOLUME] = standing.volume,
        [ROCKS_PIECES] = (double)standing.pieces,
        [ROCKS_LINKS] = (double)standing.links,
        [ROCKS_SPAWN_POINTS] = (double)standing.spawns,
        [ROCKS_FALLING_NOW] = (double)f->falling_count,
        [ROCKS_LOOSE_NOW] = (double)f->loose_count,
        [ROCKS_LOOSE_VOLUME] = loose_volume,
        [ROCKS_GONE_VOLUME] = gone_volume,
        [ROCKS_DEBRIS_NOW] = (double)f->debris.count,
        [ROCKS_STRESS] = stress,
    };
    for (size_t i = 0; i < VARVE_COUNT(metrics); i++) {
        if (i != ROCKS_RESOURCES) {
            varve_set_metric(rocks->context, f->def->id, i, metrics[i]);
        }
    }
}
