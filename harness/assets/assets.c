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
    {VARVE_ASSET_MESH, ".obj", asset_decode_obj},
    {VARVE_ASSET_MESH, ".stl", asset_decode_stl},
    {VARVE_ASSET_IMAGE, ".png", asset_decode_png},
    {VARVE_ASSET_VOXELS, ".vox", asset_decode_vox},
};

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
    return varve_error_set(error, VARVE_BAD_INPUT, "expected a %s file, found \"%s\"", known, name);
}
