/* A formation's uncut stone: a box, a boulder or a mended mesh, about the origin. */
#include "rocks/rocks.h"

/* Of a formation's diagonal, in metres. */
#define SMALLEST 1e-4
#define LARGEST 1e5

/* A cube from -1 to 1, each face in `rows` squared quads. Its vertices are not shared. */
static bool add_cube(varve_memory *memory, rocks_draft *draft, int rows) {
    for (int i = 0; i < 6 * rows * rows; i++) {
        int face = i / (rows * rows);
        int way = face % 2 ? 1 : -1;
        uint32_t first = (uint32_t)draft->vertices.count;
        for (int corner = 0; corner < 4; corner++) {
            int x = 2 * (i % rows + (corner == 1 || corner == 2)) - rows;
            int y = 2 * (i / rows % rows + (corner >= 2)) - rows;
            varve_vec3 point = {(double)(way * x) / rows, (double)y / rows, way};
            ROCKS_NEED(VARVE_PUSH(memory, &draft->vertices, rocks_permute(point, face / 2)));
        }
        ROCKS_NEED(
            VARVE_PUSH(memory, &draft->triangles,
                       (rocks_triangle){{first, first + 1, first + 2}}) &&
            VARVE_PUSH(memory, &draft->triangles, (rocks_triangle){{first, first + 2, first + 3}}));
    }
    return true;
}

static varve_vec3 random_direction(uint64_t stream) {
    double y = varve_random_between(stream, 0, -1, 1);
    double angle = varve_random_between(stream, 1, 0, 2 * VARVE_PI);
    double level = sqrt(1 - y * y);
    return varve_v3(level * varve_cos(angle), y, level * varve_sin(angle));
}

/* A ball with swellings, a few flats, and a base to stand on. Each vertex moves only along its own
 * radius, so the surface cannot cross itself. */
static varve_vec3 boulder_point(uint64_t stream, varve_vec3 direction) {
    enum { SWELLINGS = 6, FLATS = 9 };
    double radius = 1;
    for (uint64_t i = 0; i < SWELLINGS + FLATS; i++) {
        uint64_t own = varve_mix(stream, i);
        double facing = varve_dot(direction, random_direction(own));
        double amount = varve_random_unit(own, 2);
        if (i < SWELLINGS) {
            radius += 0.06 * varve_sin((2 + (double)i) * facing + 2 * VARVE_PI * amount);
        } else if (facing > 0) {
            radius = varve_min(radius, (0.75 + 0.2 * amount) / facing);
        }
    }
    const double base = -0.55;
    if (radius * direction.y < base) {
        return rocks_with(varve_scale(direction, base / direction.y), 1, base);
    }
    return varve_scale(direction, radius);
}

static bool make_shape(rocks_quarry *q, varve_memory *memory, rocks_draft *draft) {
    const rocks_formation_def *def = q->formation->def;
    ROCKS_NEED(add_cube(memory, draft, def->shape == ROCKS_BOULDER ? 6 : 1));
    varve_vec3 *points = draft->vertices.items;
    uint64_t stream = varve_stream(q->context, def->id, "boulder");
    for (size_t i = 0; def->shape == ROCKS_BOULDER && i < draft->vertices.count; i++) {
        points[i] = boulder_point(stream, varve_normalize(points[i]));
    }
    varve_bounds box = bounds_of_points(points, draft->vertices.count);
    varve_vec3 extent = bounds_extent(box);
    for (size_t i = 0; i < draft->vertices.count; i++) {
        varve_vec3 from = varve_sub(points[i], box.low);
        varve_vec3 unit = {from.x / extent.x - 0.5, from.y / extent.y - 0.5,
                           from.z / extent.z - 0.5};
        points[i] = varve_mul(unit, def->size);
    }
    return true;
}

/* Only the vertices that triangles use, since no others have been checked. */
static bool copy_mesh(varve_memory *memory, const varve_asset *mesh, rocks_draft *draft) {
    uint32_t *renamed = varve_alloc(memory, mesh->vertex_count, sizeof *renamed); /* + 1 */
    ROCKS_NEED(renamed && ROCKS_SIZE(memory, &draft->triangles, mesh->triangle_count));
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t vertex = mesh->triangles[i];
        if (!renamed[vertex]) {
            ROCKS_NEED(VARVE_PUSH(memory, &draft->vertices, mesh->vertices[vertex]));
            renamed[vertex] = (uint32_t)draft->vertices.count;
        }
        draft->triangles.items[i / 3].corner[i % 3] = renamed[vertex] - 1;
    }
    return true;
}

varve_vec3 rocks_place(const rocks_formation *f, varve_vec3 point) {
    return varve_sub(varve_rotate(&f->axes, varve_scale(point, f->def->scale)), f->middle);
}

static const void *source_key(const rocks_formation_def *def) {
    return def->mesh ? (const void *)&def->mesh : &def->size;
}

static const char *source_name(const rocks_formation_def *def) {
    return def->mesh ? def->mesh->name : "the shape";
}

static varve_status centre(rocks_quarry *q, rocks_draft *draft) {
    rocks_formation *f = q->formation;
    const rocks_formation_def *def = f->def;
    if (draft->triangles.count == 0) {
        return varve_refuse(q->context, source_key(def), "%s has no faces", source_name(def));
    }
    varve_vec3 *points = draft->vertices.items;
    bool in_world = true;
    f->axes = varve_rotation(def->rotation);
    for (size_t i = 0; i < draft->vertices.count; i++) {
        points[i] = rocks_place(f, points[i]);
        in_world &= varve_length(points[i]) <= 2 * VARVE_WORLD_EXTENT;
    }
    if (!in_world) {
        return varve_refuse(q->context, source_key(def),
                            "%s reaches outside the world; give a smaller scale", source_name(def));
    }
    varve_bounds box = bounds_of_points(points, draft->vertices.count);
    f->scale = varve_length(bounds_extent(box));
    if (f->scale < SMALLEST || f->scale > LARGEST) {
        return varve_refuse(q->context, source_key(def),
                            "%s is %g m across at this scale; it must be from %g to %g m",
                            source_name(def), f->scale, SMALLEST, LARGEST);
    }
    f->middle = bounds_centre(box);
    for (size_t i = 0; i < draft->vertices.count; i++) {
        points[i] = varve_sub(points[i], f->middle);
    }
    f->origin = varve_add(def->position, f->middle);
    if (def->on_ground) {
        f->origin.y += f->ground;
    }
    return VARVE_OK;
}

static void tell_of_repairs(const rocks_quarry *q, const rocks_repairs *repairs, double area) {
    const rocks_formation *f = q->formation;
    const char *id = varve_name(q->context, q->formation->def->id);
    const char *name = source_name(q->formation->def);
    if (repairs->open_edges > 0) {
        varve_warn(q->context, "%s: %s had %zu open edges, which have been closed", id, name,
                   repairs->open_edges);
    }
    if (repairs->turned > 0) {
        varve_warn(q->context,
                   "%s: %zu triangles of %s faced against their neighbours, and have "
                   "been turned",
                   id, repairs->turned, name);
    }
    if (repairs->uneven_edges > 0) {
        varve_vec3 at = varve_unrotate(&f->axes, varve_add(repairs->uneven_at, f->middle));
        at = varve_scale(at, 1 / f->def->scale);
        varve_warn(
            q->context,
            "%s: %zu of them ran round uneven openings, one at [%g, %g, %g], so the shape of "
            "those caps is a guess",
            id, repairs->uneven_edges, at.x, at.y, at.z);
    }
    if (repairs->lost > 1e-3 * area) {
        varve_warn(q->context,
                   "%s: %.3g m^2 of %s, %.2g%% of its surface, holds no rock and has been left "
                   "out; a mesh in physics.solids keeps every triangle",
                   id, repairs->lost, name, 100 * repairs->lost / (area + repairs->lost));
    }
    if (repairs->mirrored > 0) {
        varve_warn(q->context,
                   "%s: %s had parts that were inside out, as mirrored ones are, and they have "
                   "been turned",
                   id, name);
    } else if (repairs->inside_out) {
        varve_warn(q->context, "%s: %s was inside out, and has been turned", id, name);
    }
}

static varve_status mend(rocks_quarry *q, rocks_draft *draft) {
    rocks_formation *f = q->formation;
    const rocks_formation_def *def = f->def;
    rocks_repairs repairs;
    if (!rocks_mend(q->scratch, draft, f->scale, &repairs)) {
        return VARVE_NO_MEMORY;
    }
    if (def->mesh && !rocks_unite(q->scratch, draft, f->scale, &repairs)) {
        return VARVE_NO_MEMORY;
    }
    if (repairs.tangled) {
        return varve_refuse(
            q->context, source_key(def),
            "the inside of %s cannot be worked out: too many of its triangles cross "
            "or crowd one another",
            source_name(def));
    }
    q->mesh = rocks_mesh_of(draft);
    rocks_measures measures = rocks_measure(&q->mesh);
    double thinnest = repairs.uneven_edges > 0 ? ROCKS_SLIVER : 1e-7;
    if (!(measures.volume > thinnest * f->scale * measures.area / 2)) {
        return varve_refuse(q->context, source_key(def),
                            "%s is flat or too thin: with its %zu open edges closed, it holds no "
                            "volume; to use it as it is, make it a mesh in physics.solids",
                            source_name(def), repairs.open_edges);
    }
    f->volume = measures.volume;
    tell_of_repairs(q, &repairs, measures.area);
    return VARVE_OK;
}

varve_status rocks_shape_stone(rocks_quarry *quarry) {
    rocks_formation *f = quarry->formation;
    const rocks_formation_def *def = f->def;
    rocks_draft draft = {0};
    if (def->mesh ? !copy_mesh(quarry->scratch, def->mesh, &draft)
                  : !make_shape(quarry, quarry->scratch, &draft)) {
        return VARVE_NO_MEMORY;
    }
    VARVE_TRY(centre(quarry, &draft));
    VARVE_TRY(mend(quarry, &draft));
    rocks_tagging tagging = {0};
    bool tagged = def->looks && def->mesh &&
                  (def->mesh->uv_count || def->mesh->normal_count || def->mesh->material_count);
    if ((tagged && !rocks_tag_surface(quarry, &tagging)) ||
        !rocks_solid_of(quarry->scratch, &draft, f->scale, tagged ? &tagging : NULL,
                        &quarry->solid) ||
        !rocks_mesh_index(quarry->scratch, &quarry->mesh)) {
        return VARVE_NO_MEMORY;
    }
    f->bounds = bounds_of_points(quarry->solid.vertices.items, quarry->solid.vertices.count);
    f->box = !tagged && rocks_fills_bounds(f->volume, f->bounds);
    return VARVE_OK;
}
