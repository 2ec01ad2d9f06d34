/* The arrays that rocks publish. Meshes are kept lump by lump, and are put together only when they
 * are read. */
#include "rocks/views.h"

#include <stdio.h>
#include <string.h>

enum {
    MESH,
    MESH_SHARD,
    SHARD_STATE,
    SHARD_DAMAGE,
    SHARD_DROP,
    SHARD_SITE,
    SHARD_ANCHORED,
    SHARD_VOLUME, /* this and the next eight are followed by the same nine for pieces */
    SHARD_CENTRE,
    SHARD_VERTICES,
    SHARD_TRIANGLES,
    SHARD_TRIANGLE_OWNER,
    SHARD_TRIANGLE_CUT,
    SHARD_TRIANGLE_UV,
    SHARD_TRIANGLE_NORMAL,
    SHARD_TRIANGLE_MATERIAL,
    PIECE_VOLUME,
    PIECE_CENTRE,
    PIECE_VERTICES,
    PIECE_TRIANGLES,
    PIECE_TRIANGLE_OWNER,
    PIECE_TRIANGLE_CUT,
    PIECE_TRIANGLE_UV,
    PIECE_TRIANGLE_NORMAL,
    PIECE_TRIANGLE_MATERIAL,
    PIECE_SHARD,
    PIECE_CRACK,
    LINK_SHARDS,
    LINK_AREA,
    SPAWN_BOX,
    SPAWN_RESOURCE,
    SPAWN_SHARD,
    RESOURCE_BOX,
    RESOURCE_KIND,
    RESOURCE_DAMAGE,
    SHARD_POSE,
    DEBRIS_MESH,
    LINK_BROKEN,
    LINK_STRESS,
    HULL_VOLUME,
    HULL_SHARD,
    HULL_VERTICES, /* this and the next two are in the order of the shards' */
    HULL_TRIANGLES,
    HULL_TRIANGLE_OWNER,
    ARRAY_COUNT,
};

_Static_assert((int)ARRAY_COUNT == (int)ROCKS_ARRAY_COUNT, "rocks.h must count the arrays");

#define FIXED(key, element) VARVE_ARRAY(key, element, VARVE_PLAIN), .derived = true

/* What is drawn follows from arrays that are hashed, and is far larger than they are. */
#define DRAWN .derived = true, .self_hashed = true
#define LOOKS(key, element) VARVE_ARRAY(key, element, VARVE_PLAIN), DRAWN

const varve_array rocks_arrays[] = {
    [MESH] = {VARVE_ARRAY("mesh", VARVE_F64, VARVE_POLYGONS), DRAWN, .unit = "m",
              .colour = 0x8d877c, .tint = "mesh_shard",
              .help = "The shards that are left, where they are; a cracked one as its pieces"},
    [MESH_SHARD] = {VARVE_ARRAY("mesh_shard", VARVE_U32, VARVE_PLAIN), DRAWN,
                    .help = "The shard of each triangle of the mesh"},
    [SHARD_STATE] = {VARVE_ARRAY("shard_state", VARVE_U8, VARVE_PLAIN),
                     .help = "0 standing, 1 falling, 2 gone or 3 loose"},
    [SHARD_DAMAGE] = {VARVE_ARRAY("shard_damage", VARVE_F64, VARVE_PLAIN),
                      .help = "The damage that each shard has taken"},
    [SHARD_DROP] = {VARVE_ARRAY("shard_drop", VARVE_F64, VARVE_PLAIN), .unit = "m",
                    .help = "How far each shard has fallen, along gravity"},
    [SHARD_SITE] = {FIXED("shard_site", VARVE_U32), .help = "The index of each shard's site"},
    [SHARD_ANCHORED] = {FIXED("shard_anchored", VARVE_U8),
                        .help = "1 for a shard that needs no other to hold it up"},
    [SHARD_VOLUME] = {FIXED("shard_volume", VARVE_F64), .unit = "m^3",
                      .help = "The volume of each shard"},
    [SHARD_CENTRE] = {FIXED("shard_centre", VARVE_F64), .unit = "m",
                      .help = "Each shard's centre of mass as it was cut, from the origin"},
    [SHARD_VERTICES] = {FIXED("shard_vertices", VARVE_F64), .unit = "m",
                        .help = "The vertices of every shard as it was cut, from the origin"},
    [SHARD_TRIANGLES] = {FIXED("shard_triangles", VARVE_U32),
                         .help = "Three rows of shard_vertices each, anticlockwise from outside"},
    [SHARD_TRIANGLE_OWNER] = {FIXED("shard_triangle_owner", VARVE_U32),
                              .help = "The shard of each of shard_triangles"},
    [SHARD_TRIANGLE_CUT] = {FIXED("shard_triangle_cut", VARVE_U8),
                            .help = "1 for a triangle of a cut face, 0 for the rock's surface"},
    [SHARD_TRIANGLE_UV] =
        {LOOKS("shard_triangle_uv", VARVE_F64),
         .help = "With looks: u and v at each corner of shard_triangles; on cuts, in metres"},
    [SHARD_TRIANGLE_NORMAL] = {LOOKS("shard_triangle_normal", VARVE_F64),
                               .help = "With looks: the normal at each corner of shard_triangles"},
    [SHARD_TRIANGLE_MATERIAL] =
        {LOOKS("shard_triangle_material", VARVE_I32),
         .help = "With looks: an index of the mesh's materials, -1 for none, or -2 on a cut"},
    [PIECE_VOLUME] = {FIXED("piece_volume", VARVE_F64), .unit = "m^3",
                      .help = "The volume of each piece"},
    [PIECE_CENTRE] = {FIXED("piece_centre", VARVE_F64), .unit = "m",
                      .help = "Each piece's centre of mass as it was cut, from the origin"},
    [PIECE_VERTICES] = {FIXED("piece_vertices", VARVE_F64), .unit = "m",
                        .help = "The vertices of every piece as it was cut, from the origin"},
    [PIECE_TRIANGLES] = {FIXED("piece_triangles", VARVE_U32),
                         .help = "Three rows of piece_vertices each, anticlockwise from outside"},
    [PIECE_TRIANGLE_OWNER] = {FIXED("piece_triangle_owner", VARVE_U32),
                              .help = "The piece of each of piece_triangles"},
    [PIECE_TRIANGLE_CUT] = {FIXED("piece_triangle_cut", VARVE_U8),
                            .help = "As shard_triangle_cut, for piece_triangles"},
    [PIECE_TRIANGLE_UV] = {LOOKS("piece_triangle_uv", VARVE_F64),
                           .help = "As shard_triangle_uv, for piece_triangles"},
    [PIECE_TRIANGLE_NORMAL] = {LOOKS("piece_triangle_normal", VARVE_F64),
                               .help = "As shard_triangle_normal, for piece_triangles"},
    [PIECE_TRIANGLE_MATERIAL] = {LOOKS("piece_triangle_material", VARVE_I32),
                                 .help = "As shard_triangle_material, for piece_triangles"},
    [PIECE_SHARD] = {FIXED("piece_shard", VARVE_U32), .help = "The shard of each piece"},
    [PIECE_CRACK] = {VARVE_ARRAY("piece_crack", VARVE_F64, VARVE_PLAIN), DRAWN,
                     .help = "How far the crack round each piece has opened, from 0 to 1"},
    [LINK_SHARDS] = {FIXED("link_shards", VARVE_U32),
                     .help = "The two shards of each link, the lower first"},
    [LINK_AREA] = {FIXED("link_area", VARVE_F64), .unit = "m^2",
                   .help = "The area that the shards of each link share"},
    [SPAWN_BOX] = {VARVE_ARRAY("spawn_box", VARVE_F64, VARVE_BOXES), .derived = true, .unit = "m",
                   .help = "The low and the high corner of each spawn point's box, in the world"},
    [SPAWN_RESOURCE] = {FIXED("spawn_resource", VARVE_U32),
                        .help = "What each spawn point holds, as an index of resources"},
    [SPAWN_SHARD] = {FIXED("spawn_shard", VARVE_U32), .help = "The shard of each spawn point"},
    [RESOURCE_BOX] = {VARVE_ARRAY("resource_box", VARVE_F64, VARVE_BOXES), .unit = "m",
                      .colour = 0xc9a45c, .tint = "resource_kind",
                      .help = "The resources that lie revealed, in the world"},
    [RESOURCE_KIND] = {VARVE_ARRAY("resource_kind", VARVE_U32, VARVE_PLAIN),
                       .help = "What each revealed resource is, as an index of resources"},
    [RESOURCE_DAMAGE] = {VARVE_ARRAY("resource_damage", VARVE_F64, VARVE_PLAIN),
                         .help = "The damage that each revealed resource has taken"},
    [SHARD_POSE] =
        {LOOKS("shard_pose", VARVE_F64),
         .help =
             "With rubble: where each shard has the origin, in the world, and then its three axes"},
    [DEBRIS_MESH] = {VARVE_ARRAY("debris_mesh", VARVE_F64, VARVE_POLYGONS), DRAWN, .unit = "m",
                     .colour = 0xa39c8e,
                     .help = "With debris: the pieces that are bodies, where they are"},
    [LINK_BROKEN] = {VARVE_ARRAY("link_broken", VARVE_U8, VARVE_PLAIN),
                     .help =
                         "With rubble or strength: 1 for a link that stress or a landing broke"},
    [LINK_STRESS] = {VARVE_ARRAY("link_stress", VARVE_F64, VARVE_PLAIN), .unit = "Pa",
                     .help =
                         "With strength: the most tension or shear in each link, when last solved"},
    [HULL_VOLUME] = {FIXED("hull_volume", VARVE_F64), .unit = "m^3",
                     .help = "With hulls or rubble: the volume of each convex hull"},
    [HULL_SHARD] = {FIXED("hull_shard", VARVE_U32), .help = "The shard of each hull"},
    [HULL_VERTICES] = {FIXED("hull_vertices", VARVE_F64), .unit = "m",
                       .help = "The vertices of every hull as it was fitted, from the origin"},
    [HULL_TRIANGLES] = {FIXED("hull_triangles", VARVE_U32),
                        .help = "Three rows of hull_vertices each, anticlockwise from outside"},
    [HULL_TRIANGLE_OWNER] = {FIXED("hull_triangle_owner", VARVE_U32),
                             .help = "The hull of each of hull_triangles"},
};

typedef union row {
    varve_vec3 points[4];
    varve_bounds box;
    double number, numbers[6];
    int32_t material;
    uint32_t indices[3];
    uint8_t flag;
} row;

static uint64_t index_key(const void *index) {
    return *(const uint32_t *)index;
}

size_t rocks_range_of(const uint32_t *firsts, size_t count, size_t item, size_t guess) {
    if (guess < count && firsts[guess] <= item && item < firsts[guess + 1]) {
        return guess;
    }
    assert(item < firsts[count]);
    return search_lower_bound(firsts, count, sizeof *firsts, index_key, item + 1) - 1;
}

static void looks_row(const rocks_formation *f, const rocks_lump *lump, uint32_t triangle,
                      ptrdiff_t array, row *out) {
    rocks_look looks[3];
    rocks_looks_of(f, lump, triangle, looks);
    for (size_t k = 0; k < 3; k++) {
        if (array == SHARD_TRIANGLE_UV) {
            out->numbers[2 * k] = looks[k].uv.x;
            out->numbers[2 * k + 1] = looks[k].uv.y;
        } else if (array == SHARD_TRIANGLE_NORMAL) {
            out->points[k] = looks[k].normal;
        } else {
            out->material = looks[k].material;
        }
    }
}

/* `array` is one of the shards', whichever the table is. */
static void table_row(rocks_cursor *at, const rocks_lump_table *table, ptrdiff_t array,
                      size_t index, row *out) {
    const uint32_t *firsts = array == SHARD_VERTICES ? table->first_vertex : table->first_triangle;
    at->lump = rocks_range_of(firsts, table->count, index, at->lump);
    const rocks_lump *lump = &table->lumps[at->lump];
    uint32_t own = (uint32_t)index - firsts[at->lump];
    if (array == SHARD_VERTICES) {
        out->points[0] = lump->mesh.vertices[own];
    } else if (array == SHARD_TRIANGLES) {
        for (int k = 0; k < 3; k++) {
            out->indices[k] = table->first_vertex[at->lump] + lump->mesh.triangles[own].corner[k];
        }
    } else if (array == SHARD_TRIANGLE_OWNER) {
        out->indices[0] = (uint32_t)at->lump;
    } else if (array == SHARD_TRIANGLE_CUT) {
        out->flag = !rocks_is_surface(lump->facets[rocks_facet_of(lump, own)].tag);
    } else {
        looks_row(at->f, lump, own, array, out);
    }
}

static void make_row(rocks_cursor *at, ptrdiff_t array, size_t index, row *out) {
    const rocks_formation *f = at->f;
    if (array == RESOURCE_KIND) {
        out->indices[0] = (uint32_t)at->rocks->resources.items[index].kind;
    } else if (array == RESOURCE_BOX) {
        out->box = rocks_resource_box(at->rocks, index);
    } else if (array == SHARD_POSE) {
        rocks_pose pose = rocks_pose_of(at->rocks, f, (uint32_t)index);
        out->points[0] = rocks_pose_point(&pose, varve_v3(0, 0, 0));
        memcpy(&out->points[1], &pose.axes, sizeof pose.axes);
    } else if (array == DEBRIS_MESH) {
        rocks_debris_triangle(at, index, out->points);
    } else if (array >= HULL_VERTICES) {
        table_row(at, &f->hulls, array - HULL_VERTICES + SHARD_VERTICES, index, out);
    } else if (array == PIECE_CRACK) {
        out->number = rocks_crack_of(f, index);
    } else if (array >= PIECE_VOLUME) {
        table_row(at, &f->pieces, array - PIECE_VOLUME + SHARD_VOLUME, index, out);
    } else if (array >= SHARD_VOLUME) {
        table_row(at, &f->shards, array, index, out);
    } else {
        at->shard = rocks_range_of(f->first_shown, f->shards.count, index, at->shard);
        out->indices[0] = (uint32_t)at->shard;
        if (array == MESH) {
            rocks_drawn_triangle(at, index, out->points);
        }
    }
}

static bool read_rows(const varve_view *view, const size_t low[], const size_t high[], void *out) {
    const rocks_state *rocks = view->source;
    /* The key holds the formation's index, and above that the first row of a shard's part. */
    rocks_cursor at = {rocks,
                       .f = view->id ? rocks->formations.items[(uint32_t)view->source_key] : NULL};
    size_t first = (size_t)(view->source_key >> 32);
    size_t size = varve_element_size(view->array->element);
    size_t last = view->rank - 1;
    size_t offset = last > 0 ? low[last] * size : 0;
    size_t length = last > 0 ? (high[last] - low[last]) * size : size;
    char *bytes = out;
    for (size_t i = low[0]; i < high[0]; i++) {
        row made;
        make_row(&at, view->array - rocks_arrays, first + i, &made);
        for (size_t k = last == 2 ? low[1] : 0; k < (last == 2 ? high[1] : 1); k++) {
            memcpy(bytes, (const char *)&made.points[k] + offset, length);
            bytes += length;
        }
    }
    return true;
}

/* A member of each of some records, or if `records` is NULL, rows that read_rows makes. */
static void publish_rows(varve_publisher *publisher, varve_view view, size_t array, size_t count,
                         size_t width, const void *records, size_t stride, size_t offset) {
    view.array = &rocks_arrays[array];
    view.rank = width == 9 ? 3 : width > 1 ? 2 : 1;
    view.shape[0] = count;
    view.shape[1] = width == 9 ? 3 : width > 1 ? width : 0;
    view.shape[2] = width == 9 ? 3 : 0;
    if (records && count > 0) {
        view.data = (const char *)records + offset;
        view.strides[0] = (ptrdiff_t)stride;
        view.strides[1] = width > 1 ? (ptrdiff_t)varve_element_size(view.array->element) : 0;
    } else if (count > 0) {
        view.read = read_rows;
    }
    varve_publish(publisher, &view);
}

#define MADE NULL, 0, 0
#define WHOLE(values) (values), sizeof *(values), 0
#define MEMBER(records, type, member) (records), sizeof(type), offsetof(type, member)

/* `first` is SHARD_VOLUME or PIECE_VOLUME. */
static void publish_table(varve_publisher *to, varve_view view, const rocks_lump_table *table,
                          size_t first, bool looks) {
    size_t shift = first - SHARD_VOLUME;
    size_t triangles = table->first_triangle[table->count];
    publish_rows(to, view, shift + SHARD_VOLUME, table->count, 1,
                 MEMBER(table->lumps, rocks_lump, volume));
    publish_rows(to, view, shift + SHARD_CENTRE, table->count, 3,
                 MEMBER(table->lumps, rocks_lump, centre));
    publish_rows(to, view, shift + SHARD_VERTICES, table->first_vertex[table->count], 3, MADE);
    publish_rows(to, view, shift + SHARD_TRIANGLES, triangles, 3, MADE);
    publish_rows(to, view, shift + SHARD_TRIANGLE_OWNER, triangles, 1, MADE);
    publish_rows(to, view, shift + SHARD_TRIANGLE_CUT, triangles, 1, MADE);
    if (looks) {
        publish_rows(to, view, shift + SHARD_TRIANGLE_UV, triangles, 6, MADE);
        publish_rows(to, view, shift + SHARD_TRIANGLE_NORMAL, triangles, 9, MADE);
        publish_rows(to, view, shift + SHARD_TRIANGLE_MATERIAL, triangles, 1, MADE);
    }
}

/* In parts, a change to one shard marks only its own triangles. */
static void publish_mesh(varve_publisher *to, varve_view view, const rocks_state *rocks,
                         const rocks_formation *f) {
    if (!rocks_shows_parts(f)) {
        size_t count = f->first_shown[f->shards.count];
        view.stamp = f->moved_stamp;
        view.block_stamps = count > 0 && f->falling_count == 0 ? f->shown_stamps : NULL;
        publish_rows(to, view, MESH, count, 9, MADE);
        view.stamp = f->stamp;
        view.block_stamps = NULL;
        publish_rows(to, view, MESH_SHARD, count, 1, MADE);
        return;
    }
    for (uint32_t i = 0; i < f->shards.count; i++) {
        size_t count = f->first_shown[i + 1] - f->first_shown[i];
        snprintf(view.part, sizeof view.part, "%u", (unsigned)i);
        view.source_key = (uint64_t)f->first_shown[i] << 32 | f->index;
        view.stamp = rocks_shard_stamp(rocks, f, i);
        publish_rows(to, view, MESH, count, 9, MADE);
        view.stamp = f->shard_stamps[i];
        publish_rows(to, view, MESH_SHARD, count, 1, MADE);
    }
}

/* What is there only when a key asks for it. */
static void publish_extras(varve_publisher *to, varve_view view, const rocks_formation *f) {
    const rocks_lump_table *hulls = &f->hulls;
    view.stamp = f->cut_stamp;
    if (hulls->count > 0) {
        publish_rows(to, view, HULL_VOLUME, hulls->count, 1,
                     MEMBER(hulls->lumps, rocks_lump, volume));
        publish_rows(to, view, HULL_SHARD, hulls->count, 1, MEMBER(hulls->lumps, rocks_lump, site));
        publish_rows(to, view, HULL_VERTICES, hulls->first_vertex[hulls->count], 3, MADE);
        publish_rows(to, view, HULL_TRIANGLES, hulls->first_triangle[hulls->count], 3, MADE);
        publish_rows(to, view, HULL_TRIANGLE_OWNER, hulls->first_triangle[hulls->count], 1, MADE);
    }
    view.stamp = f->stamp;
    if (f->def->rubble || f->def->strength > 0) {
        publish_rows(to, view, LINK_BROKEN, f->links.count, 1, WHOLE(f->broken));
    }
    if (f->def->strength > 0) {
        publish_rows(to, view, LINK_STRESS, f->links.count, 1, WHOLE(f->stress.of_link));
    }
    if (f->def->debris > 0) {
        view.stamp = f->debris.count > 0 ? 0 : f->stamp;
        publish_rows(to, view, DEBRIS_MESH, rocks_debris_triangles(f), 9, MADE);
    }
    if (f->def->rubble) {
        view.stamp = f->loose_count > 0 ? 0 : f->stamp;
        view.origin = varve_v3(0, 0, 0);
        publish_rows(to, view, SHARD_POSE, f->shards.count, 12, MADE);
    }
}

static void publish_formation(varve_publisher *to, const rocks_state *rocks, size_t index) {
    const rocks_formation *f = rocks->formations.items[index];
    size_t shards = f->shards.count;
    varve_view view = {.id = f->def->id, .source = rocks, .source_key = index, .origin = f->origin};

    publish_mesh(to, view, rocks, f);
    publish_extras(to, view, f);

    view.stamp = f->moved_stamp;
    publish_rows(to, view, SHARD_DROP, shards, 1, WHOLE(f->drop));

    view.stamp = f->stamp;
    publish_rows(to, view, SHARD_STATE, shards, 1, WHOLE(f->status));
    publish_rows(to, view, SHARD_DAMAGE, shards, 1, WHOLE(f->damage));
    publish_rows(to, view, PIECE_CRACK, f->pieces.count, 1, MADE);

    view.stamp = f->def->anchor == ROCKS_CONTACT ? f->stamp : f->cut_stamp;
    publish_rows(to, view, SHARD_ANCHORED, shards, 1, WHOLE(f->anchored));

    view.stamp = f->cut_stamp;
    publish_rows(to, view, SHARD_SITE, shards, 1, MEMBER(f->info, rocks_shard, site));
    publish_table(to, view, &f->shards, SHARD_VOLUME, f->def->looks);
    publish_table(to, view, &f->pieces, PIECE_VOLUME, f->def->looks);
    publish_rows(to, view, PIECE_SHARD, f->pieces.count, 1, WHOLE(f->piece_shard));
    publish_rows(to, view, LINK_SHARDS, f->links.count, 2,
                 MEMBER(f->links.items, rocks_link, shards));
    publish_rows(to, view, LINK_AREA, f->links.count, 1, MEMBER(f->links.items, rocks_link, area));

    view.origin = varve_v3(0, 0, 0);
    publish_rows(to, view, SPAWN_BOX, f->spawns.count, 6,
                 MEMBER(f->spawns.items, rocks_spawn, box));
    publish_rows(to, view, SPAWN_RESOURCE, f->spawns.count, 1,
                 MEMBER(f->spawns.items, rocks_spawn, kind));
    publish_rows(to, view, SPAWN_SHARD, f->spawns.count, 1,
                 MEMBER(f->spawns.items, rocks_spawn, shard));
}

void rocks_publish(const void *state, varve_publisher *publisher) {
    const rocks_state *rocks = state;
    for (size_t i = 0; i < rocks->formations.count; i++) {
        publish_formation(publisher, rocks, i);
    }
    varve_view view = {.source = rocks, .stamp = rocks->resource_stamp};
    size_t count = rocks->resources.count;
    if (rocks->falling_resources > 0) {
        publish_rows(publisher, (varve_view){.source = rocks}, RESOURCE_BOX, count, 6, MADE);
    } else {
        publish_rows(publisher, view, RESOURCE_BOX, count, 6,
                     MEMBER(rocks->resources.items, rocks_resource, box));
    }
    publish_rows(publisher, view, RESOURCE_KIND, count, 1, MADE);
    publish_rows(publisher, view, RESOURCE_DAMAGE, count, 1,
                 MEMBER(rocks->resources.items, rocks_resource, damage));
}
