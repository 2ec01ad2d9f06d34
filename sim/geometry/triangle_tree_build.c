/* Builds a triangle tree from the top down, by the binned surface area heuristic (SAH): of the
 * planes between bins of centres, it takes the one with the least sum of area times triangles. */
#include "geometry/bounds.h"
#include "geometry/convex.h"
#include "geometry/triangle_tree.h"
#include "platform/lanes.h"
#include "platform/pages.h"

#include <assert.h>

_Static_assert(LANES == 4, "a box's corner is one vector");

enum {
    BINS = 16,
    FEW = 32,      /* a range of no more triangles gets a quarter of the bins */
    SAMPLES = 512, /* a larger range is judged by about this many of its triangles */
    /* From here ranges are halved, which leaves enough levels for the largest mesh. */
    LAST_SAH_DEPTH = TRIANGLE_TREE_MAX_DEPTH - 26,
};

/* Lanes 0 to 2 are x, y and z. In a triangle's own box, low[3] holds its index plus TAG, which
 * makes the bits those of an ordinary float: arithmetic on subnormal ones is slow. */
typedef struct float_box {
    float_lanes low, high;
} float_box;

#define TAG UINT32_C(0x40000000)

typedef struct range {
    float_box *first;
    uint32_t count;
    float_box box;
} range;

typedef struct builder {
    triangle_tree *tree;
    varve_memory *memory;
    float_box *boxes;
} builder;

static float_box no_box(void) {
    return (float_box){float_lanes_splat(INFINITY), float_lanes_splat(-INFINITY)};
}

static float_box joined(float_box a, float_box b) {
    return (float_box){float_lanes_min(a.low, b.low), float_lanes_max(a.high, b.high)};
}

static float half_area(float_box box) {
    float_lanes size = box.high - box.low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

/* Twice the centre, which orders boxes as well. */
static float_lanes centre_of(const float_box *box) {
    return box->low + box->high;
}

static range range_of(float_box *first, uint32_t count) {
    range made = {first, count, no_box()};
    for (uint32_t i = 0; i < count; i++) {
        made.box = joined(made.box, first[i]);
    }
    return made;
}

/* ---- Splitting ------------------------------------------------------------------------------- */

typedef struct split {
    int axis;
    float at; /* as centre_of measures */
    float cost;
} split;

static float_box spread_of_centres(const range *all, uint32_t stride) {
    float_box spread = no_box();
    for (uint32_t i = 0; i < all->count; i += stride) {
        float_lanes centre = centre_of(&all->first[i]);
        spread = joined(spread, (float_box){centre, centre});
    }
    return spread;
}

static void try_axis(const range *all, uint32_t stride, float_box spread, int axis, split *best) {
    int bins = all->count > FEW ? BINS : BINS / 4;
    float start = spread.low[axis], width = (spread.high[axis] - start) / (float)bins;
    if (!(width > 1e-30F)) {
        return;
    }
    float_box boxes[BINS];
    float counts[BINS] = {0}, costs_above[BINS], per_width = 1 / width;
    for (int bin = 0; bin < bins; bin++) {
        boxes[bin] = no_box();
    }
    for (uint32_t i = 0; i < all->count; i += stride) {
        const float_box *box = &all->first[i];
        int bin = (int)((box->low[axis] + box->high[axis] - start) * per_width);
        bin = bin < bins ? bin : bins - 1;
        boxes[bin] = joined(boxes[bin], *box);
        counts[bin]++;
    }
    /* The first and the last bin are never empty, so no empty box is measured. */
    float_box side = no_box();
    float count = 0;
    for (int bin = bins - 1; bin > 0; bin--) {
        side = joined(side, boxes[bin]);
        count += counts[bin];
        costs_above[bin] = half_area(side) * count;
    }
    side = no_box();
    count = 0;
    for (int bin = 1; bin < bins; bin++) {
        side = joined(side, boxes[bin - 1]);
        count += counts[bin - 1];
        float cost = half_area(side) * count + costs_above[bin];
        if (cost < best->cost) {
            *best = (split){axis, start + width * (float)bin, cost};
        }
    }
}

/* Returns how many come first. Every box is swapped, which costs less than a branch would. */
static uint32_t partition(const range *all, split plane) {
    float_box *boxes = all->first;
    uint32_t lower = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        bool below = boxes[i].low[plane.axis] + boxes[i].high[plane.axis] < plane.at;
        float_box box = boxes[i];
        boxes[i] = boxes[lower];
        boxes[lower] = box;
        lower += below;
    }
    return lower;
}

static uint32_t split_by_area(const range *all) {
    /* An odd stride does not take the same half of every quad. */
    uint32_t stride = all->count / SAMPLES | 1;
    float_box spread = spread_of_centres(all, stride);
    split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        try_axis(all, stride, spread, axis, &best);
    }
    return best.cost < INFINITY ? partition(all, best) : 0;
}

/* Keeps the lower part in `all`, and returns the rest. */
static range split_range(range *all, int depth) {
    uint32_t lower = depth < LAST_SAH_DEPTH ? split_by_area(all) : 0;
    if (lower == 0 || lower == all->count) {
        lower = all->count / 2;
    }
    range rest = range_of(all->first + lower, all->count - lower);
    *all = range_of(all->first, lower);
    return rest;
}

/* ---- Nodes ----------------------------------------------------------------------------------- */

/* The next part to split is the largest, but a leaf only when there is nothing else. Two triangles
 * cost a ray no more than one, so they stay together. */
static range *part_to_split(range *parts, int count) {
    range *best = NULL;
    for (range *part = parts; part < parts + count; part++) {
        bool large = part->count > TRIANGLE_TREE_LEAF_SIZE;
        if (part->count > 2 &&
            (best == NULL || (large != (best->count > TRIANGLE_TREE_LEAF_SIZE)
                                  ? large
                                  : half_area(part->box) > half_area(best->box)))) {
            best = part;
        }
    }
    return best;
}

/* Returns how many children it makes of parts[0]. */
static int divide(range parts[TRIANGLE_TREE_WIDTH], int depth) {
    int count = 1;
    for (range *part;
         count < TRIANGLE_TREE_WIDTH && (part = part_to_split(parts, count)) != NULL;) {
        parts[count++] = split_range(part, depth);
    }
    return count;
}

static bool build_node(const builder *b, range all, int depth) {
    assert(depth < TRIANGLE_TREE_MAX_DEPTH);
    triangle_tree *tree = b->tree;
    range parts[TRIANGLE_TREE_WIDTH] = {all};
    int count = divide(parts, depth);
    triangle_tree_node node = {0};
    for (int i = 0; i < TRIANGLE_TREE_WIDTH; i++) {
        float_box box = i < count ? parts[i].box : no_box();
        for (int axis = 0; axis < 3; axis++) {
            node.planes[2 * axis][i] = box.low[axis] - (float)tree->padding;
            node.planes[2 * axis + 1][i] = box.high[axis] + (float)tree->padding;
        }
    }
    size_t at = tree->nodes.count;
    bool whole = VARVE_PUSH(b->memory, &tree->nodes, node);
    for (int i = 0; i < count && whole; i++) {
        if (parts[i].count <= TRIANGLE_TREE_LEAF_SIZE) {
            uint32_t first = (uint32_t)(parts[i].first - b->boxes);
            tree->nodes.items[at].children[i] =
                TRIANGLE_TREE_LEAF | (first * TRIANGLE_TREE_LEAF_SIZE + parts[i].count - 1);
        } else {
            tree->nodes.items[at].children[i] = (uint32_t)tree->nodes.count;
            whole = build_node(b, parts[i], depth + 1);
        }
    }
    return whole;
}

static float_lanes rounded(varve_vec3 v) {
    return (float_lanes){(float)v.x, (float)v.y, (float)v.z, 0};
}

/* Returns how many triangles have an area. */
static uint32_t list_boxes(const builder *b, const varve_asset *mesh) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        varve_vec3 corners[3];
        float_box box = no_box();
        for (size_t corner = 0; corner < 3; corner++) {
            corners[corner] = mesh->vertices[mesh->triangles[3 * (size_t)i + corner]];
            float_lanes point = rounded(varve_sub(corners[corner], b->tree->centre));
            box = joined(box, (float_box){point, point});
        }
        box.low = (float_lanes)((uint_lanes)box.low | (uint_lanes){0, 0, 0, TAG + i});
        varve_vec3 face = convex_face(corners);
        b->boxes[count] = box;
        count += varve_dot(face, face) > 0;
    }
    return count;
}

/* Most meshes need a node for every nine or ten triangles. */
static bool reserve(const builder *b, uint32_t count) {
    triangle_tree *tree = b->tree;
    if (!VARVE_RESERVE(b->memory, &tree->nodes, count / 8 + 1) ||
        !VARVE_RESERVE(b->memory, &tree->entries, count + 1)) {
        return false;
    }
    platform_prefer_huge_pages(tree->nodes.items,
                               tree->nodes.capacity * sizeof(triangle_tree_node));
    platform_prefer_huge_pages(tree->entries.items, count * sizeof(triangle_tree_entry));
    return true;
}

static void list_entries(const builder *b, const varve_asset *mesh, uint32_t count) {
    triangle_tree_entry *entries = b->tree->entries.items;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t triangle = ((uint_lanes)b->boxes[i].low)[3] - TAG;
        const uint32_t *vertices = &mesh->triangles[3 * (size_t)triangle];
        entries[i] = (triangle_tree_entry){{vertices[0], vertices[1], vertices[2]}, triangle};
    }
    entries[count] = entries[count - 1];
    b->tree->entries.count = count;
}

varve_bounds triangle_tree_bounds(const varve_asset *mesh) {
    varve_bounds box = mesh->triangle_count > 0 ? bounds_empty() : (varve_bounds){0};
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        box = bounds_include(box, mesh->vertices[mesh->triangles[i]]);
    }
    return box;
}

bool triangle_tree_build(triangle_tree *tree, varve_memory *memory, const varve_asset *mesh) {
    assert(mesh->triangle_count <= TRIANGLE_TREE_MOST);
    *tree = (triangle_tree){.vertices = mesh->vertices, .bounds = triangle_tree_bounds(mesh)};
    /* A search rounds by less than 8 units in the last place of the half width. This is 16. */
    varve_vec3 size = bounds_extent(tree->bounds);
    tree->padding = varve_max(varve_component(size, longest_axis(size)) * 0x1p-21, 1e-20);
    tree->centre = bounds_centre(tree->bounds);

    builder b = {tree, memory, varve_alloc(memory, mesh->triangle_count, sizeof(float_box))};
    if (b.boxes == NULL) {
        return false;
    }
    uint32_t count = list_boxes(&b, mesh);
    bool whole = count == 0 || (reserve(&b, count) && build_node(&b, range_of(b.boxes, count), 0));
    if (whole && count > 0) {
        list_entries(&b, mesh, count);
    }
    varve_free(b.boxes);
    return whole;
}

void triangle_tree_free(triangle_tree *tree) {
    varve_list_free(&tree->nodes);
    varve_list_free(&tree->entries);
}
