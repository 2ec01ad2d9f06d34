/* OBJ and STL, as exporters and editors leave them. */
#include "assets/assets.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CORNERS "v 0 0 0\nv 1.5 0 0\nv 0 2 -3\n"
#define LOOP "outer loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 2 -3\nendloop\n"
#define FACET "facet normal 0 0 1\n" LOOP "endfacet\n"

static varve_memory *memory;
static varve_asset mesh;

static varve_status decode(asset_decoder *decoder, const void *bytes, size_t size) {
    mesh = (varve_asset){0};
    return decoder(memory, &(asset_file){bytes, .size = size}, &mesh, &test_error);
}

static varve_vec3 corner(size_t index) {
    return mesh.vertices[mesh.triangles[index]];
}

static void assert_the_triangle(size_t copies) {
    static const varve_vec3 wanted[3] = {{0, 0, 0}, {1.5, 0, 0}, {0, 2, -3}};
    assert_int_equal(mesh.triangle_count, copies);
    for (size_t i = 0; i < 3 * copies; i++) {
        assert_near(varve_length(varve_sub(corner(i), wanted[i % 3])), 0, 0);
    }
}

static void assert_reads_in_every_encoding(asset_decoder *decoder, const char *text) {
    uint8_t wide[1024] = {0xff, 0xfe};
    size_t length = strlen(text);
    assert_ok(decode(decoder, text, length));
    assert_the_triangle(1);
    assert_ok(decoder(memory, &(asset_file){(const uint8_t *)text, length, .terminated = true},
                      &mesh, &test_error));
    assert_the_triangle(1);
    for (size_t i = 0; i < length; i++) {
        wide[2 + 2 * i] = (uint8_t)text[i];
    }
    assert_ok(decode(decoder, wide, 2 + 2 * length));
    assert_the_triangle(1);
}

static void every_spelling_of_an_obj_reads_alike(void **state) {
    (void)state;
    static const char *const texts[] = {
        CORNERS "f 1 2 3",
        CORNERS "vt 0 0\nvn 0 0 1\nf 1/1 2/1/1 3//1 # a comment\n",
        CORNERS "f -3/-1 -2/-1 -1/-1\nv 9 9 9\n",
        "f 1 2 3\n" CORNERS,
        "v 0 0 0\r\nv 1.5 0 \\\r\n0\r\nv 0 2 -3\r\nf 1 2 3\r\n",
        CORNERS "g left \\\nwing_01\ncurv 0 1 \\\n1 2 \\\n3\nsurf 0 1 0 1 \\ \n1 2\nf 1 2 3\n",
        CORNERS "# C:\\\nvt oops\nvn 1\nf 1/9/0 2/1/1 3/1/1\n",
        "v 0 0 0\r\nv\t+1.5e0  .0 0.\r\n  v 0 2 -3 \r\n\r\nf 1 \\\r\n 2 3\r\n\x1a",
        "v 0 0 0\rv 1,5 0,0 0\rv 0 2 -3,000\rf 1 2 3\r",
        "v 0 0 0 1\nv 1.5 0 0 0.2 0.3 0.4\nV 0 2 -3\nF 1 2 3\n",
        "mtllib C:\\rocks\\\n" CORNERS "o a b\ng\ns off\nusemtl (null)\nl 1 \\\n2\np 1\nf 1 2 3\n",
    };
    for (size_t i = 0; i < VARVE_COUNT(texts); i++) {
        assert_reads_in_every_encoding(asset_decode_obj, texts[i]);
    }
}

static void a_concave_polygon_is_covered_once_from_whichever_corner(void **state) {
    (void)state;
    static const char *const faces[] = {"1 2 3 4 5 6 7 8", "3 4 5 6 7 8 1 2", "5 6 7 8 1 2 3 4",
                                        "8 7 6 5 4 3 2 1"};
    for (size_t i = 0; i < VARVE_COUNT(faces); i++) {
        char text[256] =
            "v 0 0 0\nv 3 0 0\nv 3 0 3\nv 2 0 3\nv 2 0 1\nv 1 0 1\nv 1 0 3\nv 0 0 3\nf ";
        memcpy(text + strlen(text), faces[i], strlen(faces[i]));
        assert_ok(decode(asset_decode_obj, text, strlen(text)));
        double area = 0;
        for (size_t k = 0; k < 3 * mesh.triangle_count; k += 3) {
            area += varve_length(varve_cross(varve_sub(corner(k + 1), corner(k)),
                                             varve_sub(corner(k + 2), corner(k))));
        }
        assert_near(area / 2, 7, 0);
    }
}

static void a_bent_quad_folds_along_its_first_diagonal(void **state) {
    (void)state;
    const char *text = "v 0 0 0\nv 1 0 0.2\nv 1 1 0\nv 0 1 0.2\nf 1 2 3 4\n";
    assert_ok(decode(asset_decode_obj, text, strlen(text)));
    for (size_t k = 0; k < 6; k += 3) {
        assert_near(corner(k).z + corner(k + 1).z + corner(k + 2).z, 0.2, 0);
    }
}

typedef struct fault {
    const char *text, *words;
    int line;
} fault;

static void assert_faults(asset_decoder *decoder, const fault *faults, size_t count) {
    for (const fault *f = faults; f < faults + count; f++) {
        assert_refused(decode(decoder, f->text, strlen(f->text)), f->words);
        assert_int_equal(test_error.line, f->line);
    }
}

static void a_faulty_obj_is_refused_at_its_line(void **state) {
    (void)state;
    static const fault faults[] = {
        {"", "no faces", 0},
        {CORNERS, "no faces", 0},
        {CORNERS "f 1 2", "truncated", 4},
        {"v 0 0\nv 0 0 0\n", "the line ends", 1},
        {"\nv 0 nan 0\n", "finite number, found \"nan\"", 2},
        {"v 0 1e999 0\n", "finite", 1},
        {"v 0 1.2.3 0\n", "\"1.2.3\"", 1},
        {"v1.0 0 0\n", "\"v1.0\"", 1},
        {CORNERS "f 0 1 2\n", "counted from 1", 4},
        {CORNERS "f 1 2 4\n", "vertex 4, but the file has only 3", 4},
        {CORNERS "f 1 2 -4\nv 0 0 0\n", "only 3 before it", 4},
        {CORNERS "f 1 2 18446744073709551619\n", "only 3", 4},
        {CORNERS "f 1 2 3x\n", "\"3x\"", 4},
        {"<!DOCTYPE html>\n", "OBJ statement", 1},
    };
    assert_faults(asset_decode_obj, faults, VARVE_COUNT(faults));
}

static void every_spelling_of_an_ascii_stl_reads_alike(void **state) {
    (void)state;
    static const char *const texts[] = {
        "solid\n" FACET "endsolid",
        "solid a\x01name\n" FACET "\x1b\nendsolid\n",
        "\n solid a facet of mine\r\n" FACET "endsolid another name\n\n",
        "solid empty\nendsolid\nsolid\nfacet normal nan -1.#IND 1.#QNAN\n" LOOP
        "end facet\nend solid\n",
        ("SOLID A FACET NORMAL 0 0 0 OUTER LOOP VERTEX 0 0 0 VERTEX 1,5E+000 0 0 VERTEX 0 2 -3 "
         "ENDLOOP ENDFACET ENDSOLID A"),
    };
    for (size_t i = 0; i < VARVE_COUNT(texts); i++) {
        assert_reads_in_every_encoding(asset_decode_stl, texts[i]);
    }
}

static void a_faulty_ascii_stl_is_refused_at_its_line(void **state) {
    (void)state;
    static const fault faults[] = {
        {"", "no faces", 0},
        {"solid\n" FACET, "truncated", 9},
        {"solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0", "truncated", 4},
        {"solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nendloop\n", "\"vertex\"", 5},
        {CORNERS, "expected \"solid\"", 1},
    };
    assert_faults(asset_decode_stl, faults, VARVE_COUNT(faults));
}

enum { BINARY_SIZE = 84 + 2 * 50 };

static void make_binary(uint8_t bytes[BINARY_SIZE], const char *header) {
    static const float numbers[9] = {0, 0, 0, 1.5F, 0, 0, 0, 2, -3};
    memset(bytes, 0, BINARY_SIZE);
    memset(bytes, ' ', 80);
    for (size_t i = 0; header[i]; i++) {
        bytes[i] = (uint8_t)header[i];
    }
    bytes[80] = 2;
    memcpy(bytes + 96, numbers, sizeof numbers);
    memcpy(bytes + 146, numbers, sizeof numbers);
}

static void a_binary_stl_reads_whatever_its_header_says(void **state) {
    (void)state;
    uint8_t bytes[BINARY_SIZE + 7] = {0};
    make_binary(bytes, "solid rock\nfacet normal");
    assert_ok(decode(asset_decode_stl, bytes, BINARY_SIZE));
    assert_the_triangle(2);
    assert_ok(decode(asset_decode_stl, bytes, sizeof bytes));
    assert_the_triangle(2);
    bytes[80] = 0;
    assert_ok(decode(asset_decode_stl, bytes, BINARY_SIZE));
    assert_the_triangle(2);
}

static void a_stale_count_and_attribute_bytes_are_seen_through(void **state) {
    (void)state;
    uint8_t bytes[BINARY_SIZE + 50] = {0};
    make_binary(bytes, "");
    assert_ok(decode(asset_decode_stl, bytes, sizeof bytes)); /* padding is no facet */
    assert_the_triangle(2);
    bytes[80] = 1;
    assert_ok(decode(asset_decode_stl, bytes, BINARY_SIZE));
    assert_the_triangle(2);
    bytes[80] = 2;
    bytes[132] = 6;
    assert_ok(decode(asset_decode_stl, bytes, BINARY_SIZE)); /* a colour */
    assert_the_triangle(2);
    memmove(bytes + 140, bytes + 134, 50);
    assert_ok(decode(asset_decode_stl, bytes, BINARY_SIZE + 6));
    assert_the_triangle(2);
}

static void an_obj_keeps_its_looks_and_gives_one_object(void **state) {
    (void)state;
    static const char text[] = CORNERS "vt 0.25 0.5\nvt 1 1\nvn 0 0 2\nf 1 2 3\no left wing\ng a\n"
                                       "usemtl moss\nf 3/2/1 1/1/1 2/-1\no right\nf 1 2 3\n";
    assert_ok(decode(asset_decode_obj, text, strlen(text)));
    assert_memory_equal(mesh.triangle_materials, ((uint32_t[]){VARVE_NO_INDEX, 0, 0}), 12);
    assert_string_equal(mesh.materials[0].name, "moss");
    asset_file file = {(const uint8_t *)text, strlen(text), .node = "left wing"};
    assert_ok(asset_decode_obj(memory, &file, &mesh, &test_error));
    assert_int_equal(mesh.triangle_count, 1);
    assert_memory_equal(mesh.uv_indices, ((uint32_t[]){1, 0, 1}), 12);
    assert_memory_equal(mesh.normal_indices, ((uint32_t[]){0, 0, VARVE_NO_INDEX}), 12);
    assert_near(mesh.uvs[0], 0.25, 0);
    assert_near(mesh.normals[2], 1, 0);
    file.node = "roof";
    assert_refused(asset_decode_obj(memory, &file, &mesh, &test_error), "no node \"roof\"");
}

static void coordinates_read_as_strtod_has_them(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)test_rounds(5000); seed++) {
        char text[128];
        snprintf(text, sizeof text, "v %.*f 0 0\nf 1 1 1", (int)(seed % 17),
                 varve_random_between(seed, 0, -1, 1) * (double)(1 << seed % 23));
        assert_ok(decode(asset_decode_obj, text, strlen(text)));
        assert_memory_equal(&mesh.vertices[0].x, &(double){strtod(text + 1, NULL)}, sizeof(double));
    }
}

static void a_raw_heightmap_is_a_little_endian_square(void **state) {
    (void)state;
    assert_ok(decode(asset_decode_r16, "\1\0\0\1\377\377\2\0", 8));
    assert_int_equal(mesh.width, 2);
    assert_memory_equal(mesh.samples, ((uint16_t[]){1, 256, 65535, 2}), 8);
    assert_refused(decode(asset_decode_r16, "123456", 6), "square");
    assert_refused(decode(asset_decode_r16, "", 0), "square");
}

static void other_formats_get_a_command_that_converts_them(void **state) {
    (void)state;
    asset_decoder *decoder;
    assert_refused(asset_decoder_for(VARVE_ASSET_MESH, "a b.FBX", &decoder, &test_error),
                   "assimp export \"a b.FBX\" \"a b.glb\"");
    assert_string_equal(asset_node_of("#1/a.GLB#door#2"), "door#2");
    assert_null(asset_node_of("rock#1.obj"));
}

static void a_binary_stl_cut_short_anywhere_is_refused(void **state) {
    (void)state;
    uint8_t bytes[BINARY_SIZE];
    make_binary(bytes, "solid rock");
    for (size_t size = 5; size < BINARY_SIZE; size++) {
        assert_refused(decode(asset_decode_stl, bytes, size), "truncated");
    }
    memset(bytes + 146, 0xff, 4);
    assert_refused(decode(asset_decode_stl, bytes, BINARY_SIZE), "triangle 2");
    memset(bytes + 80, 0xff, 4);
    assert_refused(decode(asset_decode_stl, bytes, BINARY_SIZE), "promises 4294967295");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_an_obj_reads_alike),
        cmocka_unit_test(a_concave_polygon_is_covered_once_from_whichever_corner),
        cmocka_unit_test(a_bent_quad_folds_along_its_first_diagonal),
        cmocka_unit_test(a_faulty_obj_is_refused_at_its_line),
        cmocka_unit_test(every_spelling_of_an_ascii_stl_reads_alike),
        cmocka_unit_test(a_faulty_ascii_stl_is_refused_at_its_line),
        cmocka_unit_test(a_binary_stl_reads_whatever_its_header_says),
        cmocka_unit_test(a_stale_count_and_attribute_bytes_are_seen_through),
        cmocka_unit_test(an_obj_keeps_its_looks_and_gives_one_object),
        cmocka_unit_test(coordinates_read_as_strtod_has_them),
        cmocka_unit_test(a_raw_heightmap_is_a_little_endian_square),
        cmocka_unit_test(other_formats_get_a_command_that_converts_them),
        cmocka_unit_test(a_binary_stl_cut_short_anywhere_is_refused),
    };
    memory = varve_memory_create(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    varve_memory_destroy(memory);
    return failed;
}
