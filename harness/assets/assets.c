/* Picks the decoder for a file. */
#include "assets/assets.h"

#include "text/text.h"

#include <stdio.h>
#include <string.h>

static const struct {
    varve_asset_kind kind;
    const char *extension;
    asset_decoder *decode;
} formats[] = {
    {VARVE_ASSET_MESH, ".obj", asset_decode_obj},   {VARVE_ASSET_MESH, ".stl", asset_decode_stl},
    {VARVE_ASSET_MESH, ".gltf", asset_decode_gltf}, {VARVE_ASSET_MESH, ".glb", asset_decode_gltf},
    {VARVE_ASSET_IMAGE, ".png", asset_decode_png},  {VARVE_ASSET_IMAGE, ".r16", asset_decode_r16},
    {VARVE_ASSET_IMAGE, ".raw", asset_decode_r16},  {VARVE_ASSET_VOXELS, ".vox", asset_decode_vox},
};

/* Formats that a free tool converts. */
static varve_status advise(const char *name, varve_error *error) {
    static const char *const assimp[] = {".fbx", ".dae", ".ply", ".3ds", ".3mf", ".x3d",
                                         ".off", ".lwo", ".dxf", ".ifc", ".amf", ".x"};
    for (size_t i = 0; i < VARVE_COUNT(assimp); i++) {
        if (text_has_extension(name, assimp[i])) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "meshes are OBJ, STL, glTF or GLB; convert this one with: "
                                   "assimp export \"%s\" \"%.*s.glb\"",
                                   name, (int)(strlen(name) - strlen(assimp[i])), name);
        }
    }
    if (text_has_extension(name, ".blend")) {
        return varve_error_set(
            error, VARVE_BAD_INPUT,
            "meshes are OBJ, STL, glTF or GLB; convert this one with: blender -b "
            "\"%s\" --python-expr \"import bpy; "
            "bpy.ops.export_scene.gltf(filepath='out.glb')\"",
            name);
    }
    return VARVE_OK;
}

const char *asset_node_of(const char *name) {
    for (const char *mark = strchr(name, '#'); mark; mark = strchr(mark + 1, '#')) {
        for (size_t i = 0; i < VARVE_COUNT(formats); i++) {
            size_t length = strlen(formats[i].extension);
            if (formats[i].kind == VARVE_ASSET_MESH && (size_t)(mark - name) >= length &&
                text_starts_caseless(mark - length, formats[i].extension)) {
                return mark + 1;
            }
        }
    }
    return NULL;
}

varve_status asset_decoder_for(varve_asset_kind kind, const char *name, asset_decoder **decoder,
                               varve_error *error) {
    char known[64] = "";
    for (size_t i = 0; i < VARVE_COUNT(formats); i++) {
        if (formats[i].kind != kind) {
            continue;
        }
        if (text_has_extension(name, formats[i].extension)) {
            *decoder = formats[i].decode;
            return VARVE_OK;
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? " or " : "",
                 formats[i].extension);
    }
    VARVE_TRY(kind == VARVE_ASSET_MESH ? advise(name, error) : VARVE_OK);
    return varve_error_set(error, VARVE_BAD_INPUT, "expected a %s file, found \"%s\"", known, name);
}
