/* Blood's life: set-up, the step, its state and its invariants. */
#include "blood/blood.h"

#define EARTH_GRAVITY 9.81

/* At stickiness 1 both exceed gravity, so that a drop stays on any wall or ceiling. */
static void set_forces(blood_frame *frame, varve_vec3 gravity, double stickiness) {
    frame->gravity = (varve_vec2){gravity.x, gravity.y};
    double weight = varve_max(sqrt(blood_dot(frame->gravity, frame->gravity)), EARTH_GRAVITY);
    frame->adhesion = 1.5 * weight * stickiness;
    /* The last term lets a drop rest on a floor that is level but for rounding. */
    frame->hold = 1.25 * weight * stickiness * stickiness * stickiness + 1e-9;
}

varve_status blood_create(varve_context *context, const void *params, void **state) {
    const blood_params *given = params;
    blood_state *blood = varve_alloc(context->memory, 1, sizeof(blood_state));
    if (!blood) {
        return VARVE_NO_MEMORY;
    }
    *state = blood;
    blood->context = context;
    blood->params = given;
    set_forces(&blood->frame, context->gravity, given->stickiness);

    blood->cells.size = given->cell_size;
    blood->cells.per_metre = 1 / given->cell_size;
    blood->cells.keep = varve_exp(varve_log(0.5) * context->dt / given->spill_half_life);
    VARVE_TRY(blood_cells_create(&blood->cells, context->memory, (size_t)given->max_cells));
    VARVE_TRY(varve_reserve_events(context, BLOOD_SPLAT, (size_t)given->max_cells));
    VARVE_TRY(blood_pool_create(&blood->pool, context->memory, (size_t)given->capacity,
                                given->hits_movers));
    VARVE_TRY(blood_move_create(blood));

    for (size_t i = 0; i < given->emitters.count; i++) {
        VARVE_TRY(blood_add_emitter(blood, &given->emitters.items[i]));
    }
    blood->surfaces.drawing = varve_alloc(context->memory, 1, sizeof(blood_drawing));
    if (!blood->surfaces.drawing) {
        return VARVE_NO_MEMORY;
    }
    blood->surfaces.stale = true;
    for (size_t i = 0; i < given->surfaces.count; i++) {
        blood_box changed;
        VARVE_TRY(blood_surfaces_add(&blood->surfaces, context, &given->surfaces.items[i],
                                     given->plane_z, &changed));
    }
    return blood_surfaces_refresh(&blood->surfaces, context);
}

void blood_destroy(void *state) {
    blood_state *blood = state;
    blood_cells_destroy(&blood->cells);
}

static void measure(blood_state *blood) {
    blood_pool *pool = &blood->pool;
    blood_box bounds = pool->alive > 0 ? blood_no_box() : (blood_box){{0, 0}, {0, 0}};
    size_t resting = 0;
    for (size_t i = 0; i < blood_block_count(pool); i++) {
        if (pool->blocks[i].stale) {
            blood_measure_block(pool, i, blood_kernel_for(blood->context->kernel));
        }
        bounds = blood_box_union(bounds, pool->blocks[i].bounds);
        resting += pool->blocks[i].resting;
    }
    /* Kernels may pick either of the two zeros; adding 0 makes them one. */
    const double values[] = {
        [BLOOD_ALIVE] = (double)pool->alive,     [BLOOD_DROPPED] = (double)pool->dropped,
        [BLOOD_EMITTED] = (double)pool->emitted, [BLOOD_EXPIRED] = (double)pool->expired,
        [BLOOD_RESTING_COUNT] = (double)resting, [BLOOD_CELLS] = (double)blood->cells.known.count,
        [BLOOD_MIN_X] = bounds.low.x + 0.0,      [BLOOD_MAX_X] = bounds.high.x + 0.0,
        [BLOOD_MIN_Y] = bounds.low.y + 0.0,      [BLOOD_MAX_Y] = bounds.high.y + 0.0,
    };
    for (size_t metric = 0; metric < VARVE_COUNT(values); metric++) {
        varve_set_metric(blood->context, 0, metric, values[metric]);
    }
}

/* Leaves nothing behind that a snapshot would have to hold. */
static void end_frame(blood_state *blood) {
    blood->bursts = 0;
    blood->frame.change_count = 0;
    measure(blood);
}

varve_status blood_start(void *state) {
    blood_state *blood = state;
    VARVE_TRY(blood_surfaces_refresh(&blood->surfaces, blood->context));
    VARVE_TRY(blood_pack_emitters(blood));
    end_frame(blood);
    return VARVE_OK;
}

static void begin_frame(blood_state *blood) {
    varve_context *context = blood->context;
    uint64_t frame = (uint64_t)context->frame;
    blood->frame.pushes = varve_mix(varve_stream(context, 0, "push"), frame);
    blood->frame.stirs = varve_mix(varve_stream(context, 0, "stir"), frame);
    blood->frame.turn = (uint32_t)(context->frame % blood->params->stride);
    blood_note_world_changes(blood);
}

static void expire(blood_state *blood) {
    varve_context *context = blood->context;
    int64_t frames = (int64_t)varve_max(rint(blood->params->lifetime * context->tick_rate), 1);
    size_t before = blood->pool.alive;
    blood_pool_expire(&blood->pool, context->frame - frames);
    if (blood->pool.alive != before) {
        blood->pool.stamp = context->stamp;
    }
}

varve_status blood_step(void *state) {
    blood_state *blood = state;
    varve_context *context = blood->context;
    VARVE_TRY(blood_surfaces_refresh(&blood->surfaces, context));
    begin_frame(blood);
    if (blood->params->hits_movers) {
        varve_timer_start(context, BLOOD_TIME_WORLD);
        varve_status carried = blood_carry(blood);
        varve_timer_stop(context, BLOOD_TIME_WORLD);
        VARVE_TRY(carried);
    }

    varve_timer_start(context, BLOOD_TIME_EMIT);
    expire(blood);
    varve_status emitted = blood_run_emitters(blood);
    varve_timer_stop(context, BLOOD_TIME_EMIT);
    VARVE_TRY(emitted);

    /* Every drop sees the same counts, so the order of the drops cannot matter. */
    if (context->kernel == VARVE_KERNEL_REFERENCE) {
        blood_move_reference(blood);
    } else {
        blood_move(blood);
    }

    varve_timer_start(context, BLOOD_TIME_SPILL);
    blood_cells_settle(&blood->cells, context, blood->params->plane_z);
    varve_timer_stop(context, BLOOD_TIME_SPILL);
    end_frame(blood);
    return VARVE_OK;
}

static void visit_surfaces(blood_state *blood, varve_visitor *visitor) {
    if (varve_visiting(visitor) == VARVE_LOADING) {
        blood->surfaces.stale = true;
    } else {
        blood_surfaces_pack(&blood->surfaces);
    }
    varve_visit_records(visitor, "surfaces", &blood_surface_table, &blood->surfaces.list);
}

void blood_visit(void *state, varve_visitor *visitor) {
    blood_state *blood = state;
    enum { POOL, CELLS, SURFACES };
    bool loading = varve_visiting(visitor) == VARVE_LOADING;
    if (varve_visit_begin(visitor, POOL)) {
        blood_pool_visit(&blood->pool, visitor);
        blood->pool_loaded |= loading;
        varve_visit_end(visitor, POOL);
    }
    if (varve_visit_begin(visitor, CELLS)) {
        blood_cells_visit(&blood->cells, visitor);
        blood->cells_loaded |= loading;
        varve_visit_end(visitor, CELLS);
    }
    varve_visit_records(visitor, "emitters", &blood_emitter_table, &blood->emitters);
    varve_visit_list(visitor, "flows", VARVE_U64, sizeof(blood_flow) / sizeof(uint64_t),
                     &blood->flows);
    varve_visit_values(visitor, "unnamed_emitters", VARVE_U64, &blood->unnamed_emitters, 1);
    if (blood->params->hits_movers) {
        varve_visit_list(visitor, "carriers", VARVE_U64, sizeof(blood_carrier) / sizeof(uint64_t),
                         &blood->carriers.list);
    }
    if (varve_visiting(visitor) != VARVE_HASHING) {
        if (varve_visit_begin(visitor, SURFACES)) {
            visit_surfaces(blood, visitor);
            varve_visit_end(visitor, SURFACES);
        }
        return;
    }
    /* The surfaces' points are hashed as an array. The quads follow from the positions and these.
     */
    double quads[] = {blood->params->particle_size, blood->params->plane_z};
    varve_visit_values(visitor, "quads", VARVE_F64, quads, VARVE_COUNT(quads));
    varve_visit_hash(visitor, "surfaces", blood_surfaces_draw(&blood->surfaces)->hash);
}

/* Flows are saved as words, so the core cannot judge their numbers. */
static bool flows_are_possible(const blood_state *blood) {
    for (size_t i = 0; i < blood->flows.count; i++) {
        const blood_flow *flow = &blood->flows.items[i];
        if (!(fabs(flow->owed) <= 2 * blood->context->tick_rate) ||
            !(fabs(flow->at.x) + fabs(flow->at.y) <= 100 * VARVE_WORLD_EXTENT)) {
            return false;
        }
    }
    return blood->flows.count == blood->emitters.count;
}

varve_status blood_restored(void *state) {
    blood_state *blood = state;
    if (!flows_are_possible(blood) || !blood_carriers_are_possible(&blood->carriers)) {
        return varve_fail(blood->context, VARVE_BROKEN,
                          "blood's emitters or carriers are impossible");
    }
    blood_tiles_forget_all(&blood->tiles);
    if (blood->pool_loaded) {
        blood_pool_forget_blocks(&blood->pool);
        blood->pool.stamp = blood->context->stamp;
    }
    if (blood->cells_loaded) {
        blood_cells_rebuild(&blood->cells);
        blood->cells.stamp = blood->context->stamp;
    }
    blood->pool_loaded = blood->cells_loaded = false;
    VARVE_TRY(blood_index_emitters(blood));
    VARVE_TRY(blood_carriers_index(&blood->carriers, blood->context->memory));
    VARVE_TRY(blood_start(blood));
    return blood_check(blood); /* what was loaded may be forged */
}

varve_status blood_rebuild(void *state) {
    blood_state *blood = state;
    blood->pool_loaded = blood->cells_loaded = blood->surfaces.stale = true;
    return blood_restored(blood);
}

static const char *fault_of_drop(const blood_state *blood, size_t i) {
    const blood_pool *pool = &blood->pool;
    const blood_block *block = &pool->blocks[i / BLOOD_BLOCK];
    if (!isfinite(pool->x[i] + pool->y[i] + pool->vx[i] + pool->vy[i])) {
        return "is not finite";
    }
    if ((pool->tags[i] & BLOOD_RESTING) && (pool->vx[i] != 0 || pool->vy[i] != 0)) {
        return "rests with a velocity";
    }
    if ((int32_t)(pool->tags[i] & BLOOD_TURN) >= blood->params->stride) {
        return "never has a turn to move";
    }
    double age = (double)blood->context->frame - pool->born[i];
    if (age < 0 || age > blood->params->lifetime * blood->context->tick_rate + 1) {
        return "is outside its lifetime";
    }
    if (!blood_box_holds(&block->bounds, (varve_vec2){pool->x[i], pool->y[i]})) {
        return "is outside the bounds of its block";
    }
    return NULL;
}

varve_status blood_check(const void *state) {
    const blood_state *blood = state;
    const blood_pool *pool = &blood->pool;
    if (pool->emitted != pool->alive + pool->expired + pool->dropped) {
        return varve_fail(blood->context, VARVE_BROKEN,
                          "the drops emitted are not those alive, expired and dropped");
    }
    for (size_t i = 0; i < pool->alive; i++) {
        const char *fault = fault_of_drop(blood, i);
        if (fault) {
            return varve_fail(blood->context, VARVE_BROKEN, "drop %zu %s", i, fault);
        }
    }
    const blood_cells *cells = &blood->cells;
    for (uint32_t cell = 0; cell < cells->known.count; cell++) {
        if (hash_map_find(&cells->known.index, cells->known.keys[cell]) != cell ||
            !(cells->crowds[cell].count >= 0)) {
            return varve_fail(blood->context, VARVE_BROKEN, "cell %u is lost or negative", cell);
        }
    }
    return VARVE_OK;
}
