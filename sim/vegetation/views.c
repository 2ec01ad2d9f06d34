/* The arrays. None costs anything for a static plant, unless someone reads its row. */
#include "vegetation/vegetation.h"

#include <string.h>

enum { JOINTS, DYNAMIC, PLANTS, YAW, FORM, NAMES, WIND };

const varve_array vegetation_arrays[VEGETATION_ARRAY_COUNT] = {
    [JOINTS] = {VARVE_ARRAY("joints", VARVE_F64, VARVE_STRANDS), .unit = "m", .derived = true,
                .colour = 0x7fd34e,
                .help = "The root, middle and tip of each dynamic plant's stems"},
    [DYNAMIC] = {VARVE_ARRAY("dynamic", VARVE_U64, VARVE_PLAIN), .derived = true,
                 .help = "Each dynamic plant's id, its index in its field, and its rows of joints"},
    [PLANTS] = {VARVE_ARRAY("plants", VARVE_F32, VARVE_STRANDS), .unit = "m", .self_hashed = true,
                .colour = 0x3d7a3a,
                .help = "The root and top of each plant: a field's own, or all the named ones"},
    [YAW] = {VARVE_ARRAY("yaw", VARVE_F32, VARVE_PLAIN), .unit = "deg", .self_hashed = true,
             .help = "How each of those plants is turned about y"},
    [FORM] =
        {VARVE_ARRAY("form", VARVE_F64, VARVE_PLAIN), .self_hashed = true,
         .help =
             "Rigid, stems, height and arch: one row for a field, and one for each named plant"},
    [NAMES] = {VARVE_ARRAY("names", VARVE_U64, VARVE_PLAIN), .self_hashed = true,
               .help = "The id of each named plant"},
    [WIND] = {VARVE_ARRAY("wind", VARVE_F64, VARVE_PLAIN), .self_hashed = true,
              .help = "The wind's direction, strength and frequency, and the time: a varve_wind"},
};

/* A view's source_key is its field's place, or this for the named plants. */
#define NAMED UINT64_MAX

static bool read_plants(const varve_view *view, const size_t low[], const size_t high[],
                        void *out) {
    const vegetation_state *vegetation = view->source;
    char *next = out;
    for (size_t row = low[0]; row < high[0]; row++) {
        bool named = view->source_key == NAMED;
        const vegetation_stand *stand =
            &vegetation->stands.items[named ? vegetation->named.items[row] : view->source_key];
        size_t index = named ? 0 : row;
        if (view->rank == 1) {
            float yaw = (float)vegetation_yaw(vegetation->context, stand, index);
            memcpy(next, &yaw, sizeof yaw);
            next += sizeof yaw;
            continue;
        }
        varve_vec3 root = varve_sub(vegetation_root(stand, index), view->origin);
        const float ends[2][3] = {
            {(float)root.x, (float)root.y, (float)root.z},
            {(float)root.x, (float)(root.y + stand->def.height), (float)root.z}};
        for (size_t end = low[1]; end < high[1]; end++) {
            memcpy(next, &ends[end][low[2]], (high[2] - low[2]) * sizeof(float));
            next += (high[2] - low[2]) * sizeof(float);
        }
    }
    return true;
}

static bool read_keys(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    const vegetation_state *vegetation = view->source;
    char *next = out;
    for (size_t row = low[0]; row < high[0]; row++) {
        size_t place =
            view->source_key == NAMED ? vegetation->named.items[row] : (size_t)view->source_key;
        const vegetation_def *def = &vegetation->stands.items[place].def;
        const double form[] = {def->kind == VEGETATION_RIGID, def->stems, def->height, def->arch};
        size_t size = view->rank == 1 ? sizeof def->id : (high[1] - low[1]) * sizeof *form;
        memcpy(next, view->rank == 1 ? (const void *)&def->id : form + low[1], size);
        next += size;
    }
    return true;
}

static bool read_wind(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    varve_wind wind = vegetation_wind_now(view->source);
    memcpy(out, (const char *)&wind + low[0] * sizeof(double), (high[0] - low[0]) * sizeof(double));
    return true;
}

static void publish_keys(varve_publisher *publisher, varve_view view) {
    view.read = read_keys;
    if (view.source_key == NAMED) {
        view.array = &vegetation_arrays[NAMES];
        varve_publish(publisher, &view);
    } else {
        view.shape[0] = 1;
    }
    view.array = &vegetation_arrays[FORM];
    view.rank = 2;
    view.shape[1] = 4;
    varve_publish(publisher, &view);
}

static void publish_static(const vegetation_state *vegetation, varve_publisher *publisher,
                           uint64_t key) {
    const vegetation_stand *stand =
        &vegetation->stands.items[key == NAMED ? vegetation->named.items[0] : key];
    size_t count = key == NAMED ? vegetation->named.count : (size_t)stand->area.count;
    varve_view view = {.size = sizeof view,
                       .array = &vegetation_arrays[YAW],
                       .id = key == NAMED ? 0 : stand->def.id,
                       .rank = 1,
                       .shape = {count},
                       .read = read_plants,
                       .source = vegetation,
                       .source_key = key,
                       .stamp = key == NAMED ? vegetation->stamp : stand->stamp};
    varve_publish(publisher, &view);
    publish_keys(publisher, view);
    view.array = &vegetation_arrays[PLANTS];
    view.rank = 3;
    view.shape[1] = 2;
    view.shape[2] = 3;
    view.origin = stand->def.position;
    varve_publish(publisher, &view);
}

void vegetation_publish(const void *state, varve_publisher *publisher) {
    const vegetation_state *vegetation = state;
    bool any = vegetation->dynamic.count > 0;
    varve_publish(publisher, &(varve_view){.size = sizeof(varve_view),
                                           .array = &vegetation_arrays[JOINTS],
                                           .rank = 3,
                                           .shape = {vegetation->joints.count, 3, 3},
                                           .data = any ? vegetation->joints.items : NULL});
    varve_publish(publisher, &(varve_view){.size = sizeof(varve_view),
                                           .array = &vegetation_arrays[DYNAMIC],
                                           .rank = 2,
                                           .shape = {vegetation->labels.count, 3},
                                           .data = any ? vegetation->labels.items : NULL});
    varve_publish(publisher, &(varve_view){.size = sizeof(varve_view),
                                           .array = &vegetation_arrays[WIND],
                                           .rank = 1,
                                           .shape = {sizeof(varve_wind) / sizeof(double)},
                                           .read = read_wind,
                                           .source = vegetation});
    if (vegetation->named.count > 0) {
        publish_static(vegetation, publisher, NAMED);
    }
    for (size_t i = 0; i < vegetation->fields.count; i++) {
        publish_static(vegetation, publisher, vegetation->fields.items[i]);
    }
}
