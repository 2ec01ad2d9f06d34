/* MagicaVoxel files, written here chunk by chunk. */
#include "support.h"

#include "assets/assets.h"

#include <string.h>

typedef struct file {
    uint8_t bytes[2048];
    size_t size, chunk;
} file;

static void put(file *out, const void *bytes, size_t size) {
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
    /* The open chunk, and MAIN around it, grow with whatever is put. */
    uint32_t own = (uint32_t)(out->size - out->chunk - 12), all = (uint32_t)out->size - 20;
    memcpy(out->bytes + out->chunk + 4, &own, out->chunk ? 4 : 0);
    memcpy(out->bytes + 16, &all, 4);
}

#define PUT(out, ...) put(out, (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}))

static void open_chunk(file *out, const char *name) {
    out->chunk = out->size;
    put(out, name, 4);
    PUT(out, 0, 0);
}

/* Keys and values in turn, ending in NULL. */
static void put_attributes(file *out, const char *const *words) {
    int32_t count = 0;
    while (words != NULL && words[count] != NULL) {
        count++;
    }
    PUT(out, count / 2);
    for (int32_t i = 0; i < count; i++) {
        PUT(out, (int32_t)strlen(words[i]));
        put(out, words[i], strlen(words[i]));
    }
}

#define WITH(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A model of one voxel at (x, 0, z), in a box of 4 by 2 by 3. */
static void add_model(file *out, uint8_t x, uint8_t z, uint8_t colour) {
    open_chunk(out, "SIZE");
    PUT(out, 4, 2, 3);
    open_chunk(out, "XYZI");
    PUT(out, 1);
    put(out, (uint8_t[]){x, 0, z, colour}, 4);
}

static file begin(void) {
    file made = {.bytes = "VOX \x96\0\0\0MAIN", .size = 20};
    add_model(&made, 3, 2, 7);
    add_model(&made, 0, 0, 8);
    open_chunk(&made, "rXYZ");
    PUT(&made, 1, 2, 3);
    return made;
}

static void add_transform(file *out, int32_t id, int32_t child, int32_t layer,
                          const char *const *own, const char *const *frame) {
    open_chunk(out, "nTRN");
    PUT(out, id);
    put_attributes(out, own);
    PUT(out, child, -1, layer, 1);
    put_attributes(out, frame);
}

static void add_shape(file *out, int32_t id, int32_t model) {
    open_chunk(out, "nSHP");
    PUT(out, id, 0, 1, model, 0);
}

static varve_status decode(const file *from, size_t size, varve_voxel *voxels, size_t *count) {
    varve_memory *memory = varve_memory_create(NULL);
    varve_asset asset = {0};
    varve_status status =
        asset_decode_vox(memory, &(asset_file){from->bytes, .size = size}, &asset, &test_error);
    if (status == VARVE_OK && voxels != NULL) {
        *count = asset.voxel_count;
        assert_in_range(*count, 0, 4);
        memcpy(voxels, asset.voxels, *count * sizeof *voxels);
    }
    varve_memory_destroy(memory);
    return status;
}

static void assert_voxels(const file *from, const varve_voxel *expected, size_t count) {
    varve_voxel voxels[4];
    size_t found = 0;
    assert_ok(decode(from, from->size, voxels, &found));
    assert_int_equal(found, count);
    assert_memory_equal(voxels, expected, count * sizeof *expected);
}

/* About its pivot (2, 1, 1) the voxel is at (1, -1, 1), and the file's y becomes -z. */
static void without_a_scene_the_first_model_stands_upright_on_its_pivot(void **state) {
    (void)state;
    file made = begin();
    assert_voxels(&made, (varve_voxel[]){{1, 1, 0, 7}}, 1);
}

static void transforms_apply_from_the_shape_outward(void **state) {
    (void)state;
    file made = begin();
    /* 17 is a quarter turn about z. The centre (1.5, -0.5, 1.5) moves to (11.5, -0.5, 1.5), turns
     * to (0.5, 11.5, 1.5) and moves to (0.5, 11.5, 101.5). */
    add_transform(&made, 0, 5, -1, NULL, WITH("_r", "17", "_t", "0 0 100"));
    add_shape(&made, 9, 0);
    add_transform(&made, 5, 9, 0, WITH("_name", "arm"), WITH("_t", "10 0 0"));
    assert_voxels(&made, (varve_voxel[]){{0, 101, -12, 7}}, 1);
}

static void hidden_nodes_and_layers_are_left_out_and_shapes_may_be_shared(void **state) {
    (void)state;
    file made = begin();
    add_transform(&made, 0, 1, -1, NULL, NULL);
    open_chunk(&made, "nGRP");
    PUT(&made, 1, 0, 4, 2, 3, 4, 5);
    add_transform(&made, 2, 6, 0, WITH("_hidden", "0"), NULL);
    add_transform(&made, 3, 6, 0, WITH("_hidden", "1"), WITH("_t", "1 0 0"));
    add_transform(&made, 4, 6, 3, NULL, WITH("_t", "2 0 0"));
    add_transform(&made, 5, 6, 0, NULL, WITH("_r", "20")); /* mirrored in x */
    add_shape(&made, 6, 1);
    open_chunk(&made, "LAYR");
    PUT(&made, 3);
    put_attributes(&made, WITH("_hidden", "1"));
    assert_voxels(&made, (varve_voxel[]){{-2, -1, 0, 8}, {1, -1, 0, 8}}, 2);
}

static void a_file_cut_anywhere_is_refused(void **state) {
    (void)state;
    file made = begin();
    for (size_t size = 0; size < made.size; size++) {
        assert_refused(decode(&made, size, NULL, NULL), size < 4 ? "not a Magica" : "cut short");
    }
}

static void a_broken_scene_is_refused_with_its_cause(void **state) {
    (void)state;
    const struct {
        int32_t child, shape, model;
        const char *turn, *words;
    } cases[] = {
        {0, 1, 0, "4", "has a loop"},         {2, 1, 0, "4", "refers to node 2"},
        {1, 1, 2, "4", "shows model 2"},      {1, 0, 0, "4", "node 0 twice"},
        {1, 1, 0, "5", "nTRN chunk at byte"}, {1, 1, 0, "four", "malformed"},
    };
    for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
        file made = begin();
        add_transform(&made, 0, cases[i].child, 0, NULL, WITH("_r", cases[i].turn));
        add_shape(&made, cases[i].shape, cases[i].model);
        assert_refused(decode(&made, made.size, NULL, NULL), cases[i].words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_scene_the_first_model_stands_upright_on_its_pivot),
        cmocka_unit_test(transforms_apply_from_the_shape_outward),
        cmocka_unit_test(hidden_nodes_and_layers_are_left_out_and_shapes_may_be_shared),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(a_broken_scene_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
