/* Samples the sculpt's true shape once: a distance for each voxel near its surface, and for each
 * cell on it the point that dual contouring gives (Ju et al. 2002), which keeps edges sharp. */
#include "sediment/derived/kernel.h"

#include <stdlib.h>
#include <string.h>

/* Normals that differ by more than about 35 degrees in one cell make an edge. */
#define SHARP_COSINE 0.82

/* Draws the point towards the plain vertex, along the ways that the planes leave free. */
#define DAMPING 0.05

static bool is_sculpted(const sediment_chunk *chunk, varve_ivec3 at) {
    return sediment_inside(chunk, at.x, at.y, at.z) && sediment_bit(chunk, chunk->sculpted, at);
}

static varve_vec3 centre_of(const sediment_chunk *chunk, varve_ivec3 at) {
    return smooth_to_sculpt(chunk, varve_v3(at.x + 0.5, at.y + 0.5, at.z + 0.5));
}

static bool is_at_surface(const sediment_chunk *chunk, varve_ivec3 at, bool sculpted) {
    ibox around = ibox_around(at, 1);
    IBOX_EACH(other, around) {
        if (is_sculpted(chunk, other) != sculpted) {
            return true;
        }
    }
    return false;
}

static int16_t sample_distance(const smooth_csg *csg, varve_ivec3 at) {
    const sediment_chunk *chunk = csg->chunk;
    bool sculpted = is_sculpted(chunk, at);
    double band = chunk->def.sdf_band;
    double size = varve_min(fabs(smooth_csg_distance(csg, centre_of(chunk, at), NULL)), band);
    /* Where two shapes lie flush, the distance falls to zero though no surface is there. */
    size = size < 1 && !is_at_surface(chunk, at, sculpted) ? band : size;
    int32_t fixed = (int32_t)(size * SMOOTH_DISTANCE_ONE + 0.5);
    return (int16_t)(!sculpted ? fixed : fixed > 0 ? -fixed : -1);
}

/* The surface's tangent plane where it crosses from an inner point to an outer one. `t` is a guess,
 * which bisection mends where the distance is not linear. */
static varve_vec3 find_crossing(const smooth_csg *csg, varve_vec3 inner, varve_vec3 outer, double t,
                                varve_vec3 *normal) {
    double low = 0, high = 1;
    for (int turn = 0;; turn++) {
        varve_vec3 point = varve_lerp(inner, outer, t);
        double distance = smooth_csg_distance(csg, point, normal);
        if (fabs(distance) < 0.01 || turn == 8) {
            return varve_advance(point, *normal, -varve_clamp(distance, -0.01, 0.01));
        }
        *(distance < 0 ? &low : &high) = t;
        t = (low + high) / 2;
    }
}

/* Hermite data: a point and a normal for each edge of a cell that the surface crosses. */
typedef struct planes {
    varve_vec3 points[12], normals[12];
    int count;
} planes;

static planes find_planes(const smooth_csg *csg, const int16_t *distances, varve_ivec3 origin,
                          int32_t cell) {
    planes found = {.count = 0};
    for (int corner = 0; corner < 8; corner++) {
        for (int axis = 0; axis < 3; axis++) {
            int32_t inner = cell + smooth_corner(corner),
                    outer = cell + smooth_corner(corner ^ 1 << axis);
            if (distances[inner] < 0 && distances[outer] >= 0) {
                found.points[found.count] = find_crossing(
                    csg, centre_of(csg->chunk, ivec3_add(origin, smooth_coordinates(inner))),
                    centre_of(csg->chunk, ivec3_add(origin, smooth_coordinates(outer))),
                    (double)distances[inner] / (distances[inner] - distances[outer]),
                    &found.normals[found.count]);
                found.count++;
            }
        }
    }
    return found;
}

/* Least squares of the distances to the planes, by iterated Tikhonov regularisation. Each step
 * solves (sum of n n^T + damping I) step = sum of n (n . (p - x)), by Cramer's rule. */
static varve_vec3 fit_point(const planes *p, varve_vec3 point) {
    varve_vec3 x = {DAMPING, 0, 0}, y = {0, DAMPING, 0}, z = {0, 0, DAMPING};
    for (int i = 0; i < p->count; i++) {
        x = varve_advance(x, p->normals[i], p->normals[i].x);
        y = varve_advance(y, p->normals[i], p->normals[i].y);
        z = varve_advance(z, p->normals[i], p->normals[i].z);
    }
    varve_axes adjugate = {varve_cross(y, z), varve_cross(z, x), varve_cross(x, y)};
    for (int turn = 0; turn < 3; turn++) {
        varve_vec3 pull = {0, 0, 0};
        for (int i = 0; i < p->count; i++) {
            pull = varve_advance(pull, p->normals[i],
                                 varve_dot(p->normals[i], varve_sub(p->points[i], point)));
        }
        point = varve_advance(point, varve_rotate(&adjugate, pull), 1 / varve_dot(x, adjugate.x));
    }
    return point;
}

static int16_t to_fixed(double value) {
    return (int16_t)floor(varve_clamp(value, -1, 1) * SMOOTH_FEATURE_ONE + 0.5);
}

static smooth_feature feature_of(const smooth_csg *csg, const planes *p,
                                 const smooth_vertex *plain) {
    smooth_feature feature = {.tag = 0};
    for (int i = 0; i < p->count; i++) {
        for (int j = 0; j < i; j++) {
            feature.tag |=
                varve_dot(p->normals[i], p->normals[j]) < SHARP_COSINE ? SMOOTH_SHARP : 0;
        }
    }
    const float *at = plain->position;
    varve_vec3 from = smooth_to_sculpt(csg->chunk, varve_v3(at[0], at[1], at[2]));
    varve_vec3 to = fit_point(p, from), normal;
    double distance = smooth_csg_distance(csg, to, &normal);
    if (varve_dot(normal, p->normals[0]) < SHARP_COSINE) {
        normal = p->normals[0]; /* that was another shape's, which lies flush */
    } else if (feature.tag != SMOOTH_SHARP) {
        to = varve_advance(to, normal, -distance); /* tangent planes meet outside a curve */
    }
    for (int axis = 0; axis < 3; axis++) {
        double edge = varve_component(csg->chunk->derived->smooth->edges, axis);
        feature.axes[axis].offset = to_fixed(varve_component(varve_sub(to, from), axis) / edge);
        feature.axes[axis].normal = to_fixed(varve_component(normal, axis));
    }
    return feature;
}

/* Within a 256th of a voxel, and about a degree. */
static bool changes_nothing(const smooth_feature *feature, const smooth_vertex *plain) {
    bool same = feature->tag == 0;
    for (int axis = 0; axis < 3; axis++) {
        int turn = feature->axes[axis].normal - to_fixed(plain->normal[axis]);
        same = same && abs(feature->axes[axis].offset) < SMOOTH_FEATURE_ONE / 256 &&
               abs(turn) < SMOOTH_FEATURE_ONE / 64;
    }
    return same;
}

/* Every cell that the surface crosses, even where its faces are all a neighbour's: melting may give
 * this block one there, and the two must agree on the vertex. */
static void list_crossed_cells(const int16_t *distances, smooth_net *net) {
    net->cell_count = 0;
    const ibox cells = ibox_cube(ivec3(1, 1, 1), VARVE_BLOCK + 1);
    IBOX_EACH(at, cells) {
        int32_t cell = smooth_index(at);
        int inner = 0;
        for (int corner = 0; corner < 8; corner++) {
            inner += distances[cell + smooth_corner(corner)] < 0;
        }
        if (inner > 0 && inner < 8) {
            net->cells[net->cell_count++] = (uint16_t)cell;
        }
    }
    for (size_t i = 0; i < SMOOTH_SPARE && net->cell_count > 0; i++) {
        net->cells[net->cell_count + i] = net->cells[0];
    }
}

/* The block must have no `baked` yet, so that its vertices are the plain ones. */
static void bake_features(const smooth_csg *csg, uint32_t block, smooth_baked *baked) {
    const sediment_chunk *chunk = csg->chunk;
    smooth_window window;
    for (size_t i = 0; i < SMOOTH_WINDOW; i++) {
        window.level[i] = smooth_level_of(baked->distances[i]);
    }
    smooth_net net;
    list_crossed_cells(baked->distances, &net);
    varve_memory *memory = chunk->derived->memory;
    smooth_vertex *plain = varve_alloc(memory, net.cell_count + SMOOTH_SPARE, sizeof *plain);
    if (!plain) {
        return;
    }
    chunk->derived->kernel->place_vertices(chunk, block, &window, &net, plain);
    for (size_t i = 0; i < net.cell_count; i++) {
        planes found =
            find_planes(csg, baked->distances, smooth_origin(chunk, block), net.cells[i]);
        smooth_feature feature = feature_of(csg, &found, &plain[i]);
        if (!changes_nothing(&feature, &plain[i]) &&
            VARVE_RESERVE(memory, &baked->cells, baked->cells.count + 1 + SMOOTH_SPARE) &&
            VARVE_PUSH(memory, &baked->features, feature)) {
            baked->cells.items[baked->cells.count++] = net.cells[i];
            memset(baked->cells.items + baked->cells.count, 0, SMOOTH_SPARE * sizeof(uint16_t));
        }
    }
    varve_free(plain);
}

static void bake_block(void *user, size_t number, uint32_t worker) {
    (void)worker;
    const sediment_chunk *chunk = user;
    sediment_smooth *smooth = chunk->derived->smooth;
    uint32_t block = (uint32_t)number;
    if (chunk->piece) {
        smooth_find_seams(chunk, block);
    }

    varve_ivec3 origin = smooth_origin(chunk, block);
    varve_vec3 centre = smooth_to_sculpt(chunk, ivec3_point(ivec3_offset(origin, SMOOTH_SIDE / 2)));
    double radius = varve_length(smooth->edges) * SMOOTH_SIDE / 2 + chunk->def.sdf_band;
    smooth_csg csg;
    smooth_csg_near(chunk, centre, radius, &csg);
    if (fabs(smooth_csg_distance(&csg, centre, NULL)) > radius) {
        return;
    }
    int16_t distances[SMOOTH_WINDOW];
    int32_t band = chunk->def.sdf_band * SMOOTH_DISTANCE_ONE;
    bool varies = false;
    for (int32_t i = 0; i < SMOOTH_WINDOW; i++) {
        distances[i] = sample_distance(&csg, ivec3_add(origin, smooth_coordinates(i)));
        varies |= distances[i] != (distances[0] < 0 ? -band : band);
    }
    smooth_baked *baked = varies ? varve_alloc(chunk->derived->memory, 1, sizeof *baked) : NULL;
    if (baked) {
        memcpy(baked->distances, distances, sizeof distances);
        bake_features(&csg, block, baked);
        smooth->blocks[block].baked = baked;
    }
}

varve_status smooth_bake(varve_context *context, sediment_chunk *chunk) {
    varve_memory *memory = chunk->derived->memory;
    size_t count = chunk->def.sculpt.count, fractures = 0;
    sediment_smooth *smooth = varve_alloc(memory, 1, sizeof *smooth);
    if (!smooth) {
        return VARVE_NO_MEMORY;
    }
    smooth->shapes = varve_alloc(memory, count, sizeof *smooth->shapes);
    smooth->fractures = varve_alloc(memory, count, sizeof *smooth->fractures);
    smooth->blocks = varve_alloc(memory, chunk->block_count, sizeof *smooth->blocks);
    if (!smooth->shapes || !smooth->fractures || !smooth->blocks) {
        return VARVE_NO_MEMORY;
    }
    smooth->unit = sediment_band_voxel(chunk);
    smooth->edges = varve_scale(chunk->spacing, 1 / smooth->unit);
    double scale = chunk->def.scale / smooth->unit;
    for (size_t i = 0; i < count; i++) {
        varve_convex *shape = &smooth->shapes[i];
        *shape = varve_convex_of(&chunk->def.sculpt.items[i].shape);
        shape->centre = varve_scale(shape->centre, scale);
        shape->half = varve_scale(shape->half, scale);
        shape->radius *= scale;
        if (chunk->def.sculpt.items[i].op == SEDIMENT_FRACTURE) {
            smooth->fractures[fractures++] = (uint16_t)i;
        }
    }
    chunk->derived->smooth = smooth;
    varve_parallel(context, chunk->block_count, bake_block, chunk);
    return varve_memory_failed(memory) ? VARVE_NO_MEMORY : VARVE_OK;
}

int16_t smooth_baked_distance(const sediment_chunk *chunk, uint32_t block, int32_t index) {
    const smooth_baked *baked = chunk->derived->smooth->blocks[block].baked;
    if (baked) {
        return baked->distances[index];
    }
    int32_t band = chunk->def.sdf_band * SMOOTH_DISTANCE_ONE;
    bool sculpted = sediment_bit(chunk, chunk->sculpted, sediment_block_corner(chunk, block));
    return (int16_t)(sculpted ? -band : band);
}
