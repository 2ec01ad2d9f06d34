/* A world's meshes, against the volumes and areas that they should enclose. */
#include "support.h"

#include <varve/mesh.h>

#include <string.h>

typedef struct measured {
    const char *owner, *array;
    int seen, uploads;
    size_t vertices, triangles;
    double volume, least_facing;
    varve_vec3 low;
} measured;

static varve_vec3 to_vec3(const float v[3]) {
    return varve_v3(v[0], v[1], v[2]);
}

/* The volume is by the divergence theorem. */
static void measure(void *user, uint64_t key, const varve_view *view, const varve_mesh *mesh) {
    measured *sum = user;
    if (strcmp(view->owner, sum->owner) != 0 || strcmp(view->array->name, sum->array) != 0) {
        return;
    }
    sum->seen += key != 0;
    sum->uploads += mesh != NULL;
    for (size_t i = 0; mesh && i < mesh->index_count; i += 3) {
        varve_vec3 at[3];
        for (size_t j = 0; j < 3; j++) {
            assert_true(mesh->indices[i + j] < mesh->vertex_count);
            at[j] = varve_add(mesh->origin, to_vec3(mesh->vertices[mesh->indices[i + j]].position));
            sum->low = varve_lowest(sum->low, at[j]);
            at[j].x -= 100000;
        }
        varve_vec3 face = varve_cross(varve_sub(at[1], at[0]), varve_sub(at[2], at[0]));
        double facing =
            varve_dot(varve_normalize(face), to_vec3(mesh->vertices[mesh->indices[i]].normal));
        sum->least_facing = varve_min(sum->least_facing, facing);
        sum->volume += varve_dot(at[0], face) / 6;
        sum->triangles++;
    }
    sum->vertices += mesh ? mesh->vertex_count : 0;
}

static measured mesh_of(varve_run *run, uint64_t since, const char *owner, const char *array) {
    measured sum = {owner, array, .least_facing = 1, .low = {1e9, 1e9, 1e9}};
    assert_ok(varve_world_meshes(varve_run_world(run), since, varve_v3(0, 0, 0), measure, &sum,
                                 &test_error));
    return sum;
}

static void meshes_are_closed_indexed_precise_and_given_again_only_when_changed(void **state) {
    (void)state;
    varve_run *run = test_run(
        NULL,
        "{'frames': 2,"
        " 'physics': {'solids': [{'id': 'box', 'size': [1, 2, 3], 'position': [100000.001, 0, "
        "9]}]},"
        " 'rocks': {'formations': [{'id': 'rock', 'size': [2, 2, 2], 'position': [100000, 0, 20], "
        "'shards': 1}]},"
        " 'sediment': {'chunks': [{'id': 'slab', 'size': [1, 1, 1], 'position': [100000, 0, 0]}],"
        " 'lights': [{'id': 'lamp', 'position': [100000, 0, 5], 'rate': 60}]}}");
    measured box = mesh_of(run, 0, "physics", "solids");
    assert_near(box.volume, 6, 1e-5);
    assert_near(box.low.x, 99999.501, 1e-6);
    assert_near(box.least_facing, 1, 1e-6);
    assert_true(box.triangles == 12 && box.vertices == 24);
    assert_near(mesh_of(run, 0, "rock", "mesh").volume, 8, 1e-5);
    assert_near(mesh_of(run, 0, "slab", "fill").volume, 1, 1e-5);

    uint64_t since = varve_world_context(varve_run_world(run))->stamp;
    test_run_to(run, 2);
    box = mesh_of(run, since, "physics", "solids");
    assert_true(box.seen == 1 && box.uploads == 0);
    assert_near(mesh_of(run, since, "slab", "fill").volume, 0.8, 1e-5);
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meshes_are_closed_indexed_precise_and_given_again_only_when_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
