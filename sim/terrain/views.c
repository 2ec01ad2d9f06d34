/* The terrain's arrays. Grids are read on demand, from wherever their blocks are. */
#include "terrain/state.h"

#include <varve/terrain.h>

enum {
    BLOCKS,
    CHUNK,
    RANGES,
    RANGE_TYPE,
    MESH,
    MESH_TYPE,
    LOD,
    LOD_TYPE,
    SEAM,
    SEAM_TYPE,
    BUILDS,
    BUILD_TYPE
};

#define MOST_PROBED_BLOCKS (UINT64_C(1) << 27) /* beyond which a probe has only its metrics */

static const uint32_t palette[] = {0xffffff, 0x8a8d91, 0x7a5636, 0x5f9e45, 0xf2f5f7, 0xcfc6a8,
                                   0xa8857c, 0x45474d, 0x222226, 0xb5703f, 0xe3bb3b};

#define BLOCK_COLOURS .colour = 0xb08d63, .palette = palette, .palette_count = VARVE_COUNT(palette)

const varve_array terrain_arrays[TERRAIN_ARRAYS] = {
    [BLOCKS] = {VARVE_ARRAY("blocks", VARVE_U16, VARVE_VOXELS), BLOCK_COLOURS, .derived = true,
                .self_hashed = true, .help = "The types of the blocks in a probe's box"},
    [CHUNK] = {VARVE_ARRAY("chunk", VARVE_U16, VARVE_VOXELS), BLOCK_COLOURS, .self_hashed = true,
               .help = "The types of an edited chunk's blocks, by its x, y and z in chunks"},
    [RANGES] = {VARVE_ARRAY("ranges", VARVE_I32, VARVE_BOXES), .unit = "m", .self_hashed = true,
                .help = "Boxes edited to one type; a later one, and any chunk, hides an earlier"},
    [RANGE_TYPE] = {VARVE_ARRAY("range_type", VARVE_I32, VARVE_PLAIN), .self_hashed = true,
                    .help = "The block type of each range"},
    [MESH] = {VARVE_ARRAY("mesh", VARVE_U8, VARVE_POLYGONS), BLOCK_COLOURS, .tint = "mesh_type",
              .unit = "m", .derived = true, .self_hashed = true,
              .help = "The quads of a shown chunk, by its x, y and z in chunks"},
    [MESH_TYPE] = {VARVE_ARRAY("mesh_type", VARVE_U16, VARVE_PLAIN), .derived = true,
                   .self_hashed = true, .help = "The block type of each quad of a mesh"},
    [LOD] = {VARVE_ARRAY("lod", VARVE_F32, VARVE_POLYGONS), BLOCK_COLOURS, .tint = "lod_type",
             .unit = "m", .derived = true, .self_hashed = true,
             .help = "The quads of one of a viewer's far rings, from 1"},
    [LOD_TYPE] = {VARVE_ARRAY("lod_type", VARVE_U16, VARVE_PLAIN), .derived = true,
                  .self_hashed = true, .help = "The block type of each quad of a ring"},
    [SEAM] = {VARVE_ARRAY("lod_seam", VARVE_F32, VARVE_POLYGONS), BLOCK_COLOURS,
              .tint = "lod_seam_type", .unit = "m", .derived = true, .self_hashed = true,
              .help =
                  "The quads that join a ring to the shown chunks, and to the edge of the face"},
    [SEAM_TYPE] = {VARVE_ARRAY("lod_seam_type", VARVE_U16, VARVE_PLAIN), .derived = true,
                   .self_hashed = true, .help = "The block type of each quad of a seam"},
    [BUILDS] = {VARVE_ARRAY("lod_builds", VARVE_I32, VARVE_BOXES), BLOCK_COLOURS,
                .tint = "lod_build_type", .unit = "m", .derived = true, .self_hashed = true,
                .help = "What is built within a ring, as boxes"},
    [BUILD_TYPE] = {VARVE_ARRAY("lod_build_type", VARVE_I32, VARVE_PLAIN), .derived = true,
                    .self_hashed = true, .help = "The block type of each of those boxes"},
};

/* ---- Ranges --------------------------------------------------------------------------------- */

/* Adds a box, or joins it to the last one, of those from `first` on, where the two make a box. */
static bool add_range(varve_memory *memory, terrain_ranges *ranges, size_t first,
                      terrain_range range) {
    while (ranges->count > first) {
        const terrain_range *last = &ranges->items[ranges->count - 1];
        ibox both = ibox_union(last->box, range.box);
        if (last->type != range.type ||
            ibox_volume(both) != ibox_volume(last->box) + ibox_volume(range.box)) {
            break;
        }
        range.box = both;
        ranges->count--;
    }
    return VARVE_PUSH(memory, ranges, range);
}

static bool add_run(varve_memory *memory, terrain_ranges *ranges, size_t first,
                    const terrain_run *run) {
    for (uint64_t key = run->first; key <= run->last; key = (key | 31) + 1) {
        terrain_range row = {terrain_blocks_in(terrain_run_row(run, (uint32_t)key)), run->type};
        if (!add_range(memory, ranges, first, row)) {
            return false;
        }
    }
    return true;
}

static bool list_ranges(const terrain_edits *edits, terrain_ranges *ranges) {
    varve_memory *memory = edits->context->memory;
    ranges->count = 0;
    bool fitted = true;
    for (size_t i = 0; i < edits->fills.list.count; i++) {
        const terrain_fill *fill = &edits->fills.list.items[i];
        terrain_range range = {terrain_fill_box(fill), fill->type};
        fitted = fitted && (terrain_fill_is_gap(fill) || VARVE_PUSH(memory, ranges, range));
    }
    size_t fills = ranges->count;
    for (size_t i = 0; i < edits->regions.count; i++) {
        const terrain_region *region = &edits->regions.items[i];
        for (size_t k = 0; k < region->runs.count; k++) {
            const terrain_run *run = &region->runs.items[k];
            fitted = fitted && (run->type == TERRAIN_MIXED || add_run(memory, ranges, fills, run));
        }
    }
    return fitted;
}

void terrain_ranges_update(terrain_state *state) {
    if (state->blocks.edits.ranges_changed) {
        state->ranges->stamp = state->context->stamp;
        state->ranges->listed = state->blocks.edits.ranges_changed = false;
    }
}

/* ---- Publishing ----------------------------------------------------------------------------- */

/* A host may list thousands of views every frame, and snprintf would be most of the cost. */
static char *put_integer(char *text, int32_t number, char after) {
    char digits[12];
    size_t count = 0;
    for (int32_t rest = number < 0 ? -number : number; count == 0 || rest > 0; rest /= 10) {
        digits[count++] = (char)('0' + rest % 10);
    }
    if (number < 0) {
        *text++ = '-';
    }
    while (count > 0) {
        *text++ = digits[--count];
    }
    *text = after;
    return text + 1;
}

static void name_part(varve_view *view, varve_ivec3 chunk) {
    put_integer(put_integer(put_integer(view->part, chunk.x, '_'), chunk.y, '_'), chunk.z, '\0');
}

static bool read_grid(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    ibox box = {{(int32_t)low[2], (int32_t)low[1], (int32_t)low[0]},
                {(int32_t)high[2], (int32_t)high[1], (int32_t)high[0]}};
    return terrain_observe(view->source, ibox_move(box, terrain_block_of(view->origin)), out) ==
           VARVE_OK;
}

static varve_view grid_of(const terrain_state *state, size_t array, ibox box) {
    varve_ivec3 size = ibox_size(box);
    return (varve_view){.array = &terrain_arrays[array],
                        .rank = 3,
                        .shape = {(size_t)size.z, (size_t)size.y, (size_t)size.x},
                        .read = read_grid,
                        .source = &state->blocks,
                        .origin = ivec3_point(box.low)};
}

/* These two publish an array and the one after it, which has its types. */
static void publish_ranges(varve_publisher *publisher, varve_view view, size_t array,
                           const terrain_ranges *ranges) {
    view.array = &terrain_arrays[array];
    view.rank = 2;
    view.shape[0] = ranges->count;
    view.shape[1] = 6;
    view.strides[0] = sizeof *ranges->items;
    view.strides[1] = sizeof(int32_t);
    view.data = ranges->count > 0 ? ranges->items : NULL;
    varve_publish(publisher, &view);
    view.array++;
    view.rank = 1;
    view.data = ranges->count > 0 ? &ranges->items->type : NULL;
    varve_publish(publisher, &view);
}

static void publish_quads(varve_publisher *publisher, varve_view view, size_t array,
                          const terrain_quads *quads) {
    view.array = &terrain_arrays[array];
    view.rank = 3;
    view.shape[0] = quads->types.count;
    view.shape[1] = 4;
    view.shape[2] = 3;
    view.data = quads->types.count > 0 ? quads->corners.items : NULL;
    varve_publish(publisher, &view);
    view.array++;
    view.rank = 1;
    view.data = quads->types.count > 0 ? quads->types.items : NULL;
    varve_publish(publisher, &view);
}

static void publish_blocks(const terrain_state *state, varve_ivec3 chunk, uint64_t stamp,
                           varve_publisher *publisher) {
    varve_view view = grid_of(state, CHUNK, terrain_blocks_of(chunk));
    name_part(&view, chunk);
    view.stamp = stamp;
    varve_publish(publisher, &view);
}

static void publish_edits(const terrain_state *state, varve_publisher *publisher) {
    const terrain_edits *edits = &state->blocks.edits;
    for (size_t i = 0; i < edits->regions.count; i++) {
        const terrain_region *region = &edits->regions.items[i];
        for (size_t k = 0; k < region->runs.count; k++) {
            const terrain_run *run = &region->runs.items[k];
            if (run->type == TERRAIN_MIXED) {
                publish_blocks(state, terrain_chunk_at(run->first), run->stamp, publisher);
            }
        }
    }
    terrain_range_array *ranges = state->ranges;
    ranges->listed = ranges->listed || list_ranges(edits, &ranges->list);
    if (!ranges->listed) {
        varve_fail(state->context, VARVE_NO_MEMORY, "out of memory");
    }
    publish_ranges(publisher, (varve_view){.stamp = ranges->stamp}, RANGES, &ranges->list);
}

static void publish_mesh(const terrain_mesh *mesh, varve_publisher *publisher) {
    varve_view view = {.array = &terrain_arrays[MESH],
                       .rank = 3,
                       .shape = {mesh->geometry.quads, 4, 3},
                       .data = mesh->geometry.corners,
                       .origin = ivec3_point(terrain_corner_of(mesh->chunk)),
                       .stamp = mesh->stamp};
    name_part(&view, mesh->chunk);
    varve_publish(publisher, &view);
    view.array = &terrain_arrays[MESH_TYPE];
    view.rank = 1;
    view.data = mesh->geometry.types;
    varve_publish(publisher, &view);
}

static void publish_one_chunk(const terrain_state *state, varve_ivec3 chunk,
                              varve_publisher *publisher) {
    if (!ibox_contains(state->blocks.chunks, chunk)) {
        return;
    }
    const terrain_mesh *mesh = hash_map_find_pointer(&state->meshes.by_key, terrain_key_of(chunk));
    bool drawn = mesh != NULL && mesh->viewers > 0 && mesh->geometry.quads > 0;
    publish_mesh(drawn ? mesh : &(terrain_mesh){.chunk = chunk}, publisher);
    const terrain_run *run = terrain_edits_find(&state->blocks.edits, terrain_key_of(chunk));
    publish_blocks(state, chunk, run != NULL ? run->stamp : 0, publisher);
}

static void publish_rings(const terrain_state *state, const terrain_viewer *viewer,
                          varve_publisher *publisher) {
    for (int32_t level = 0; viewer->shells > 0 && level < terrain_viewer_rings(state, viewer);
         level++) {
        const terrain_ring *ring = &viewer->rings[level];
        varve_view view = {
            .id = viewer->def.id, .origin = ivec3_point(ring->origin), .stamp = ring->stamp};
        put_integer(view.part, level + 1, '\0');
        publish_quads(publisher, view, LOD, &ring->ground);
        view.stamp = ring->trim_stamp;
        publish_quads(publisher, view, SEAM, &ring->seam);
        if (ring->natural) {
            view.origin = varve_v3(0, 0, 0);
            publish_ranges(publisher, view, BUILDS, &ring->builds);
        }
    }
}

void terrain_publish(const void *self, varve_publisher *publisher) {
    const terrain_state *state = self;
    varve_ivec3 chunk;
    if (varve_wanted_chunk(publisher, &chunk)) {
        publish_one_chunk(state, chunk, publisher);
        return;
    }
    publish_edits(state, publisher);
    for (size_t i = 0; i < state->probes.count; i++) {
        const terrain_probe *probe = &state->probes.items[i];
        if (ibox_volume(probe->box) <= MOST_PROBED_BLOCKS) {
            varve_view view = grid_of(state, BLOCKS, probe->box);
            view.id = probe->def.id;
            view.stamp = probe->stamp;
            varve_publish(publisher, &view);
        }
    }
    for (size_t i = 0; i < state->meshes.drawn.count; i++) {
        publish_mesh(state->meshes.drawn.items[i], publisher);
    }
    for (size_t i = 0; i < state->viewers.count; i++) {
        publish_rings(state, &state->viewers.items[i], publisher);
    }
}
