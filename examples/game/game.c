/* A game loop that embeds Varve. A lamp melts a wall while the game does its own work, and the game
 * uploads only the part of the distance field that has changed. */
#include <varve/varve.h>

#include <stdio.h>

static varve_status create_world(varve_world **world, varve_error *error) {
    varve_value *level = varve_value_create(NULL);
    varve_value *wall = varve_set_kind(level, "sediment.chunks[]", VARVE_OBJECT);
    varve_set_text(wall, "id", "wall");
    varve_set_vector(wall, "size", 4, 4, 0.5);
    varve_set_number(wall, "voxel_size", 0.05);
    varve_status status = varve_world_create(level, NULL, world, error);
    varve_value_destroy(level);
    return status;
}

static varve_status add_lamp(varve_world *world, varve_error *error) {
    varve_value *lamp = varve_value_create(NULL);
    varve_set_text(lamp, "id", "lamp");
    varve_set_text(lamp, "kind", "spot");
    varve_set_vector(lamp, "position", 1, 1, 3);
    varve_set_vector(lamp, "direction", 0, 0, -1);
    varve_set_number(lamp, "angle", 10);
    varve_set_number(lamp, "rate", 30);
    varve_status status = varve_world_command(world, "sediment.add_light", lamp, error);
    varve_value_destroy(lamp);
    return status;
}

static varve_status play(varve_world *world, varve_error *error) {
    uint64_t uploaded = 0; /* the world's stamp at the last upload */
    size_t cells = 0, filled;
    VARVE_TRY(varve_world_find(world, VARVE_ALL_METRICS, "wall.filled", &filled, error));
    VARVE_TRY(varve_world_start(world, error));
    for (int frame = 1; frame <= 60; frame++) {
        if (frame == 10) {
            VARVE_TRY(add_lamp(world, error));
        }
        VARVE_TRY(varve_world_step_begin(world, error));
        /* The game's own input, animation and audio go here, while the world steps. */
        VARVE_TRY(varve_world_step_end(world, error));

        varve_view field = {.size = sizeof field};
        size_t low[VARVE_MAX_RANK], high[VARVE_MAX_RANK];
        VARVE_TRY(varve_world_view(world, "wall", "sdf", &field, error));
        if (varve_view_changed(&field, uploaded, low, high)) {
            /* varve_view_read(&field, low, high, staging) would copy this region out. */
            cells += (high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]);
        }
        uploaded = varve_world_context(world)->stamp;
    }
    printf("%.0f of 64000 voxels are left; %zu cells were uploaded in place of %d\n",
           varve_world_value(world, VARVE_ALL_METRICS, filled), cells, 60 * 64000);
    return VARVE_OK;
}

int main(void) {
    varve_world *world;
    varve_error error;
    varve_status status = create_world(&world, &error);
    if (status == VARVE_OK) {
        status = play(world, &error);
    }
    if (status != VARVE_OK) {
        char text[sizeof error];
        fprintf(stderr, "%s\n", varve_error_text(&error, text, sizeof text));
    }
    varve_world_destroy(world);
    return status != VARVE_OK;
}
