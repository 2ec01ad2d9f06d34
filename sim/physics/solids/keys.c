/* The keys of solids. */
#include "physics/solids/solids.h"

static bool check_solid(const void *record, varve_complaint *complaint) {
    const physics_solid_def *solid = record;
    const varve_shape *shape = &solid->shape;
    for (size_t i = 1; i < solid->path.count; i++) {
        if (solid->path.items[i].at < solid->path.items[i - 1].at) {
            return varve_complain(complaint, &solid->path.items[i].at,
                                  "the keys of a path must be in time order");
        }
    }
    if (solid->mesh == NULL && solid->node != NULL) {
        return varve_complain(complaint, &solid->node, "a node needs a mesh to be found in");
    }
    if (solid->mesh == NULL) {
        return solid->scale == 1
                   ? varve_shape_check(shape, complaint)
                   : varve_complain(complaint, &solid->scale, "only a mesh takes a scale");
    }
    if (shape->kind != VARVE_BOX || shape->size.x > 0 || shape->radius > 0 || shape->height > 0) {
        return varve_complain(complaint, &solid->mesh,
                              "give a mesh, or a shape and its size, not both; scale sizes a mesh");
    }
    if (solid->mesh->triangle_count > TRIANGLE_TREE_MOST) {
        return varve_complain(complaint, &solid->mesh,
                              "the mesh has %zu triangles; the limit is %d",
                              solid->mesh->triangle_count, TRIANGLE_TREE_MOST);
    }
    return true;
}

static const varve_field key_fields[] = {
    {VARVE_FIELD(physics_path_key, at), .required = true, .unit = "s", .min = 0, .max = 1e7,
     .help = "When the key is reached"},
    {VARVE_FIELD(physics_path_key, position), VARVE_POSITION, .initial_vector = PHYSICS_NOT_GIVEN,
     .help = "Where it is then; by default as at the key before, or the solid's own"},
    {VARVE_FIELD(physics_path_key, rotation), VARVE_ANGLES, .initial_vector = PHYSICS_NOT_GIVEN,
     .help = "How it is turned then; by default as at the key before, or the solid's own"},
};

static const varve_table key_table = {VARVE_TABLE(physics_path_key, key_fields)};

static const varve_field solid_fields[] = {
    {VARVE_FIELD(physics_solid_def, id), .declares = "physics.solid", .required = true,
     .help = "The solid's name"},
    VARVE_SHAPE_FIELDS(physics_solid_def, shape),
    {VARVE_FIELD(physics_solid_def, on_ground), VARVE_ON_GROUND},
    {VARVE_FIELD(physics_solid_def, mesh), .asset = VARVE_ASSET_MESH,
     .help = "An OBJ, STL, glTF or GLB file, in place of a shape; its origin goes at position"},
    {VARVE_FIELD(physics_solid_def, node), VARVE_NODE},
    {VARVE_FIELD(physics_solid_def, scale), .initial = 1, .min = 1e-6, .max = 1e6,
     .help = "Multiplies the mesh"},
    {VARVE_LIST_FIELD(physics_solid_def, path), .table = &key_table, .max_count = 1000000,
     .help = "Keys to move and turn between at a steady rate, as a door or a lift (rigid)"},
    PHYSICS_LAYER_FIELDS(physics_solid_def, layers),
};

const varve_table physics_solid_table = {VARVE_TABLE(physics_solid_def, solid_fields),
                                         .check = check_solid};
