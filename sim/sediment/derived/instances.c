/* The render shape. The chunk is cut into cells of two voxels a side, and each cell at the surface
 * has an instance for each piece in it: a cube whose corners are drawn to the nearest points of
 * that piece's filled voxels. A web has an instance for each column instead. */
#include "platform/bits.h"
#include "sediment/derived/derived.h"

#include <string.h>

enum { CELLS = VARVE_BLOCK / 2 };

/* How far a corner at a seam draws back from the other piece, in voxels. */
#define SEAM_GAP 0.125F

/* It is hashed as it stands, so it has no padding. */
typedef struct instance {
    sediment_voxel cell; /* its lowest voxel */
    uint16_t piece;
    uint16_t height;  /* of a web's column, as a fill */
    uint8_t voxels;   /* bit x + 2y + 4z: that voxel of the cell is part of it */
    uint8_t seams[3]; /* for each axis, a bit for each corner that draws back along it */
} instance;

typedef struct sediment_instance_block {
    VARVE_LIST(instance) list;
    uint64_t hash;
    uint8_t cracks[CELLS][CELLS]; /* [z][y]: a bit for each cell in or at which pieces meet */
} instance_block;

static varve_ivec3 offset_by(varve_ivec3 at, int bits, int32_t step) {
    return (varve_ivec3){at.x + (bits & 1) * step, at.y + (bits >> 1 & 1) * step,
                         at.z + (bits >> 2) * step};
}

/* The voxel whose own corner of that number is nearest to a corner of the cell. */
static int nearest_voxel(int voxels, int corner) {
    static const int outward[7] = {0, 1, 2, 4, 3, 5, 6};
    for (int i = 0; i < 7; i++) {
        if (voxels >> (corner ^ outward[i]) & 1) {
            return corner ^ outward[i];
        }
    }
    return corner ^ 7;
}

static uint16_t piece_at(const sediment_chunk *chunk, varve_ivec3 at) {
    return chunk->piece ? chunk->piece[sediment_index(chunk, at.x, at.y, at.z)] : 0;
}

/* Only corners on the surface draw back, which makes a seam a groove and not a hole. */
static void find_seams(const sediment_chunk *chunk, instance *made) {
    for (int corner = 0; corner < 8; corner++) {
        varve_ivec3 own =
            offset_by(sediment_coordinates(made->cell), nearest_voxel(made->voxels, corner), 1);
        int filled = 0, other = 0;
        for (int way = 1; way < 8; way++) {
            varve_ivec3 at = offset_by(offset_by(own, way & corner, 1), way & ~corner, -1);
            if (sediment_filled(chunk, at.x, at.y, at.z)) {
                filled++;
                other |= (way & (way - 1)) == 0 && piece_at(chunk, at) != made->piece ? way : 0;
            }
        }
        for (int axis = 0; axis < 3 && filled < 7; axis++) {
            made->seams[axis] |= (uint8_t)((other >> axis & 1) << corner);
        }
    }
}

static bool is_cracked(const instance_block *block, varve_ivec3 at) {
    return (block->cracks[at.z >> 1 & 7][at.y >> 1 & 7] >> (at.x >> 1 & 7) & 1) != 0;
}

static inline bool add_instance(sediment_chunk *chunk, instance_block *block, instance made) {
    if (is_cracked(block, sediment_coordinates(made.cell))) {
        find_seams(chunk, &made);
    }
    return VARVE_PUSH(chunk->derived->memory, &block->list, made);
}

static bool add_cell(sediment_chunk *chunk, instance_block *block, varve_ivec3 at, int voxels) {
    while (voxels != 0) {
        uint16_t piece = piece_at(chunk, offset_by(at, bits_lowest32((unsigned)voxels), 1));
        int own = voxels;
        for (int i = 0; i < 8 && is_cracked(block, at); i++) {
            if ((voxels >> i & 1) && piece_at(chunk, offset_by(at, i, 1)) != piece) {
                own ^= 1 << i;
            }
        }
        instance made = {
            sediment_voxel_at(at.x, at.y, at.z), piece, SEDIMENT_FULL, (uint8_t)own, {0}};
        if (!add_instance(chunk, block, made)) {
            return false;
        }
        voxels ^= own;
    }
    return true;
}

/* A block's cells with a border of one, [z][y]. A cell's bit is that of its lower voxel. */
typedef struct cell_rows {
    uint32_t voxels[CELLS + 2][CELLS + 2][4];
    uint32_t full[CELLS + 2][CELLS + 2];
} cell_rows;

static void read_cells(const sediment_chunk *chunk, varve_ivec3 corner, cell_rows *out) {
    sediment_windows windows = sediment_windows_in(chunk, chunk->occupied, corner.x - 8);
    for (int z = 0; z < CELLS + 2; z++) {
        uint64_t layers[2][VARVE_BLOCK + 4];
        for (int i = 0; i < 2; i++) {
            sediment_windows_read(chunk, windows, corner.y - 2, corner.z + 2 * z - 2 + i,
                                  VARVE_BLOCK + 4, layers[i]);
        }
        for (int y = 0; y < CELLS + 2; y++) {
            uint32_t all = ~0U;
            for (int i = 0; i < 4; i++) {
                out->voxels[z][y][i] = (uint32_t)(layers[i / 2][2 * y + i % 2] >> 6);
                all &= out->voxels[z][y][i];
            }
            out->full[z][y] = all & all >> 1;
        }
    }
}

/* Four rows of cells from a y, at 16 bits each. A cell is hidden if it and the six beside it are
 * full. */
static uint64_t shown_cells(const cell_rows *cells, int first, int z) {
    const uint32_t(*full)[CELLS + 2] = cells->full;
    uint64_t shown = 0;
    for (int y = first; y < first + 4; y++) {
        const uint32_t *row = cells->voxels[z][y];
        uint32_t any = row[0] | row[1] | row[2] | row[3];
        uint32_t hidden = full[z][y] & full[z][y] << 2 & full[z][y] >> 2 & full[z][y - 1] &
                          full[z][y + 1] & full[z - 1][y] & full[z + 1][y];
        shown |= (uint64_t)(((any | any >> 1) & ~hidden) >> 2 & 0x5555) << 16 * (y - first);
    }
    return shown;
}

static void list_cells(sediment_chunk *chunk, instance_block *block, varve_ivec3 corner) {
    cell_rows cells;
    read_cells(chunk, corner, &cells);
    for (int group = 0; group < 2 * CELLS; group++) {
        int z = 1 + group / 2, first = 1 + group % 2 * 4;
        if (!VARVE_RESERVE(chunk->derived->memory, &block->list, block->list.count + 4 * CELLS)) {
            return;
        }
        for (uint64_t shown = shown_cells(&cells, first, z); shown != 0; shown &= shown - 1) {
            int x = bits_lowest64(shown) % 16 + 2, y = first + bits_lowest64(shown) / 16;
            const uint32_t *row = cells.voxels[z][y];
            uint32_t voxels = (row[0] >> x & 3) | (row[1] >> x & 3) << 2 | (row[2] >> x & 3) << 4 |
                              (row[3] >> x & 3) << 6;
            varve_ivec3 at = {corner.x + x - 2, corner.y + 2 * y - 2, corner.z + 2 * z - 2};
            if (!chunk->piece) {
                block->list.items[block->list.count++] =
                    (instance){.cell = sediment_voxel_at(at.x, at.y, at.z),
                               .height = SEDIMENT_FULL,
                               .voxels = (uint8_t)voxels};
            } else if (!add_cell(chunk, block, at, (int)voxels)) {
                return;
            }
        }
    }
}

static void list_columns(sediment_chunk *web, instance_block *block, ibox box) {
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t x = box.low.x; x < box.high.x; x++) {
            instance made = {.cell = sediment_voxel_at(x, 0, z),
                             .piece = piece_at(web, (varve_ivec3){x, 0, z}),
                             .height = web->fill[sediment_index(web, x, 0, z)],
                             .voxels = 1};
            if (made.height > 0 && !add_instance(web, block, made)) {
                return;
            }
        }
    }
}

static void update_patch(sediment_chunk *chunk, const sediment_patch *patch) {
    instance_block *block = &chunk->derived->instances.blocks[patch->block];
    ibox box = sediment_block_box(chunk, patch->block);
    block->list.count = 0;
    block->hash = 0;
    if (chunk->block_filled[patch->block] == 0) {
        varve_list_free(&block->list);
    } else if (chunk->web) {
        list_columns(chunk, block, box);
    } else {
        list_cells(chunk, block, box.low);
    }
    if (block->list.count > 0) {
        block->hash = varve_hash(block->list.items, block->list.count * sizeof(instance), 0);
    }
}

/* Adds the patches' blocks to the totals, or with a `sign` of -1 takes them out. */
static void tally(sediment_derived *derived, int sign) {
    for (size_t i = 0; i < derived->patches.count; i++) {
        const instance_block *block = &derived->instances.blocks[derived->patches.items[i].block];
        derived->instances.count += (size_t)sign * block->list.count;
        derived->instances.hash += (uint64_t)sign * block->hash;
    }
}

static varve_status update_patches(varve_context *context, sediment_chunk *chunk) {
    chunk->derived->instances.stamp = context->stamp;
    tally(chunk->derived, -1);
    varve_status status = sediment_run_patches(context, chunk, update_patch);
    tally(chunk->derived, 1);
    return status;
}

static void mark_crack(sediment_chunk *chunk, varve_ivec3 at) {
    instance_block *block =
        &chunk->derived->instances.blocks[sediment_block_of(chunk, at.x, at.y, at.z)];
    block->cracks[at.z >> 1 & 7][at.y >> 1 & 7] |= (uint8_t)(1 << (at.x >> 1 & 7));
}

/* Marks where the pieces of a row differ from those one voxel on, along the axis of a bit. */
static void find_cracks(sediment_chunk *chunk, varve_ivec3 at, int axis_bit) {
    varve_ivec3 next = offset_by(at, axis_bit, 1);
    if (!sediment_inside(chunk, next.x, next.y, next.z)) {
        return;
    }
    const uint16_t *own = chunk->piece + sediment_index(chunk, 0, at.y, at.z);
    const uint16_t *other = chunk->piece + sediment_index(chunk, next.x, next.y, next.z);
    int32_t count = chunk->count.x - next.x;
    for (int32_t first = 0; first < count; first += VARVE_BLOCK) {
        int32_t end = first + VARVE_BLOCK < count ? first + VARVE_BLOCK : count;
        if (end - first == VARVE_BLOCK &&
            memcmp(own + first, other + first, VARVE_BLOCK * sizeof *own) == 0) {
            continue;
        }
        for (at.x = first; at.x < end; at.x++) {
            if (own[at.x] != other[at.x]) {
                mark_crack(chunk, at);
                mark_crack(chunk, offset_by(at, axis_bit, 1));
            }
        }
    }
}

/* A voxel bears on its own cell and the next. */
static const varve_ivec3 reach = {2, 2, 2};

varve_status sediment_instances_build(varve_context *context, sediment_chunk *chunk) {
    instance_block *blocks =
        varve_alloc(chunk->derived->memory, chunk->block_count, sizeof *blocks);
    if (!blocks) {
        return VARVE_NO_MEMORY;
    }
    chunk->derived->instances.blocks = blocks;
    for (int32_t z = 0; z < chunk->count.z && chunk->piece; z++) {
        for (int32_t y = 0; y < chunk->count.y; y++) {
            for (int axis = 0; axis < 3; axis++) {
                find_cracks(chunk, (varve_ivec3){0, y, z}, 1 << axis);
            }
        }
    }
    VARVE_TRY(sediment_patch_surface(chunk, reach));
    return update_patches(context, chunk);
}

varve_status sediment_instances_update(varve_context *context, sediment_chunk *chunk) {
    VARVE_TRY(sediment_patch_touches(chunk, reach));
    return update_patches(context, chunk);
}

static void place_corners(const sediment_chunk *chunk, const instance *source,
                          float corners[8][3]) {
    for (int corner = 0; corner < 8; corner++) {
        varve_ivec3 own =
            offset_by(sediment_coordinates(source->cell), nearest_voxel(source->voxels, corner), 1);
        int32_t low[3] = {own.x, own.y, own.z};
        for (int axis = 0; axis < 3; axis++) {
            float gap = source->seams[axis] >> corner & 1 ? SEAM_GAP : 0;
            float top = axis == 1 ? (float)source->height / SEDIMENT_FULL : 1;
            corners[corner][axis] = (float)low[axis] + (corner >> axis & 1 ? top - gap : gap);
        }
        if (chunk->derived->smooth) {
            sediment_smooth_corner(chunk, offset_by(own, corner, 1), corners[corner]);
        }
    }
}

static char *write_instance(const varve_view *view, const instance *source, const size_t low[],
                            const size_t high[], char *out) {
    if (view->rank == 1) {
        memcpy(out, &source->piece, sizeof source->piece);
        return out + sizeof source->piece;
    }
    float corners[8][3];
    place_corners(view->source, source, corners);
    for (size_t corner = low[1]; corner < high[1]; corner++) {
        for (size_t axis = low[2]; axis < high[2]; axis++, out += sizeof(float)) {
            memcpy(out, &corners[corner][axis], sizeof(float));
        }
    }
    return out;
}

static bool read_rows(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    const sediment_chunk *chunk = view->source;
    size_t first = 0;
    for (const instance_block *block = chunk->derived->instances.blocks; first < high[0]; block++) {
        size_t end = first + block->list.count;
        for (size_t row = first > low[0] ? first : low[0]; row < end && row < high[0]; row++) {
            out = write_instance(view, &block->list.items[row - first], low, high, out);
        }
        first = end;
    }
    return true;
}

void sediment_instances_publish(const sediment_chunk *chunk, varve_publisher *publisher) {
    const varve_array *arrays = varve_sediment_subsystem.arrays;
    varve_view view = sediment_grid_view(chunk, &arrays[SEDIMENT_ARRAY_INSTANCES]);
    view.shape[0] = chunk->derived->instances.count;
    view.shape[1] = 8;
    view.shape[2] = 3;
    view.read = read_rows;
    view.source = chunk;
    view.stamp = chunk->derived->instances.stamp;
    varve_publish(publisher, &view);

    view.array = &arrays[SEDIMENT_ARRAY_INSTANCE_PIECE];
    view.rank = 1;
    view.shape[1] = view.shape[2] = 0;
    varve_publish(publisher, &view);
}
