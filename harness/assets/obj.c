/* Wavefront OBJ: vertices and faces, with their texture coordinates, normals and materials' names.
 * Those three never make a file bad: what cannot be read of them is left out. */
#include "assets/mesh.h"

#include <string.h>

typedef enum statement { OTHER, VERTEX, UV, NORMAL, FACE, OBJECT, GROUP, MATERIAL } statement;

typedef struct reader {
    mesh_builder *mesh;
    VARVE_LIST(mesh_corner) corners;
    size_t seen[NORMAL + 1]; /* how many of each come before this line */
    size_t faces;
    uint32_t material;
    varve_nearest node;
    bool in_object, in_group, node_found;
} reader;

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* Other statements are skipped. But "v1.0" is a vertex that lost its space, and skipping that would
 * shift every later index. */
static bool is_statement(const mesh_builder *mesh) {
    size_t letters = 0;
    while (letters < mesh->length &&
           (is_letter(mesh->word[letters]) || mesh->word[letters] == '_')) {
        letters++;
    }
    return letters == mesh->length || (letters > 1 && letters + 1 == mesh->length);
}

static statement read_statement(mesh_builder *mesh) {
    static const struct {
        const char *word;
        statement kind;
    } known[] = {{"f", FACE},  {"v", VERTEX}, {"vt", UV},   {"vn", NORMAL},
                 {"fo", FACE}, {"o", OBJECT}, {"g", GROUP}, {"usemtl", MATERIAL}};
    mesh_word(mesh);
    for (size_t i = 0; i < VARVE_COUNT(known); i++) {
        if (mesh_word_is(mesh, known[i].word)) {
            return known[i].kind;
        }
    }
    return OTHER;
}

/* Passes over the rest of a statement, and the lines that continue it. A name or a path may end in
 * a backslash that continues nothing, which shows when the next line is one that matters. */
static bool skip_statement(mesh_builder *mesh, char initial) {
    bool numbers = initial && strchr("vflpVFLP", initial);
    for (;;) {
        const char *start = mesh->at;
        if (!mesh_next_line(mesh)) {
            return false;
        }
        const char *last = mesh->at - 1;
        while (last > start && (uint8_t)last[-1] <= ' ') {
            last--;
        }
        if (last == start || last[-1] != '\\' || memchr(start, '#', (size_t)(last - start))) {
            return true;
        }
        mesh_builder ahead = *mesh;
        if (!numbers && read_statement(&ahead) != OTHER) {
            return true;
        }
    }
}

/* A signed whole number, which stops growing once it is too large to be an index. */
static const char *scan_index(const char *at, int64_t *number) {
    bool backward = *at == '-';
    at += backward || *at == '+';
    for (*number = 0; *at >= '0' && *at <= '9'; at++) {
        *number = *number <= MESH_MOST ? 10 * *number + (*at - '0') : *number;
    }
    *number = backward ? -*number : *number;
    return at;
}

/* A negative index counts back from those that come before the face. */
static uint32_t resolve(int64_t number, size_t seen, size_t total) {
    int64_t index = number < 0 ? (int64_t)seen + number : number - 1;
    return index >= 0 && index < (int64_t)total ? (uint32_t)index : VARVE_NO_INDEX;
}

/* A corner is "v", "v/vt", "v//vn" or "v/vt/vn". */
static varve_status read_corner(reader *r, mesh_corner *corner) {
    mesh_builder *mesh = r->mesh;
    int64_t vertex, uv = 0, normal = 0;
    const char *stop = scan_index(mesh->word, &vertex), *at = stop;
    at = *at == '/' ? scan_index(at + 1, &uv) : at;
    at = *at == '/' ? scan_index(at + 1, &normal) : at;
    if (stop == mesh->word || stop[-1] < '0' ||
        (at != mesh->at && (*stop != '/' || at + strspn(at, "0123456789/+-") != mesh->at))) {
        return mesh_expected(mesh, "a vertex's index");
    }
    if (vertex == 0) {
        return mesh_refuse(mesh, "a face names vertex 0, but vertices are counted from 1");
    }
    *corner = (mesh_corner){resolve(vertex, r->seen[VERTEX], mesh->vertices.count),
                            resolve(uv, r->seen[UV], mesh->uvs.count / 2),
                            resolve(normal, r->seen[NORMAL], mesh->normals.count / 3)};
    if (corner->vertex == VARVE_NO_INDEX) {
        size_t length = (size_t)(stop - mesh->word);
        return mesh_refuse(mesh, "a face names vertex %.*s, but the file has only %zu%s",
                           length < 20 ? (int)length : 20, mesh->word,
                           vertex < 0 ? r->seen[VERTEX] : mesh->vertices.count,
                           vertex < 0 ? " before it" : "");
    }
    return VARVE_OK;
}

static varve_status read_face(reader *r) {
    mesh_builder *mesh = r->mesh;
    r->corners.count = 0;
    while (r->corners.count <= MESH_MOST_CORNERS && mesh_word(mesh)) {
        mesh_corner corner = {0};
        VARVE_TRY(read_corner(r, &corner));
        if (!VARVE_PUSH(mesh->memory, &r->corners, corner)) {
            return VARVE_NO_MEMORY;
        }
    }
    if (r->corners.count < 3) {
        return mesh_expected(mesh, "a face of at least three vertices");
    }
    return mesh_add_polygon(mesh, r->corners.items, r->corners.count);
}

/* Gives the present material to the triangles that have none yet. */
static varve_status close_material(reader *r) {
    mesh_builder *mesh = r->mesh;
    size_t done = mesh->triangle_materials.count;
    if (!VARVE_RESIZE(mesh->memory, &mesh->triangle_materials, mesh->triangles.count / 3)) {
        return VARVE_NO_MEMORY;
    }
    for (; done < mesh->triangle_materials.count; done++) {
        mesh->triangle_materials.items[done] = r->material;
    }
    return VARVE_OK;
}

/* The rest of the line, which may have spaces in it. */
static void peek_name(const mesh_builder *mesh, char name[256]) {
    const char *start = mesh->at + strspn(mesh->at, " \t");
    size_t length = strcspn(start, "\n");
    length = length < 255 ? length : 255;
    while (length > 0 && (uint8_t)start[length - 1] <= ' ') {
        length--;
    }
    memcpy(name, start, length);
    name[length] = 0;
}

static varve_status use_material(reader *r) {
    enum { MOST_MATERIALS = 4096 };
    mesh_builder *mesh = r->mesh;
    char name[256];
    peek_name(mesh, name);
    for (r->material = 0; r->material < mesh->materials.count; r->material++) {
        if (strcmp(mesh->materials.items[r->material].name, name) == 0) {
            return VARVE_OK;
        }
    }
    if (r->material == MOST_MATERIALS) {
        r->material = VARVE_NO_INDEX;
        return VARVE_OK;
    }
    varve_material material = {varve_alloc_text(mesh->memory, name), {1, 1, 1, 1}};
    if (material.name == NULL || !VARVE_PUSH(mesh->memory, &mesh->materials, material)) {
        return VARVE_NO_MEMORY;
    }
    return VARVE_OK;
}

static void enter_part(reader *r, statement kind) {
    char name[256];
    peek_name(r->mesh, name);
    bool wanted = strcmp(name, r->node.wanted) == 0;
    r->in_object = kind == OBJECT ? wanted : r->in_object;
    r->in_group = kind == GROUP && wanted;
    r->node_found |= wanted;
}

static bool read_looks(mesh_builder *mesh, statement kind) {
    double numbers[3] = {0};
    for (int i = 0; i < (kind == UV ? 2 : 3) && mesh_number(mesh, &numbers[i]); i++) {
        numbers[i] = varve_clamp(numbers[i], -1e30, 1e30);
    }
    if (kind == UV) {
        return VARVE_PUSH(mesh->memory, &mesh->uvs, (float)numbers[0]) &&
               VARVE_PUSH(mesh->memory, &mesh->uvs, (float)numbers[1]);
    }
    if (!VARVE_RESIZE(mesh->memory, &mesh->normals, mesh->normals.count + 3)) {
        return false;
    }
    mesh_store_normal(mesh->normals.items + mesh->normals.count - 3,
                      varve_v3(numbers[0], numbers[1], numbers[2]));
    return true;
}

static varve_status read_vertices(reader *r) {
    mesh_builder *mesh = r->mesh;
    for (bool more = true; more;) {
        statement kind = read_statement(mesh);
        char initial = mesh->length ? mesh->word[0] : 0;
        r->faces += kind == FACE;
        if (kind == VERTEX) {
            VARVE_TRY(mesh_read_vertex(mesh)); /* a weight or a colour may follow */
        } else if (kind == UV || kind == NORMAL) {
            VARVE_TRY(read_looks(mesh, kind) ? VARVE_OK : VARVE_NO_MEMORY);
        } else if (!is_statement(mesh)) {
            return mesh_expected(mesh, "an OBJ statement such as v or f");
        }
        more = skip_statement(mesh, initial);
    }
    return VARVE_OK;
}

/* A second pass, since a face may come before its vertices. */
static varve_status read_faces(reader *r) {
    mesh_builder *mesh = r->mesh;
    mesh->at = mesh->text;
    for (bool more = true; more;) {
        statement kind = read_statement(mesh);
        char initial = mesh->length ? mesh->word[0] : 0;
        if (kind <= NORMAL) {
            r->seen[kind]++;
        } else if (kind == FACE && (!r->node.wanted || r->in_object || r->in_group)) {
            VARVE_TRY(read_face(r));
        } else if (kind == MATERIAL) {
            VARVE_TRY(close_material(r));
            VARVE_TRY(use_material(r));
        } else if (kind != FACE && r->node.wanted) {
            enter_part(r, kind);
        }
        more = skip_statement(mesh, initial);
    }
    return mesh->materials.count > 0 ? close_material(r) : VARVE_OK;
}

varve_status asset_decode_obj(varve_memory *memory, const asset_file *file, varve_asset *asset,
                              varve_error *error) {
    mesh_builder mesh = {.memory = memory, .error = error};
    reader r = {.mesh = &mesh, .material = VARVE_NO_INDEX, .node.wanted = file->node};
    VARVE_TRY(mesh_begin_text(&mesh, file));
    VARVE_TRY(read_vertices(&r));
    VARVE_TRY(mesh_reserve(&mesh, file->node || r.faces > MESH_MOST ? 0 : r.faces));
    VARVE_TRY(read_faces(&r));
    varve_list_free(&r.corners);
    return file->node && !r.node_found ? mesh_refuse_node(error, &r.node)
                                       : mesh_finish(&mesh, asset);
}
