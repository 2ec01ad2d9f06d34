/* What hashes and snapshots hold of rocks. A snapshot has no geometry: a formation that the world
 * lacks is cut again from its keys. */
#include "rocks/rocks.h"

#include <string.h>

/* The first behaviour version that could add formations, and had rubble. */
enum { WITH_RUBBLE = 2 };

static void hash_formation(rocks_formation *f, varve_visitor *visitor) {
    if (f->declared == ROCKS_NONE) {
        varve_visit_record(visitor, "formation", &rocks_formation_table, (void *)f->def);
    }
    varve_visit_hash(visitor, "struck", f->struck_hash);
    for (size_t i = 0; i < f->falling_count; i++) {
        /* A group's lowest shard speaks for it. */
        uint32_t shard = f->falling[i].value;
        if (f->group[shard] == shard) {
            varve_visit_scope(visitor, varve_mix(f->def->id, shard));
            varve_visit_values(visitor, "speed", VARVE_F64, &f->speed[shard], 1);
        }
    }
}

static void visit_rubble(rocks_formation *f, varve_visitor *visitor) {
    bool hashing = varve_visiting(visitor) == VARVE_HASHING;
    rocks_stress *stress = &f->stress;
    varve_visit_values(visitor, "unanchored", VARVE_U8, &f->anchors_unknown, 1);
    varve_visit_list(visitor, "debris", VARVE_U32, 2, &f->debris);
    varve_visit_values(visitor, "stress_phase", VARVE_U8, &stress->phase, 1);
    varve_visit_values(visitor, "cracking", VARVE_U8, &stress->cracking, 1);
    varve_visit_values(visitor, "stress_iterations", VARVE_U32, &stress->iterations, 1);
    varve_visit_values(visitor, "stress_residual", VARVE_F64, &stress->residual2, 1);
    if (hashing) {
        return;
    }
    varve_visit_values(visitor, "anchored", VARVE_U8, f->anchored, f->shards.count);
    varve_visit_values(visitor, "broken", VARVE_U8, f->broken, f->links.count);
    if (f->def->strength > 0) {
        varve_visit_values(visitor, "stress", VARVE_F64, stress->of_link, f->links.count);
        varve_visit_values(visitor, "moved", VARVE_F64, stress->x, 6 * f->shards.count);
        varve_visit_values(visitor, "residual", VARVE_F64, stress->r, 6 * f->shards.count);
        varve_visit_values(visitor, "direction", VARVE_F64, stress->p, 6 * f->shards.count);
    }
}

static void visit_formation(rocks_formation *f, varve_visitor *visitor) {
    size_t count = f->shards.count;
    bool hashing = varve_visiting(visitor) == VARVE_HASHING;
    varve_visit_scope(visitor, f->def->id);
    varve_visit_values(visitor, "unsettled", VARVE_U8, &f->unsettled, 1);
    if (varve_visit_behaviour(visitor) >= WITH_RUBBLE) {
        visit_rubble(f, visitor);
    }
    if (hashing) {
        hash_formation(f, visitor);
        return;
    }
    varve_visit_values(visitor, "status", VARVE_U8, f->status, count);
    varve_visit_values(visitor, "damage", VARVE_F64, f->damage, count);
    varve_visit_values(visitor, "struck", VARVE_F64, f->struck, 3 * count);
    varve_visit_values(visitor, "group", VARVE_U32, f->group, count);
    varve_visit_values(visitor, "speed", VARVE_F64, f->speed, count);
    varve_visit_values(visitor, "drop", VARVE_F64, f->drop, count);
}

/* What it takes to cut a formation again. */
typedef struct recipe {
    uint32_t declared;
    double ground;
    rocks_formation_def added;
} recipe;

static void visit_recipe(recipe *r, varve_visitor *visitor) {
    varve_visit_values(visitor, "declared", VARVE_U32, &r->declared, 1);
    varve_visit_values(visitor, "ground", VARVE_F64, &r->ground, 1);
    if (r->declared == ROCKS_NONE) {
        varve_visit_record(visitor, "formation", &rocks_formation_table, &r->added);
    }
}

/* `kept` has the declared formations that the world had, which need no cutting. */
static varve_status load_formation(rocks_state *rocks, rocks_formation **kept, recipe *r) {
    const rocks_params *params = rocks->params;
    bool declared = r->declared != ROCKS_NONE;
    if (declared && r->declared >= params->formations.count) {
        return varve_fail(rocks->context, VARVE_BROKEN, "a formation is not the scenario's");
    }
    const rocks_formation_def *def = declared ? &params->formations.items[r->declared] : &r->added;
    bool sound =
        !hash_map_find_pointer(&rocks->by_id, def->id) && fabs(r->ground) <= VARVE_WORLD_EXTENT;
    for (size_t i = 0; i < def->spawns.count; i++) {
        sound &= rocks_kind_of(params, def->spawns.items[i]) < params->resources.count;
    }
    if (!sound) {
        return varve_fail(rocks->context, VARVE_BROKEN, "a formation is repeated or misplaced");
    }
    rocks_formation *f = declared ? kept[r->declared] : NULL;
    if (f) {
        kept[r->declared] = NULL;
    } else {
        VARVE_TRY(rocks_formation_create(rocks, def, r->declared, r->ground, &f));
        f->cut_stamp = 0; /* the load is yet to get its stamp */
    }
    return rocks_enlist(rocks, f);
}

static varve_status load_roster(rocks_state *rocks, varve_visitor *visitor) {
    bool listed = varve_visit_behaviour(visitor) >= WITH_RUBBLE;
    size_t declared = rocks->params->formations.count, count = declared;
    if (listed && !varve_visit_count(visitor, "formations", &count, ROCKS_MOST_FORMATIONS)) {
        return VARVE_OK;
    }
    rocks_formation **kept = varve_alloc(rocks->context->memory, declared, sizeof(void *));
    if (kept == NULL) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < rocks->formations.count; i++) {
        rocks_formation *f = rocks->formations.items[i];
        if (f->declared == ROCKS_NONE) {
            rocks_formation_destroy(rocks, f);
        } else {
            kept[f->declared] = f;
        }
    }
    rocks->formations.count = rocks->busy.count = 0;
    hash_map_clear(&rocks->by_id);
    bvh_free(&rocks->tree);
    varve_status status = VARVE_OK;
    for (uint32_t i = 0; i < count && status == VARVE_OK; i++) {
        recipe r = {.declared = i};
        if (listed) {
            visit_recipe(&r, visitor);
        } else {
            r.ground = rocks_ground_under(rocks, &rocks->params->formations.items[i]);
        }
        bool read = !listed || varve_visit_count(visitor, "whole", &(size_t){0}, 0);
        status = read ? load_formation(rocks, kept, &r) : VARVE_BAD_INPUT;
        varve_record_free(&rocks_formation_table, &r.added);
    }
    for (size_t i = 0; i < declared; i++) {
        rocks_formation_destroy(rocks, kept[i]);
    }
    varve_free(kept);
    return status;
}

static void save_roster(const rocks_state *rocks, varve_visitor *visitor) {
    varve_visit_count(visitor, "formations", &(size_t){rocks->formations.count},
                      ROCKS_MOST_FORMATIONS);
    for (size_t i = 0; i < rocks->formations.count; i++) {
        const rocks_formation *f = rocks->formations.items[i];
        visit_recipe(&(recipe){f->declared, f->ground, *f->def}, visitor);
        varve_visit_count(visitor, "whole", &(size_t){0}, 0);
    }
}

/* A restore passes over what it would leave as it is, unless formations have been cut again. */
static void visit_formations(rocks_state *rocks, varve_visitor *visitor) {
    bool loading = varve_visiting(visitor) == VARVE_LOADING, replaced = false;
    bool listed = varve_visit_behaviour(visitor) >= WITH_RUBBLE;
    uint64_t key = varve_id_of("rocks.formations");
    if (varve_visiting(visitor) != VARVE_HASHING && (!listed || varve_visit_begin(visitor, key))) {
        replaced = loading;
        if (!loading) {
            save_roster(rocks, visitor);
        } else if (load_roster(rocks, visitor) != VARVE_OK) {
            return;
        }
        varve_visit_end(visitor, key);
    }
    for (size_t i = 0; i < rocks->formations.count; i++) {
        rocks_formation *f = rocks->formations.items[i];
        if (replaced || varve_visit_begin(visitor, varve_mix(key, f->def->id))) {
            visit_formation(f, visitor);
            varve_visit_end(visitor, varve_mix(key, f->def->id));
            f->loaded |= loading;
        }
    }
}

void rocks_visit(void *state, varve_visitor *visitor) {
    rocks_state *rocks = state;
    varve_visit mode = varve_visiting(visitor);
    bool rubble = varve_visit_behaviour(visitor) >= WITH_RUBBLE;
    if (mode != VARVE_HASHING) {
        varve_visit_list(visitor, "loose", VARVE_F64, sizeof(rocks_resource) / sizeof(double),
                         &rocks->resources);
    }
    if (rubble) {
        varve_visit_values(visitor, "bodies_made", VARVE_U32, &rocks->bodies_made, 1);
    }
    if (rubble && mode != VARVE_HASHING) {
        varve_visit_list(visitor, "resource_bodies", VARVE_U32, 1, &rocks->resource_bodies);
    } else if (mode == VARVE_LOADING) {
        rocks->resource_bodies.count = rocks->bodies_made = 0;
        (void)VARVE_RESIZE(rocks->context->memory, &rocks->resource_bodies, rocks->resources.count);
    }
    visit_formations(rocks, visitor);
}

static varve_status derive(rocks_state *rocks, rocks_formation *f) {
    for (size_t i = 0; i < f->shards.count; i++) {
        f->shard_stamps[i] = rocks->context->stamp;
    }
    VARVE_TRY(rocks_derive_groups(rocks, f));
    if (f->def->strength > 0) {
        memset(f->stress.degrees, 0, f->shards.count * sizeof *f->stress.degrees);
        rocks_stress_prepare(rocks, f);
    }
    rocks_touch(rocks, f);
    return VARVE_OK;
}

/* Loose shards count as changed whatever was loaded, since physics has their places. */
varve_status rocks_derive(rocks_state *rocks, bool everything) {
    VARVE_TRY(rocks_check_indices(rocks, everything));
    rocks->debris_count = rocks->falling_resources = 0;
    for (size_t i = 0; i < rocks->resources.count; i++) {
        rocks->falling_resources += rocks->resource_bodies.items[i] != 0;
    }
    rocks->resource_stamp = rocks->context->stamp;
    hash_map_clear(&rocks->by_body);
    for (size_t i = 0; i < rocks->formations.count; i++) {
        rocks_formation *f = rocks->formations.items[i];
        rocks->debris_count += f->debris.count;
        if (everything || f->loaded || f->loose_count > 0) {
            VARVE_TRY(derive(rocks, f));
        }
        VARVE_TRY(rocks_hold_hulls(rocks, f, true));
        f->cut_stamp = f->cut_stamp ? f->cut_stamp : rocks->context->stamp;
        f->loaded = false;
    }
    return VARVE_OK;
}
