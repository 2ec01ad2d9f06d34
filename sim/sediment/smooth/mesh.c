/* Meshes the blocks in which fill changed: the kernel's surface net, grooved where pieces meet, and
 * split along its sharp edges. */
#include "sediment/derived/kernel.h"

#include <string.h>

/* A sharp vertex takes the normal of each triangle that it is in, and so is split. This tag on its
 * cell says that it is in one already. */
enum { TAKEN = SMOOTH_SHARP << 1 };

typedef struct mesher {
    const sediment_chunk *chunk;
    smooth_block *block;
    smooth_net *net;
} mesher;

static varve_vec3 position_of(const mesher *m, uint32_t number) {
    const float *at = m->block->vertices.items[number].position;
    return varve_mul(varve_v3(at[0], at[1], at[2]), m->chunk->derived->smooth->edges);
}

/* The triangle on three tagged numbers. One with no area leaves the normals as they are. There must
 * be room for three more vertices. */
static smooth_triangle split_sharp(const mesher *m, uint32_t a, uint32_t b, uint32_t c) {
    smooth_block *block = m->block;
    smooth_triangle made = {{a & SMOOTH_UNTAGGED, b & SMOOTH_UNTAGGED, c & SMOOTH_UNTAGGED}};
    uint32_t sharp = a / SMOOTH_SHARP | b / SMOOTH_SHARP << 1 | c / SMOOTH_SHARP << 2;
    varve_vec3 first = position_of(m, made.corners[0]);
    varve_vec3 way = varve_cross(varve_sub(position_of(m, made.corners[1]), first),
                                 varve_sub(position_of(m, made.corners[2]), first));
    double square = varve_dot(way, way);
    way = varve_scale(way, 1 / sqrt(varve_max(square, 1e-8)));
    const float normal[3] = {(float)way.x, (float)way.y, (float)way.z};
    for (; sharp != 0; sharp &= sharp - 1) {
        uint32_t *number = &made.corners[bits_lowest32(sharp)];
        uint16_t *cell = &m->net->cells[*number];
        smooth_vertex vertex = block->vertices.items[*number];
        if (square > 1e-8) {
            memcpy(vertex.normal, normal, sizeof normal);
        }
        bool taken = *cell & TAKEN;
        *cell |= TAKEN;
        *number = taken ? (uint32_t)block->vertices.count : *number;
        block->vertices.count += taken;
        block->vertices.items[*number] = vertex;
    }
    return made;
}

/* An edge that crosses a quad must be its diagonal. */
static void split_quad(const mesher *m, smooth_triangle out[2]) {
    uint32_t a = out[0].corners[0], b = out[0].corners[1], c = out[0].corners[2],
             d = out[1].corners[2];
    bool turned = b & d & SMOOTH_SHARP;
    out[0] = split_sharp(m, a, b, turned ? d : c);
    out[1] = split_sharp(m, turned ? b : a, c, d);
}

static void cut_seams(const sediment_chunk *chunk, uint32_t number, smooth_net *net) {
    const smooth_block *block = &chunk->derived->smooth->blocks[number];
    varve_ivec3 origin = smooth_origin(chunk, number);
    for (size_t i = 0; i < net->cell_count; i++) {
        int32_t cell = net->cells[i] & SMOOTH_UNTAGGED;
        if (block->seams[cell / SMOOTH_SIDE] >> cell % SMOOTH_SIDE & 1 &&
            smooth_cut_seam(chunk, ivec3_add(origin, smooth_coordinates(cell)),
                            net->cells[i] & SMOOTH_SHARP, &block->vertices.items[i])) {
            net->cells[i] |= SMOOTH_SHARP;
        }
    }
}

/* `numbers` is room for a value for each cell of the window. */
static void triangulate(const mesher *m, uint16_t *numbers) {
    const sediment_derived *derived = m->chunk->derived;
    const smooth_net *net = m->net;
    smooth_block *block = m->block;
    size_t faces = net->face_counts[0] + net->face_counts[1] + net->face_counts[2];
    if (!VARVE_RESERVE(derived->memory, &block->faces, faces) ||
        !VARVE_RESERVE(derived->memory, &block->triangles, 2 * (faces + SMOOTH_SPARE))) {
        return;
    }
    for (size_t i = 0; i < net->cell_count; i++) {
        numbers[net->cells[i] & SMOOTH_UNTAGGED] = (uint16_t)(i | (net->cells[i] & SMOOTH_SHARP));
    }
    for (int axis = 0; axis < 3; axis++) {
        uint16_t sharp[SMOOTH_MAX_FACES + SMOOTH_SPARE];
        smooth_triangle *out = block->triangles.items + 2 * block->faces.count;
        size_t count = derived->kernel->join_faces(net, axis, numbers, out, sharp);
        if (!VARVE_RESERVE(derived->memory, &block->vertices, block->vertices.count + 6 * count)) {
            return;
        }
        for (size_t i = 0; i < count; i++) {
            split_quad(m, out + 2 * sharp[i]);
        }
        memcpy(block->faces.items + block->faces.count, net->faces[axis],
               net->face_counts[axis] * sizeof *block->faces.items);
        block->faces.count += net->face_counts[axis];
    }
    block->triangles.count = 2 * faces;
}

/* `rows` hold every voxel that may have a face. */
static void mesh_block(const sediment_chunk *chunk, uint32_t number, ibox rows) {
    const sediment_derived *derived = chunk->derived;
    smooth_block *block = &derived->smooth->blocks[number];
    smooth_window window;
    smooth_net net;
    derived->kernel->sample(chunk, number, rows, &window);
    derived->kernel->find_cells(&window, rows, &net);
    if (net.cell_count == 0) {
        return;
    }
    block->cells = block->cells ? block->cells : varve_alloc(derived->memory, 1, sizeof net.set);
    if (!block->cells ||
        !VARVE_RESERVE(derived->memory, &block->vertices, net.cell_count + SMOOTH_SPARE)) {
        return;
    }
    block->vertices.count = net.cell_count;
    derived->kernel->place_vertices(chunk, number, &window, &net, block->vertices.items);
    *block->cells = net.set;
    block->rows = net.rows;
    if (block->seams) {
        cut_seams(chunk, number, &net);
    }
    /* The window has done its work, and is in the cache. */
    triangulate(&(mesher){chunk, block, &net}, window.blurred);
}

static void update_patch(sediment_chunk *chunk, const sediment_patch *patch) {
    sediment_derived *derived = chunk->derived;
    smooth_block *block = &derived->smooth->blocks[patch->block];
    /* A face either is near a change, or was there before. */
    ibox rows =
        ibox_move(patch->box, ivec3_sub(ivec3(0, 0, 0), smooth_origin(chunk, patch->block)));
    rows = block->faces.count > 0 ? ibox_union(rows, block->rows) : rows;
    block->vertices.count = block->triangles.count = block->faces.count = 0;
    block->stamp = derived->sdf.stamps[patch->block] = derived->sdf.stamp;
    if (chunk->block_filled[patch->block] > 0) {
        mesh_block(chunk, patch->block, rows);
    }
    if (block->triangles.count == 0) {
        varve_list_free(&block->vertices);
        varve_list_free(&block->triangles);
        varve_list_free(&block->faces);
    }
}

static varve_status update_patches(varve_context *context, sediment_chunk *chunk) {
    chunk->derived->sdf.stamp = chunk->derived->instances.stamp = context->stamp;
    return sediment_run_patches(context, chunk, update_patch);
}

varve_status sediment_smooth_build(varve_context *context, sediment_chunk *chunk) {
    sediment_derived *derived = chunk->derived;
    VARVE_TRY(smooth_bake(context, chunk));
    derived->patches.count = 0;
    for (uint32_t block = 0; block < chunk->block_count; block++) {
        if (!VARVE_PUSH(derived->memory, &derived->patches,
                        (sediment_patch){block, sediment_block_box(chunk, block)})) {
            return VARVE_NO_MEMORY;
        }
    }
    return update_patches(context, chunk);
}

varve_status sediment_smooth_update(varve_context *context, sediment_chunk *chunk) {
    VARVE_TRY(sediment_patch_changes(chunk, ivec3(SMOOTH_HALO, SMOOTH_HALO, SMOOTH_HALO)));
    varve_count(context, SEDIMENT_COUNTER_MESHED_BLOCKS, chunk->derived->patches.count);
    return update_patches(context, chunk);
}
