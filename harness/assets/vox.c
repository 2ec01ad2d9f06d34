/* MagicaVoxel files: the visible voxels of the scene's first frame, turned so that y is up. */
#include "assets/assets.h"
#include "no_memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_VOXELS = 1 << 25, /* of all visible instances */
    MAX_VISITS = 1 << 20, /* of nodes, which a scene may share */
    MAX_DEPTH = 256,
    MAX_SHIFT = 1 << 20,
    NO_TURN = 4,
};

/* Once `failed`, a reader gives only zeros. */
typedef struct reader {
    const uint8_t *at;
    size_t left;
    bool failed;
} reader;

typedef struct model {
    int32_t size[3];
    const uint8_t *voxels; /* x, y, z and colour */
    size_t count;
} model;

typedef struct transform {
    int32_t rows[3][3];
    int32_t shift[3];
} transform;

typedef struct node {
    int32_t id;
    bool hidden, is_shape;
    int32_t layer;
    transform local;
    reader children; /* node ids, or a shape's one model */
} node;

typedef struct scene {
    varve_memory *memory;
    varve_error *error;
    int32_t size[3];
    bool sized;
    VARVE_LIST(model) models;
    VARVE_LIST(node) nodes;
    VARVE_LIST(int32_t) hidden_layers;
    size_t visits, count;
    varve_voxel *voxels; /* NULL while they are only being counted */
} scene;

/* The attributes that matter here. */
typedef struct attributes {
    bool hidden;
    int32_t turn, frame;
    int32_t shift[3];
} attributes;

static reader take(reader *from, size_t count, size_t size) {
    if (from->failed || count > from->left / size) {
        from->failed = true;
        return (reader){.failed = true};
    }
    reader part = {from->at, count * size, false};
    from->at += part.left;
    from->left -= part.left;
    return part;
}

static uint32_t take_count(reader *from) {
    const uint8_t *at = take(from, 4, 1).at;
    return at ? at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24 : 0;
}

static int32_t take_integer(reader *from) {
    return (int32_t)take_count(from);
}

static bool is(reader text, const char *word) {
    return text.left == strlen(word) && memcmp(text.at, word, text.left) == 0;
}

/* Whole numbers with spaces between them. */
static bool parse_integers(reader text, int32_t *numbers, size_t count) {
    char copy[64] = "", *at = copy;
    if (text.left == 0 || text.left >= sizeof copy) {
        return false;
    }
    memcpy(copy, text.at, text.left);
    for (size_t i = 0; i < count; i++) {
        char *end;
        long number = strtol(at, &end, 10);
        if (end == at || number < -MAX_SHIFT || number > MAX_SHIFT) {
            return false;
        }
        numbers[i] = (int32_t)number;
        at = end;
    }
    return at[strspn(at, " ")] == '\0';
}

static attributes take_attributes(reader *from) {
    attributes found = {.turn = NO_TURN};
    for (uint32_t left = take_count(from); left > 0 && !from->failed; left--) {
        reader key = take(from, take_count(from), 1);
        reader value = take(from, take_count(from), 1);
        found.hidden |= is(key, "_hidden") && is(value, "1");
        from->failed |= (is(key, "_r") && !parse_integers(value, &found.turn, 1)) ||
                        (is(key, "_f") && !parse_integers(value, &found.frame, 1)) ||
                        (is(key, "_t") && !parse_integers(value, found.shift, 3));
    }
    return found;
}

/* A turn is a byte: two bits for where each of the first two rows has its 1, then three signs. */
static bool make_transform(const attributes *frame, transform *made) {
    int32_t first = frame->turn & 3, second = frame->turn >> 2 & 3;
    if (first == 3 || second == 3 || first == second) {
        return false;
    }
    *made = (transform){.shift = {frame->shift[0], frame->shift[1], frame->shift[2]}};
    const int32_t columns[3] = {first, second, 3 - first - second};
    for (int row = 0; row < 3; row++) {
        made->rows[row][columns[row]] = frame->turn >> (4 + row) & 1 ? -1 : 1;
    }
    return true;
}

/* ---- Chunks --------------------------------------------------------------------------------- */

static void read_transform(reader *chunk, node *made) {
    made->children = take(chunk, 1, 4);
    take_integer(chunk); /* reserved */
    made->layer = take_integer(chunk);
    int32_t earliest = INT32_MAX;
    for (uint32_t left = take_count(chunk); left > 0 && !chunk->failed; left--) {
        attributes frame = take_attributes(chunk);
        if (frame.frame < earliest) {
            earliest = frame.frame;
            chunk->failed |= !make_transform(&frame, &made->local);
        }
    }
}

static void read_shape(reader *chunk, node *made) {
    made->is_shape = true;
    int32_t earliest = INT32_MAX;
    for (uint32_t left = take_count(chunk); left > 0 && !chunk->failed; left--) {
        reader id = take(chunk, 1, 4);
        int32_t frame = take_attributes(chunk).frame;
        if (frame < earliest) {
            earliest = frame;
            made->children = id;
        }
    }
}

static bool read_node(scene *world, reader name, reader *chunk) {
    node made = {.id = take_integer(chunk), .layer = -1};
    made.hidden = take_attributes(chunk).hidden;
    make_transform(&(attributes){.turn = NO_TURN}, &made.local);
    if (is(name, "nTRN")) {
        read_transform(chunk, &made);
    } else if (is(name, "nSHP")) {
        read_shape(chunk, &made);
    } else {
        made.children = take(chunk, take_count(chunk), 4);
    }
    return VARVE_PUSH(world->memory, &world->nodes, made);
}

/* False if memory ran out. Chunks of other names, such as materials, are passed over. */
static bool read_chunk(scene *world, reader name, reader *chunk) {
    if (is(name, "SIZE")) {
        for (size_t axis = 0; axis < 3; axis++) {
            world->size[axis] = take_integer(chunk);
            chunk->failed |= world->size[axis] < 0 || world->size[axis] > MAX_SHIFT;
        }
        world->sized = true;
    } else if (is(name, "XYZI")) {
        reader voxels = take(chunk, take_count(chunk), 4);
        model made = {{world->size[0], world->size[1], world->size[2]}, voxels.at, voxels.left / 4};
        chunk->failed |= !world->sized;
        return VARVE_PUSH(world->memory, &world->models, made);
    } else if (is(name, "LAYR")) {
        int32_t id = take_integer(chunk);
        return !take_attributes(chunk).hidden ||
               VARVE_PUSH(world->memory, &world->hidden_layers, id);
    } else if (is(name, "nTRN") || is(name, "nGRP") || is(name, "nSHP")) {
        return read_node(world, name, chunk);
    }
    return true;
}

static varve_status read_chunks(scene *world, const uint8_t *bytes, size_t size) {
    reader file = {bytes, size, false};
    if (!is(take(&file, 4, 1), "VOX ")) {
        return varve_error_set(world->error, VARVE_BAD_INPUT, "this is not a MagicaVoxel file");
    }
    take_count(&file); /* the version, which has never changed what is read here */
    bool has_main = is(take(&file, 4, 1), "MAIN");
    uint32_t own = take_count(&file), children = take_count(&file);
    take(&file, own, 1);
    reader rest = take(&file, children, 1);
    while (rest.left > 0 && !rest.failed && has_main) {
        size_t offset = (size_t)(rest.at - bytes);
        reader name = take(&rest, 4, 1);
        own = take_count(&rest);
        children = take_count(&rest);
        reader chunk = take(&rest, own, 1);
        take(&rest, children, 1);
        if (!rest.failed && !read_chunk(world, name, &chunk)) {
            return VARVE_NO_MEMORY;
        }
        if (chunk.failed && !rest.failed) {
            return varve_error_set(world->error, VARVE_BAD_INPUT,
                                   "the %.4s chunk at byte %zu is malformed", (const char *)name.at,
                                   offset);
        }
    }
    if (rest.failed || world->models.count == 0) {
        return varve_error_set(world->error, VARVE_BAD_INPUT, "the MagicaVoxel file %s",
                               rest.failed ? "is cut short" : "holds no model");
    }
    return VARVE_OK;
}

/* ---- The scene ------------------------------------------------------------------------------ */

static int32_t dot(const int32_t *a, const int32_t *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static transform compose(const transform *outer, const transform *inner) {
    transform both;
    for (size_t row = 0; row < 3; row++) {
        for (size_t i = 0; i < 3; i++) {
            const int32_t column[] = {inner->rows[0][i], inner->rows[1][i], inner->rows[2][i]};
            both.rows[row][i] = dot(outer->rows[row], column);
        }
        both.shift[row] = outer->shift[row] + dot(outer->rows[row], inner->shift);
    }
    return both;
}

static varve_status place_model(scene *world, uint32_t index, const transform *where) {
    if (index >= world->models.count) {
        return varve_error_set(world->error, VARVE_BAD_INPUT,
                               "the scene shows model %u, which the file does not have", index);
    }
    const model *shown = &world->models.items[index];
    if (shown->count > MAX_VOXELS - world->count) {
        return varve_error_set(world->error, VARVE_BAD_INPUT, "the scene shows over %d voxels",
                               MAX_VOXELS);
    }
    if (world->voxels == NULL) {
        world->count += shown->count;
        return VARVE_OK;
    }
    for (size_t i = 0; i < shown->count; i++) {
        /* A model turns about the corner at half its size, so voxels' centres are in halves. */
        const uint8_t *voxel = shown->voxels + 4 * i;
        int32_t centre[3], at[3];
        for (size_t axis = 0; axis < 3; axis++) {
            centre[axis] = 2 * (voxel[axis] - shown->size[axis] / 2) + 1;
        }
        for (size_t axis = 0; axis < 3; axis++) {
            at[axis] = (dot(where->rows[axis], centre) - 1) / 2 + where->shift[axis];
        }
        if (voxel[3] != 0) {
            world->voxels[world->count++] = (varve_voxel){at[0], at[2], -1 - at[1], voxel[3]};
        }
    }
    return VARVE_OK;
}

/* For ids, and for nodes, which start with theirs. */
static int by_id(const void *a, const void *b) {
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

static varve_status visit_node(scene *world, int32_t id, const transform *above, int depth) {
    const node *found = bsearch(&id, world->nodes.items, world->nodes.count, sizeof *found, by_id);
    if (found == NULL) {
        return varve_error_set(world->error, VARVE_BAD_INPUT,
                               "the scene refers to node %d, which the file does not have", id);
    }
    if (depth > MAX_DEPTH || ++world->visits > MAX_VISITS) {
        return varve_error_set(world->error, VARVE_BAD_INPUT,
                               "the scene has a loop, or over %d levels or %d nodes", MAX_DEPTH,
                               MAX_VISITS);
    }
    if (found->hidden || (world->hidden_layers.count > 0 &&
                          bsearch(&found->layer, world->hidden_layers.items,
                                  world->hidden_layers.count, sizeof id, by_id) != NULL)) {
        return VARVE_OK;
    }
    transform where = compose(above, &found->local);
    for (reader children = found->children; children.left > 0;) {
        VARVE_TRY(found->is_shape ? place_model(world, take_count(&children), &where)
                                  : visit_node(world, take_integer(&children), &where, depth + 1));
    }
    return VARVE_OK;
}

/* Without a scene, any models after the first are frames of an animation. */
static varve_status visit_scene(scene *world) {
    transform root;
    make_transform(&(attributes){.turn = NO_TURN}, &root);
    world->visits = world->count = 0;
    return world->nodes.count > 0 ? visit_node(world, 0, &root, 0) : place_model(world, 0, &root);
}

static varve_status read_scene(scene *world, const uint8_t *bytes, size_t size) {
    VARVE_TRY(read_chunks(world, bytes, size));
    if (world->hidden_layers.count > 1) {
        qsort(world->hidden_layers.items, world->hidden_layers.count, sizeof(int32_t), by_id);
    }
    if (world->nodes.count > 1) {
        qsort(world->nodes.items, world->nodes.count, sizeof(node), by_id);
    }
    for (size_t i = 1; i < world->nodes.count; i++) {
        if (world->nodes.items[i].id == world->nodes.items[i - 1].id) {
            return varve_error_set(world->error, VARVE_BAD_INPUT, "the scene has node %d twice",
                                   world->nodes.items[i].id);
        }
    }
    VARVE_TRY(visit_scene(world));
    world->voxels = varve_alloc(world->memory, world->count, sizeof *world->voxels);
    return world->voxels ? visit_scene(world) : VARVE_NO_MEMORY;
}

varve_status asset_decode_vox(varve_memory *memory, const asset_file *file, varve_asset *asset,
                              varve_error *error) {
    const uint8_t *bytes = file->bytes;
    size_t size = file->size;
    scene world = {.memory = memory, .error = error};
    varve_status status = read_scene(&world, bytes, size);
    varve_list_free(&world.models);
    varve_list_free(&world.nodes);
    varve_list_free(&world.hidden_layers);
    asset->voxels = world.voxels;
    asset->voxel_count = world.count;
    return status == VARVE_NO_MEMORY ? no_memory(error) : status;
}
