/* Shapes as scenarios write them. */
#include <varve/shape.h>

const char *const varve_shape_names[] = {"box", "sphere", "capsule", NULL};

bool varve_shape_check(const varve_shape *shape, varve_complaint *complaint) {
    if (shape->kind == VARVE_BOX) {
        return shape->size.x > 0 || varve_complain(complaint, &shape->size, "a box needs a size");
    }
    if (shape->radius == 0) {
        return varve_complain(complaint, &shape->radius, "a %s needs a radius",
                              varve_shape_names[shape->kind]);
    }
    if (shape->kind == VARVE_CAPSULE && shape->height < 2 * shape->radius) {
        return varve_complain(complaint, &shape->height,
                              "a capsule needs a height, end to end, of at least twice its radius");
    }
    return true;
}
