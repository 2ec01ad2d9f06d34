/* Makes a polyhedron of a convex surface of triangles: joins those that lie in one plane into
 * faces, and measures the volume. */
#include "containers/sort.h"
#include "geometry/hull.h"
#include "geometry/quaternion.h"

#include <assert.h>

enum { NO_FACE = UINT8_MAX };

typedef struct surface {
    const varve_vec3 *vertices;
    const hull_triangle *triangles;
    uint32_t vertex_count, count;
    double tolerance;
    uint8_t face_of[HULL_MOST_FACES]; /* by triangle */
} surface;

/* As long as twice the area. */
static varve_vec3 area_of(const surface *s, uint32_t triangle) {
    const uint8_t *corners = s->triangles[triangle].corners;
    varve_vec3 first = s->vertices[corners[0]];
    return varve_cross(varve_sub(s->vertices[corners[1]], first),
                       varve_sub(s->vertices[corners[2]], first));
}

/* A flood fill over the triangles that lie in a seed's plane. Marks their vertices, and returns
 * their mean normal. */
static varve_vec3 flood(surface *s, uint32_t seed, uint8_t face, bool on_face[]) {
    varve_vec3 normal = varve_normalize(area_of(s, seed)), sum = {0};
    double offset = varve_dot(normal, s->vertices[s->triangles[seed].corners[0]]);
    uint8_t stack[HULL_MOST_FACES];
    size_t depth = 0;
    stack[depth++] = (uint8_t)seed;
    s->face_of[seed] = face;
    while (depth > 0) {
        const hull_triangle *triangle = &s->triangles[stack[--depth]];
        sum = varve_add(sum, area_of(s, stack[depth]));
        for (int side = 0; side < 3; side++) {
            uint8_t next = triangle->beyond[side];
            bool level = s->face_of[next] == NO_FACE && varve_dot(area_of(s, next), normal) > 0;
            for (int i = 0; level && i < 3; i++) {
                varve_vec3 corner = s->vertices[s->triangles[next].corners[i]];
                level = offset - varve_dot(normal, corner) <= s->tolerance;
            }
            if (level) {
                s->face_of[next] = face;
                stack[depth++] = next;
            }
            on_face[triangle->corners[side]] = true;
        }
    }
    return varve_normalize(sum);
}

static bool turns_left(const surface *s, varve_vec3 normal, uint32_t a, uint32_t b, uint32_t c) {
    varve_vec3 from = s->vertices[a];
    return varve_dot(normal, varve_cross(varve_sub(s->vertices[b], from),
                                         varve_sub(s->vertices[c], from))) > 0;
}

/* Andrew's monotone chain, in the face's plane. Returns how many corners there are. The direction
 * of the sort is askew, so that rounding cannot disorder the points of an upright edge. */
static uint16_t outline(const surface *s, varve_vec3 normal, const bool on_face[],
                        uint8_t *corners) {
    varve_vec3 across = perpendicular_to(normal);
    across = varve_advance(across, varve_cross(normal, across), 0.3183);
    sort_item order[HULL_MOST_VERTICES];
    uint32_t count = 0, chain[2 * HULL_MOST_VERTICES] = {0}, length = 0;
    for (uint32_t i = 0; i < s->vertex_count; i++) {
        if (on_face[i]) {
            order[count++] = (sort_item){sort_key_of(varve_dot(across, s->vertices[i])), i};
        }
    }
    assert(count >= 3);
    sort_items(order, count);
    for (uint32_t i = 0, fixed = 1; i + 1 < 2 * count; i++) {
        uint32_t vertex = order[i < count ? i : 2 * count - 2 - i].value;
        fixed = i == count ? length : fixed;
        while (length > fixed &&
               !turns_left(s, normal, chain[length - 2], chain[length - 1], vertex)) {
            length--;
        }
        chain[length++] = vertex;
    }
    length = length <= count ? length - 1 : count;
    for (uint32_t i = 0; i < length; i++) {
        corners[i] = (uint8_t)chain[i];
    }
    return (uint16_t)length;
}

/* The largest triangles seed the faces, since a sliver's plane is the least certain. */
static uint32_t find_faces(surface *s, hull_face *faces, uint8_t *corners) {
    sort_item order[HULL_MOST_FACES];
    for (uint32_t i = 0; i < s->count; i++) {
        order[i] = (sort_item){sort_key_of(-varve_length(area_of(s, i))), i};
        s->face_of[i] = NO_FACE;
    }
    sort_items(order, s->count);
    uint32_t count = 0;
    uint16_t used = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        if (s->face_of[order[i].value] != NO_FACE) {
            continue;
        }
        bool on_face[HULL_MOST_VERTICES] = {false};
        hull_face face = {flood(s, order[i].value, (uint8_t)count, on_face), -INFINITY, used, 0};
        for (uint32_t j = 0; j < s->vertex_count; j++) {
            face.offset = varve_max(face.offset, varve_dot(face.normal, s->vertices[j]));
        }
        face.count = outline(s, face.normal, on_face, corners + used);
        used += face.count;
        faces[count++] = face;
    }
    return count;
}

static uint32_t find_edges(const surface *s, const hull_face *faces, hull_edge *edges) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        const hull_triangle *triangle = &s->triangles[i];
        for (int side = 0; side < 3; side++) {
            uint8_t left = s->face_of[i], right = s->face_of[triangle->beyond[side]];
            if (left < right) {
                edges[count++] =
                    (hull_edge){triangle->corners[side], triangle->corners[(side + 1) % 3], left,
                                right, (float)varve_dot(faces[left].normal, faces[right].normal)};
            }
        }
    }
    return count;
}

/* A sum over tetrahedra from one vertex. With edges a, b and c from there, s = a + b + c and volume
 * V, one has the first moment V s / 4, and the second V (aa' + bb' + cc' + ss') / 20. */
static void measure(const surface *s, hull *shape) {
    varve_vec3 first = {0};
    varve_axes second = {0};
    for (uint32_t i = 0; i < s->count; i++) {
        varve_vec3 edges[4];
        for (int j = 0; j < 3; j++) {
            edges[j] = varve_sub(s->vertices[s->triangles[i].corners[j]], s->vertices[0]);
        }
        edges[3] = varve_add(varve_add(edges[0], edges[1]), edges[2]);
        double volume = varve_dot(edges[0], varve_cross(edges[1], edges[2])) / 6;
        shape->volume += volume;
        first = varve_advance(first, edges[3], volume / 4);
        for (int j = 0; j < 4; j++) {
            varve_axes outer = matrix_outer(edges[j]);
            second = matrix_add(&second, &outer, volume / 20);
        }
    }
    assert(shape->volume > 0);
    varve_vec3 centre = varve_scale(first, 1 / shape->volume);
    varve_axes offset = matrix_outer(centre);
    shape->second_moment = matrix_add(&second, &offset, -shape->volume);
    shape->centre = varve_add(s->vertices[0], centre);
    shape->inner_radius = INFINITY;
    for (uint32_t i = 0; i < shape->face_count; i++) {
        shape->inner_radius =
            varve_min(shape->inner_radius, -hull_height(&shape->faces[i], shape->centre));
    }
}

static const void *append(char **end, const void *items, size_t bytes) {
    *end += bytes;
    return memcpy(*end - bytes, items, bytes);
}

hull *hull_of_surface(varve_memory *memory, const varve_vec3 *vertices, uint32_t vertex_count,
                      const hull_triangle *triangles, uint32_t count, double tolerance) {
    surface s = {vertices, triangles, vertex_count, count, .tolerance = tolerance};
    hull_face faces[HULL_MOST_FACES];
    hull_edge edges[HULL_MOST_EDGES];
    uint8_t corners[3 * HULL_MOST_FACES];
    uint32_t face_count = find_faces(&s, faces, corners), edge_count = find_edges(&s, faces, edges);
    assert(face_count > 0);
    size_t corner_count = (size_t)faces[face_count - 1].first + faces[face_count - 1].count;
    hull *shape =
        varve_alloc(memory, 1,
                    sizeof *shape + vertex_count * sizeof *vertices + face_count * sizeof *faces +
                        edge_count * sizeof *edges + corner_count);
    if (shape == NULL) {
        return NULL;
    }
    char *end = (char *)(shape + 1);
    shape->vertices = append(&end, vertices, vertex_count * sizeof *vertices);
    shape->faces = append(&end, faces, face_count * sizeof *faces);
    shape->edges = append(&end, edges, edge_count * sizeof *edges);
    shape->corners = append(&end, corners, corner_count);
    shape->vertex_count = vertex_count;
    shape->face_count = face_count;
    shape->edge_count = edge_count;
    measure(&s, shape);
    return shape;
}
