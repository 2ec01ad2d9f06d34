/* The keys of solids. */
#include "physics/solids/solids.h"

static bool check_solid(const void *record, varve_complaint *complaint) {
    const physics_solid_def *solid = record;
    return varve_shape_check(&solid->shape, complaint);
}

static const varve_field solid_fields[] = {
    {VARVE_FIELD(physics_solid_def, id), .declares = "physics.solid", .required = true,
     .help = "The solid's name"},
    VARVE_SHAPE_FIELDS(physics_solid_def, shape),
    {VARVE_FIELD(physics_solid_def, on_ground), VARVE_ON_GROUND},
};

const varve_table physics_solid_table = {VARVE_TABLE(physics_solid_def, solid_fields),
                                         .check = check_solid};
