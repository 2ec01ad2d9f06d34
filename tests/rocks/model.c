/* Meshes made to order, and runs that cut them. */
#include "model.h"

#include "platform/files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char model_warnings[1024];

model *model_new(void) {
    static model only;
    only.count = 0;
    return &only;
}

void model_quad(model *m, varve_vec3 a, varve_vec3 b, varve_vec3 c, varve_vec3 d) {
    assert_true(m->count + 2 <= MODEL_MOST);
    m->facets[m->count++] = (facet){{a, b, c}};
    m->facets[m->count++] = (facet){{a, c, d}};
}

void model_box(model *m, varve_vec3 low, varve_vec3 high, unsigned sides) {
    static const int corners[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                      {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    varve_vec3 p[8];
    for (int i = 0; i < 8; i++) {
        p[i] = varve_v3(i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z);
    }
    for (int side = 0; side < 6; side++) {
        const int *c = corners[side];
        if (sides >> side & 1) {
            model_quad(m, p[c[0]], p[c[1]], p[c[2]], p[c[3]]);
        }
    }
}

void model_torus(model *m, double major, double minor, int around, int across) {
    for (int i = 0; i < around * across; i++) {
        varve_vec3 p[4];
        for (int k = 0; k < 4; k++) {
            int step = (i / across + (k >= 2)) % around;
            double a = 360.0 * step / around;
            double b = 360.0 * ((i + (k == 1 || k == 2)) % across) / across;
            double radius = major + minor * varve_cos_degrees(b);
            p[k] = varve_v3(radius * varve_cos_degrees(a), minor * varve_sin_degrees(b),
                            radius * varve_sin_degrees(a));
        }
        model_quad(m, p[0], p[1], p[2], p[3]);
    }
}

void model_move(model *m, size_t first, varve_vec3 degrees, varve_vec3 shift) {
    varve_axes axes = varve_rotation(degrees);
    for (size_t i = 3 * first; i < 3 * m->count; i++) {
        varve_vec3 *point = &m->facets[i / 3].p[i % 3];
        *point = varve_add(varve_rotate(&axes, *point), shift);
    }
}

void model_reverse(model *m, size_t first) {
    for (facet *f = m->facets + first; f < m->facets + m->count; f++) {
        *f = (facet){{f->p[2], f->p[1], f->p[0]}};
    }
}

double winding_at(const facet *facets, size_t count, varve_vec3 point) {
    double angle = 0;
    for (size_t i = 0; i < count; i++) {
        varve_vec3 a = varve_normalize(varve_sub(facets[i].p[0], point));
        varve_vec3 b = varve_normalize(varve_sub(facets[i].p[1], point));
        varve_vec3 c = varve_normalize(varve_sub(facets[i].p[2], point));
        angle += atan2(varve_dot(a, varve_cross(b, c)),
                       1 + varve_dot(a, b) + varve_dot(b, c) + varve_dot(c, a));
    }
    return angle / (2 * VARVE_PI);
}

static void note_warning(void *user, const char *message) {
    (void)user;
    size_t used = strlen(model_warnings);
    snprintf(model_warnings + used, sizeof model_warnings - used, "%s\n", message);
}

static void supply_obj(varve_scenario *scenario, const model *m) {
    os_gathered obj;
    FILE *stream = os_open_to_gather(&obj);
    for (size_t i = 0; i < 3 * m->count; i++) {
        varve_vec3 p = m->facets[i / 3].p[i % 3];
        fprintf(stream, "v %a %a %a\n%s", p.x, p.y, p.z, i % 3 == 2 ? "f -3 -2 -1\n" : "");
    }
    assert_true(os_close_gathered(&obj, stream));
    assert_ok(varve_scenario_supply(scenario, "model.obj", obj.text, obj.size, &test_error));
    free(obj.text);
}

varve_status model_try(const model *m, uint64_t seed, varve_run **run, const char *format, ...) {
    char keys[4096];
    char text[8192];
    va_list args;
    va_start(args, format);
    vsnprintf(keys, sizeof keys, format, args);
    va_end(args);
    snprintf(
        text, sizeof text,
        "{'frames': 1000, 'seed': '%" PRIu64 "', 'rocks': {"
        "'formations': [{'id': 'rock', 'mesh': 'model.obj', %s}], 'resources': ["
        "{'id': 'slab', 'size': [0.5, 0.2, 0.3]}, {'id': 'cube', 'size': [0.15, 0.15, 0.15]}]}}",
        seed, keys);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    varve_value *document;
    varve_scenario *scenario;
    assert_ok(varve_json_parse(text, strlen(text), "model.json", &document, &test_error));
    assert_ok(varve_scenario_create(document, "model.json", &scenario, &test_error));
    varve_value_destroy(document);
    supply_obj(scenario, m);

    static const varve_options options = {sizeof options, .threads = 1, .warn = note_warning};
    model_warnings[0] = 0;
    *run = NULL;
    varve_status status = varve_run_create(scenario, &options, -1, run, &test_error);
    status = status ? status : varve_run_step(*run, &test_error);
    if (status != VARVE_OK) {
        varve_run_destroy(*run);
        varve_scenario_destroy(scenario);
    }
    return status;
}

void *read_array(const varve_run *run, const char *name, size_t *rows) {
    varve_view view = test_view(run, "rock", name);
    void *values = calloc(varve_view_elements(&view) + 1, varve_element_size(view.array->element));
    assert_true(varve_view_read(&view, NULL, NULL, values));
    *rows = view.shape[0];
    return values;
}
