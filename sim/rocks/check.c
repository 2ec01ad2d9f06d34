/* The invariants of rocks. The geometry never changes, so it is checked only in frame 0. */
#include "rocks/rocks.h"

static varve_status broken(const rocks_state *rocks, const rocks_formation *f, const char *what,
                           size_t index, const char *fault) {
    return varve_fail(rocks->context, VARVE_BROKEN, "%s: %s %zu %s",
                      varve_name(rocks->context, f->def->id), what, index, fault);
}

static bool is_closed(const rocks_mesh *mesh) {
    uint64_t sum = 0;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        uint32_t from = mesh->triangles[i / 3].corner[i % 3];
        uint32_t to = mesh->triangles[i / 3].corner[(i + 1) % 3];
        sum += rocks_edge_term((rocks_edge){from, to});
    }
    return sum == 0;
}

static varve_status check_geometry(const rocks_state *rocks, const rocks_formation *f) {
    /* Rounding, and parts too thin to keep, move a surface by no more than this. */
    double skin = 10 * ROCKS_NOTHING * f->scale;
    double total = 0;
    double total_leeway = 0;
    for (size_t i = 0; i < f->shards.count; i++) {
        const rocks_lump *shard = &f->shards.lumps[i];
        double leeway = skin * rocks_measure(&shard->mesh).area;
        double pieces = 0;
        if (!is_closed(&shard->mesh) || !(shard->volume > 0)) {
            return broken(rocks, f, "shard", i, "is open or empty");
        }
        for (size_t k = f->info[i].first_piece; k < f->info[i + 1].first_piece; k++) {
            if (!is_closed(&f->pieces.lumps[k].mesh) || !(f->pieces.lumps[k].volume > 0)) {
                return broken(rocks, f, "piece", k, "is open or empty");
            }
            pieces += f->pieces.lumps[k].volume;
        }
        if (f->pieces.count > 0 && fabs(pieces - shard->volume) > leeway) {
            return broken(rocks, f, "shard", i, "differs in volume from its pieces");
        }
        total += shard->volume;
        total_leeway += leeway;
    }
    if (fabs(total - f->volume) > total_leeway) {
        return broken(rocks, f, "the volume of its", f->shards.count, "shards is not its own");
    }
    return VARVE_OK;
}

static bool leans_on_another(const rocks_formation *f, size_t shard) {
    for (size_t i = f->info[shard].first_neighbour; i < f->info[shard + 1].first_neighbour; i++) {
        if (f->status[f->neighbours[i].shard] == ROCKS_STANDING &&
            !f->broken[f->neighbours[i].link]) {
            return true;
        }
    }
    return false;
}

static varve_status check_shards(const rocks_state *rocks, const rocks_formation *f) {
    for (size_t i = 0; i < f->shards.count; i++) {
        if (f->status[i] != ROCKS_GONE && !(f->damage[i] < f->def->health)) {
            return broken(rocks, f, "shard", i, "has outlasted its health");
        }
        if (f->status[i] == ROCKS_STANDING && f->drop[i] != 0) {
            return broken(rocks, f, "shard", i, "stands, but has moved");
        }
        if (f->status[i] == ROCKS_STANDING && !f->unsettled && !f->anchored[i] &&
            !leans_on_another(f, i)) {
            return broken(rocks, f, "shard", i, "stands on nothing");
        }
        if (f->status[i] == ROCKS_FALLING &&
            (f->anchored[i] || leans_on_another(f, i) || f->group[i] > i ||
             f->drop[i] != f->drop[f->group[i]])) {
            return broken(rocks, f, "shard", i, "falls while held, or apart from its group");
        }
        varve_body body = {.size = sizeof body};
        if (f->status[i] == ROCKS_LOOSE &&
            (leans_on_another(f, i) ||
             !varve_body_get(rocks->context, f->groups[f->group[i]].body, &body))) {
            return broken(rocks, f, "shard", i, "is loose while held, or has no body");
        }
    }
    return VARVE_OK;
}

varve_status rocks_check_indices(const rocks_state *rocks, bool everything) {
    for (size_t n = 0; n < rocks->formations.count; n++) {
        const rocks_formation *f = rocks->formations.items[n];
        if (!everything && !f->loaded) {
            continue;
        }
        for (size_t i = 0; i < f->shards.count; i++) {
            if (f->status[i] > (f->def->rubble ? ROCKS_LOOSE : ROCKS_GONE) || f->anchored[i] > 1 ||
                f->speed[i] < 0 || f->drop[i] < 0 || f->drop[i] > VARVE_WORLD_EXTENT ||
                (f->status[i] == ROCKS_FALLING && f->group[i] > i)) {
                return broken(rocks, f, "shard", i, "neither stands, falls nor is gone");
            }
        }
        for (size_t i = 0; i < f->debris.count; i++) {
            if (f->debris.items[i].piece >= f->pieces.count) {
                return broken(rocks, f, "debris", i, "is no piece");
            }
        }
        for (size_t i = 0; i < f->links.count; i++) {
            const uint32_t *ends = f->links.items[i].shards;
            if (!f->broken[i] && f->status[ends[0]] == ROCKS_LOOSE &&
                f->status[ends[1]] == ROCKS_LOOSE && f->group[ends[0]] != f->group[ends[1]]) {
                return broken(rocks, f, "link", i, "joins two loose groups");
            }
        }
    }
    if (rocks->resource_bodies.count != rocks->resources.count) {
        return varve_fail(rocks->context, VARVE_BROKEN, "the resources and their bodies differ");
    }
    for (size_t i = 0; i < rocks->resources.count; i++) {
        const rocks_resource *resource = &rocks->resources.items[i];
        if (resource->kind < 0 || resource->kind >= (double)rocks->params->resources.count) {
            return varve_fail(rocks->context, VARVE_BROKEN, "resource %zu is of no known kind", i);
        }
    }
    return VARVE_OK;
}

varve_status rocks_check(const void *state) {
    const rocks_state *rocks = state;
    for (size_t i = 0; i < rocks->formations.count; i++) {
        if (rocks->context->frame == 0) {
            VARVE_TRY(check_geometry(rocks, rocks->formations.items[i]));
        }
        VARVE_TRY(check_shards(rocks, rocks->formations.items[i]));
    }
    for (size_t i = 0; i < rocks->resources.count; i++) {
        const rocks_resource *resource = &rocks->resources.items[i];
        if (!(resource->damage < rocks->params->resources.items[(size_t)resource->kind].health)) {
            return varve_fail(rocks->context, VARVE_BROKEN, "resource %zu has outlasted its health",
                              i);
        }
    }
    return VARVE_OK;
}
