/* Cuts each shard again, into the pieces that its cracks and its debris are made of. */
#include "rocks/rocks.h"

#include <string.h>

/* One thread's scratch space. */
typedef struct workspace {
    rocks_cutter *cutter;
    rocks_cloud cloud;
    rocks_cell cell;
    rocks_solid solid;
    rocks_keys keys;
} workspace;

typedef struct job {
    rocks_quarry *quarry;
    uint64_t stream;
    workspace **workspaces;
    rocks_lumps *pieces; /* of each shard */
} job;

static int32_t inherited(int32_t tag) {
    return rocks_is_surface(tag) ? tag : ROCKS_EARLIER_CUT;
}

bool rocks_solid_of_lump(varve_memory *memory, const rocks_lump *lump, rocks_solid *solid,
                         rocks_keys *scratch) {
    rocks_solid_clear(solid);
    ROCKS_NEED(ROCKS_SIZE(memory, &solid->vertices, lump->mesh.vertex_count));
    memcpy(solid->vertices.items, lump->mesh.vertices,
           lump->mesh.vertex_count * sizeof(varve_vec3));
    for (size_t i = 0; i < lump->facet_count; i++) {
        ROCKS_NEED(rocks_facet_outline(memory, lump, i, &solid->edges, scratch) &&
                   rocks_end_face(memory, solid, inherited(lump->facets[i].tag)));
    }
    return true;
}

/* A convex shard is made again from its planes, as a cell. */
static bool stock_of_shard(const rocks_quarry *q, workspace *b, const rocks_lump *shard,
                           rocks_stock *stock) {
    varve_bounds box = varve_bounds_grow(shard->bounds, 1e-6 * q->formation->scale);
    *stock = (rocks_stock){&b->cell, shard->whole_cell ? NULL : &b->solid, false};
    if (!shard->whole_cell) {
        return rocks_cell_of_box(q->scratch, &b->cell, box) &&
               rocks_solid_of_lump(q->scratch, shard, &b->solid, &b->keys);
    }
    box.low = varve_highest(box.low, q->formation->bounds.low);
    box.high = varve_lowest(box.high, q->formation->bounds.high);
    ROCKS_NEED(rocks_cell_of_box(q->scratch, &b->cell, box));
    for (size_t i = 0; i < shard->facet_count; i++) {
        if (shard->facets[i].tag >= 0) {
            rocks_plane plane =
                rocks_bisector(&q->cloud, shard->site, (uint32_t)shard->facets[i].tag);
            plane.tag = ROCKS_EARLIER_CUT;
            ROCKS_NEED(rocks_cell_clip(q->scratch, &b->cell, &plane));
        }
    }
    return true;
}

static double volume_of(const rocks_batch *batch) {
    double volume = 0;
    for (size_t i = 0; i < batch->lumps.count; i++) {
        volume += batch->lumps.items[i].volume;
    }
    return volume;
}

/* A cell that falls into parts gives extra pieces. If that makes too many, the shard is cut again
 * with fewer sites, and in the end with such parts left together. */
static bool cut_in_range(const job *j, workspace *b, size_t index) {
    enum { ATTEMPTS = 4 };
    const rocks_quarry *q = j->quarry;
    const rocks_formation *f = q->formation;
    const rocks_lump *shard = &f->shards.lumps[index];
    rocks_batch *batch = &b->cutter->batch;
    size_t fewest = (size_t)f->def->pieces.x;
    size_t most = (size_t)f->def->pieces.y;
    uint64_t stream = varve_mix(j->stream, index);
    size_t wanted = fewest + varve_random(stream, 0) % (most - fewest + 1);
    size_t sites = wanted;
    rocks_stock stock;
    ROCKS_NEED(stock_of_shard(q, b, shard, &stock));
    for (uint64_t attempt = 1; attempt <= ATTEMPTS; attempt++) {
        stock.together = attempt == ATTEMPTS;
        rocks_batch_clear(batch);
        ROCKS_NEED(rocks_scatter(q->scratch, f->info[index].box ? NULL : &shard->mesh,
                                 shard->bounds, varve_mix(stream, attempt),
                                 stock.together ? wanted : sites, &b->cloud.sites) &&
                   rocks_cloud_prepare(q->scratch, &b->cloud, f->scale) &&
                   rocks_shatter(b->cutter, &stock, &b->cloud, 0));
        size_t count = batch->lumps.count;
        if (count >= fewest && count <= most) {
            break;
        }
        sites = sites + wanted > count ? sites + wanted - count : 1;
    }
    return true;
}

static bool cut_shard(const job *j, workspace *b, size_t index) {
    const rocks_quarry *q = j->quarry;
    const rocks_lump *shard = &q->formation->shards.lumps[index];
    rocks_batch *batch = &b->cutter->batch;
    rocks_lumps *pieces = &j->pieces[index];
    ROCKS_NEED(cut_in_range(j, b, index));
    if (volume_of(batch) > 0.99 * shard->volume) {
        return rocks_batch_keep(batch, q->formation->memory, q->scratch, pieces);
    }
    /* A speck whose pieces would be too thin to keep is its own one piece. */
    *pieces = (rocks_lumps){varve_alloc(q->scratch, 1, sizeof *shard), 1};
    ROCKS_NEED(pieces->items);
    pieces->items[0] = *shard;
    return true;
}

static void cut_task(void *user, size_t index, uint32_t worker) {
    const job *j = user;
    if (!varve_memory_failed(j->quarry->context->memory)) {
        cut_shard(j, j->workspaces[worker], index);
    }
}

static bool collect(const job *j) {
    rocks_formation *f = j->quarry->formation;
    varve_memory *memory = j->quarry->formation->memory;
    for (size_t i = 0; i < f->shards.count; i++) {
        f->info[i + 1].first_piece = f->info[i].first_piece + (uint32_t)j->pieces[i].count;
    }
    f->pieces.count = f->info[f->shards.count].first_piece;
    f->pieces.lumps = varve_alloc(memory, f->pieces.count, sizeof(rocks_lump));
    f->piece_shard = varve_alloc(memory, f->pieces.count, sizeof *f->piece_shard);
    ROCKS_NEED(f->pieces.lumps && f->piece_shard);
    for (uint32_t i = 0; i < f->shards.count; i++) {
        for (size_t k = 0; k < j->pieces[i].count; k++) {
            f->pieces.lumps[f->info[i].first_piece + k] = j->pieces[i].items[k];
            f->piece_shard[f->info[i].first_piece + k] = i;
        }
    }
    return rocks_number_lumps(memory, &f->pieces);
}

static bool cut_all(job *j) {
    rocks_quarry *q = j->quarry;
    j->workspaces = varve_alloc(q->scratch, q->context->workers, sizeof(workspace *));
    ROCKS_NEED(j->workspaces);
    for (size_t i = 0; i < q->context->workers; i++) {
        j->workspaces[i] = varve_alloc(q->scratch, 1, sizeof(workspace));
        ROCKS_NEED(j->workspaces[i]);
        j->workspaces[i]->cutter = q->cutters[i];
    }
    return rocks_parallel(q, "cutting pieces", q->formation->shards.count, cut_task, j);
}

varve_status rocks_cut_pieces(rocks_quarry *quarry) {
    const rocks_formation *f = quarry->formation;
    job j = {quarry, varve_stream(quarry->context, f->def->id, "pieces"),
             .pieces = varve_alloc(quarry->scratch, f->shards.count, sizeof(rocks_lumps))};
    bool cut = j.pieces && (f->def->pieces.y == 0 || cut_all(&j)) && collect(&j);
    return cut ? VARVE_OK : VARVE_NO_MEMORY;
}
