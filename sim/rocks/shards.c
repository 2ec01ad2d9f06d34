/* Cuts a formation's stone into shards, a branch of the sites' tree at a time. */
#include "rocks/rocks.h"

typedef struct branch {
    uint32_t node;
    rocks_lumps lumps;
} branch;

typedef struct job {
    rocks_quarry *quarry;
    rocks_stock stock;
    VARVE_LIST(branch) branches;
} job;

static void cut_branch(void *user, size_t index, uint32_t worker) {
    job *j = user;
    rocks_quarry *q = j->quarry;
    rocks_cutter *cutter = q->cutters[worker];
    branch *b = &j->branches.items[index];
    if (varve_memory_failed(q->context->memory) ||
        !rocks_shatter(cutter, &j->stock, &q->cloud, b->node) ||
        !rocks_batch_keep(&cutter->batch, q->formation->memory, q->scratch, &b->lumps)) {
        return;
    }
    for (size_t i = 0; i < b->lumps.count; i++) {
        if (!rocks_mesh_index(q->formation->memory, &b->lumps.items[i].mesh)) {
            return;
        }
    }
}

/* Each branch starts from the whole mesh, so a mesh gets no more of them than threads can use. A
 * box costs nothing to start from, and small branches keep its scratch space in the cache. */
static bool find_branches(job *j) {
    const bvh *tree = &j->quarry->cloud.tree;
    size_t most = j->stock.solid ? ROCKS_LEAF + tree->items.count / 48 : 128;
    for (uint32_t n = 0; n < tree->nodes.count;) {
        if (tree->nodes.items[n].count > most) {
            n = tree->nodes.items[n].child;
        } else {
            ROCKS_NEED(VARVE_PUSH(j->quarry->scratch, &j->branches, (branch){.node = n}));
            n = tree->nodes.items[n].after;
        }
    }
    return true;
}

/* Numbers the shards by a counting sort by site. Counts go two places up, so that once the shards
 * are placed, first[site] is where that site's begin. */
static bool collect(job *j) {
    rocks_quarry *q = j->quarry;
    rocks_lump_table *shards = &q->formation->shards;
    uint32_t *first = varve_alloc(q->scratch, q->cloud.sites.count + 2, sizeof *first);
    ROCKS_NEED(first);
    const branch *end = j->branches.items + j->branches.count;
    for (const branch *b = j->branches.items; b < end; b++) {
        for (size_t i = 0; i < b->lumps.count; i++) {
            first[b->lumps.items[i].site + 2]++;
        }
        shards->count += b->lumps.count;
    }
    for (size_t site = 0; site < q->cloud.sites.count; site++) {
        first[site + 2] += first[site + 1];
    }
    shards->lumps = varve_alloc(q->formation->memory, shards->count, sizeof(rocks_lump));
    ROCKS_NEED(shards->lumps);
    for (const branch *b = j->branches.items; b < end; b++) {
        for (size_t i = 0; i < b->lumps.count; i++) {
            shards->lumps[first[b->lumps.items[i].site + 1]++] = b->lumps.items[i];
        }
    }
    q->first_shard = first;
    return rocks_number_lumps(q->formation->memory, shards);
}

static bool describe(rocks_quarry *q) {
    rocks_formation *f = q->formation;
    size_t count = f->shards.count;
    varve_bounds *boxes = varve_alloc(q->scratch, count, sizeof *boxes);
    f->info = varve_alloc(q->formation->memory, count + 1, sizeof *f->info);
    f->anchored = varve_alloc(f->memory, count, sizeof *f->anchored);
    ROCKS_NEED(boxes && f->info && f->anchored);
    /* The allowance covers a base whose coordinates were rounded to single precision. */
    double anchor_level = f->bounds.low.y + f->def->anchor_depth + ROCKS_SPLINTER * f->scale;
    for (size_t i = 0; i < count; i++) {
        const rocks_lump *lump = &f->shards.lumps[i];
        boxes[i] = lump->bounds;
        f->info[i].site = q->cloud.given_as.items[lump->site];
        f->anchored[i] = f->def->anchor == ROCKS_LOWEST && lump->bounds.low.y <= anchor_level;
        f->info[i].box = rocks_fills_bounds(lump->volume, lump->bounds);
        f->info[i + 1].first_facet = f->info[i].first_facet + lump->facet_count;
    }
    return bvh_build(&f->tree, q->formation->memory, ROCKS_TREE,
                     (bvh_source){.boxes = boxes, .count = count});
}

varve_status rocks_cut_shards(rocks_quarry *quarry) {
    const rocks_formation *f = quarry->formation;
    VARVE_TRY(rocks_place_sites(quarry));
    bool box = f->box;
    rocks_cell start = {0};
    job j = {quarry, .stock = {&start, box ? NULL : &quarry->solid, false}};
    bool cut = rocks_cell_of_box(quarry->scratch, &start,
                                 varve_bounds_grow(f->bounds, box ? 0 : 1e-3 * f->scale)) &&
               find_branches(&j) &&
               rocks_parallel(quarry, "cutting shards", j.branches.count, cut_branch, &j) &&
               collect(&j) && describe(quarry);
    return cut ? VARVE_OK : VARVE_NO_MEMORY;
}
