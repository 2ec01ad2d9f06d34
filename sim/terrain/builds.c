/* Gathering a ring's builds: the outlines of its edited chunks and models, and its large fills less
 * whatever lies over them. */
#include "terrain/builds.h"

#include "containers/sort.h"
#include "platform/bits.h"

typedef struct gathering {
    terrain_blocks *blocks;
    terrain_outlines *outlines;
    const terrain_site *site;
    ibox chunks; /* of the area, from the lowest ground up */
    terrain_ranges *out;
    VARVE_LIST(ibox) rows, cutters; /* the blocks that runs hold; what hides the fill in hand */
    VARVE_LIST(sort_item) order;
    terrain_ranges small;
} gathering;

static varve_status add(gathering *work, terrain_ranges *list, terrain_range range) {
    return VARVE_PUSH(work->blocks->context->memory, list, range) ? VARVE_OK : VARVE_NO_MEMORY;
}

static varve_status add_if_large(gathering *work, terrain_range range) {
    varve_ivec3 size = ibox_size(range.box);
    bool large = terrain_max(size.x, terrain_max(size.y, size.z)) >= work->site->grain / 4;
    return large ? add(work, work->out, range) : VARVE_OK;
}

/* ---- Chunks --------------------------------------------------------------------------------- */

static varve_status add_chunk(gathering *work, varve_ivec3 chunk) {
    const terrain_site *site = work->site;
    varve_ivec3 corner = terrain_corner_of(chunk);
    if (!ibox_contains(work->chunks, chunk) ||
        (site->shown ? terrain_is_shown(site->shown, chunk) : ibox_contains(site->hole, corner)) ||
        corner.y + TERRAIN_SIDE <= terrain_chunk_span(&work->blocks->generator, chunk).low) {
        return VARVE_OK;
    }
    const terrain_outline *outline;
    VARVE_TRY(terrain_outline_of(work->blocks, work->outlines, chunk, &outline));
    int32_t grain = terrain_min(bits_lowest32((uint32_t)site->grain) - 2, TERRAIN_GRAINS - 1);
    for (size_t i = outline ? outline->starts[grain] : 0; outline && i < outline->starts[grain + 1];
         i++) {
        const struct terrain_small_box *box = &outline->boxes[i];
        ibox within = {{box->low[0], box->low[1], box->low[2]},
                       {box->high[0], box->high[1], box->high[2]}};
        terrain_range range = {ibox_move(within, corner), box->type};
        VARVE_TRY(site->grain > TERRAIN_SIDE ? add(work, &work->small, range)
                                             : add_if_large(work, range));
    }
    return VARVE_OK;
}

static varve_status add_run(gathering *work, const terrain_run *run) {
    for (uint64_t key = run->first; key <= run->last; key = (key | 31) + 1) {
        ibox row = ibox_intersection(work->chunks, terrain_run_row(run, (uint32_t)key));
        if (!ibox_empty(row) &&
            !VARVE_PUSH(work->blocks->context->memory, &work->rows, terrain_blocks_in(row))) {
            return VARVE_NO_MEMORY;
        }
        IBOX_EACH(chunk, row) {
            VARVE_TRY(run->type == TERRAIN_AIR ? VARVE_OK : add_chunk(work, chunk));
        }
    }
    return VARVE_OK;
}

static varve_status add_chunks(gathering *work) {
    const terrain_edits *edits = &work->blocks->edits;
    for (size_t i = 0; i < edits->regions.count; i++) {
        const terrain_region *region = &edits->regions.items[i];
        bool reached = ibox_overlaps(terrain_region_chunks(region), work->chunks);
        for (size_t k = 0; reached && k < region->runs.count; k++) {
            VARVE_TRY(add_run(work, &region->runs.items[k]));
        }
    }
    const terrain_stamp *stamp = &work->blocks->models.stamp;
    for (size_t i = 0; i < stamp->count; i = terrain_stamp_next(stamp, i)) {
        uint32_t key = terrain_stamp_key(stamp->items[i]);
        VARVE_TRY(terrain_edits_find(edits, key) ? VARVE_OK
                                                 : add_chunk(work, terrain_chunk_at(key)));
    }
    return VARVE_OK;
}

/* For a grain above a chunk: one box for each cube of it, of the type of its largest part. */
static varve_status merge_small(gathering *work) {
    size_t count = work->small.count;
    if (!VARVE_RESIZE(work->blocks->context->memory, &work->order, count)) {
        return VARVE_NO_MEMORY;
    }
    sort_item *order = work->order.items;
    int32_t mask = -work->site->grain;
    for (size_t i = 0; i < count; i++) {
        varve_ivec3 low = work->small.items[i].box.low;
        order[i] = (sort_item){
            terrain_block_number(ivec3(low.x & mask, low.y & mask, low.z & mask)), (uint32_t)i};
    }
    sort_items(order, count);
    for (size_t start = 0, end; start < count; start = end) {
        end = sort_run_end(order, count, start);
        terrain_range all = work->small.items[order[start].value];
        uint64_t largest = 0;
        for (size_t i = start; i < end; i++) {
            terrain_range part = work->small.items[order[i].value];
            all = (terrain_range){ibox_union(all.box, part.box),
                                  ibox_volume(part.box) > largest ? part.type : all.type};
            largest = ibox_volume(part.box) > largest ? ibox_volume(part.box) : largest;
        }
        VARVE_TRY(add_if_large(work, all));
    }
    return VARVE_OK;
}

/* ---- Large fills ---------------------------------------------------------------------------- */

/* Adds what the cutters leave of a box, by a k-d split at the faces of one drawn at random, which
 * keeps the depth logarithmic. It reorders the cutters. */
static varve_status carve(gathering *work, terrain_range range, ibox *cutters, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        ibox cutter = cutters[i];
        if (ibox_covers(cutter, range.box)) {
            return VARVE_OK;
        }
        if (ibox_overlaps(cutter, range.box)) {
            cutters[i] = cutters[kept];
            cutters[kept++] = cutter;
        }
    }
    if (kept == 0) {
        return add_if_large(work, range);
    }
    ibox cut =
        ibox_intersection(cutters[varve_mix(kept, ibox_volume(range.box)) % kept], range.box);
    int face = 0;
    while (*ibox_face(&cut, face) == *ibox_face(&range.box, face)) {
        face++;
    }
    terrain_range other = range;
    *ibox_face(&range.box, face) = *ibox_face(&other.box, face ^ 1) = *ibox_face(&cut, face);
    VARVE_TRY(carve(work, range, cutters, kept));
    return carve(work, other, cutters, kept);
}

static varve_status add_cutter(gathering *work, ibox box) {
    return VARVE_PUSH(work->blocks->context->memory, &work->cutters, box) ? VARVE_OK
                                                                          : VARVE_NO_MEMORY;
}

static varve_status add_part_of_fill(gathering *work, const terrain_fill *fill, ibox part) {
    terrain_range range = {part, fill->type};
    work->cutters.count = 0;
    for (size_t i = 0; i < work->rows.count; i++) {
        VARVE_TRY(add_cutter(work, work->rows.items[i]));
    }
    terrain_fill_walk walk;
    terrain_fill_walk_begin(&walk, &work->blocks->edits.fills, range.box);
    for (const terrain_fill *other; (other = terrain_fill_walk_next(&walk)) != NULL;) {
        VARVE_TRY(other > fill ? add_cutter(work, terrain_fill_box(other)) : VARVE_OK);
    }
    return carve(work, range, work->cutters.items, work->cutters.count);
}

/* The hole is cut out first, so that edits within it, for which no ring is trimmed again, cannot
 * change how the rest is split. */
static varve_status add_fill(gathering *work, const terrain_fill *fill) {
    const terrain_site *site = work->site;
    ibox rest = ibox_intersection(terrain_fill_box(fill), terrain_blocks_in(work->chunks));
    ibox hole =
        ibox_intersection(rest, site->shown ? terrain_blocks_in(site->shown->whole) : site->hole);
    if (ibox_empty(hole)) {
        return add_part_of_fill(work, fill, rest);
    }
    for (int face = 0; face < 6; face++) {
        ibox slab = rest;
        *ibox_face(&slab, face ^ 1) = *ibox_face(&rest, face) = *ibox_face(&hole, face);
        VARVE_TRY(ibox_empty(slab) ? VARVE_OK : add_part_of_fill(work, fill, slab));
    }
    return VARVE_OK;
}

static varve_status gather(gathering *work) {
    VARVE_TRY(add_chunks(work));
    VARVE_TRY(merge_small(work));
    terrain_fill_walk walk;
    terrain_fill_walk_begin(&walk, &work->blocks->edits.fills, terrain_blocks_in(work->chunks));
    for (const terrain_fill *fill; (fill = terrain_fill_walk_next(&walk)) != NULL;) {
        VARVE_TRY(fill->type != TERRAIN_AIR ? add_fill(work, fill) : VARVE_OK);
    }
    return VARVE_OK;
}

varve_status terrain_builds_find(terrain_blocks *blocks, terrain_outlines *outlines,
                                 const terrain_site *site, terrain_ranges *out) {
    ibox area = site->area;
    area.low.y = terrain_lowest(&blocks->generator);
    gathering work = {.blocks = blocks,
                      .outlines = outlines,
                      .site = site,
                      .out = out,
                      .chunks = terrain_chunks_of(ibox_intersection(area, blocks->face))};
    out->count = 0;
    varve_status status = gather(&work);
    varve_list_free(&work.rows);
    varve_list_free(&work.cutters);
    varve_list_free(&work.order);
    varve_list_free(&work.small);
    return status;
}
