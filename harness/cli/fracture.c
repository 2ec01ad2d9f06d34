/* varve fracture: cuts a mesh, or a scenario's formations, and writes the result as files. */
#include "fracture/fracture.h"
#include "cli/cli.h"

#include <string.h>

#include "assets/assets.h"
#include "output/console.h"
#include "output/escape.h"
#include "output/file.h"
#include "platform/terminal.h"
#include "suite/document.h"
#include "text/text.h"

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Reads "1,2,3". Returns how many numbers it has, or 0 if it is not that or has too many. */
static size_t read_numbers(const char *text, double *numbers, size_t most) {
    for (size_t count = 0; count < most;) {
        const char *end;
        numbers[count] = text_to_number(text, &end);
        if (end == text || !isfinite(numbers[count++]) || (*end && *end != ',')) {
            return 0;
        }
        if (*end == 0) {
            return count;
        }
        text = end + 1;
    }
    return 0;
}

/* Sets a key of `count` numbers, for all of which one may stand. The world checks their range. */
static varve_status set_from_flag(varve_value *record, const char *key, cli_flag flag, size_t count,
                                  varve_error *error) {
    static const char *const forms[] = {"", ", or two with a comma", ", or three with commas"};
    double numbers[3];
    size_t found = read_numbers(flag.value, numbers, count);
    if (found != 1 && found != count) {
        return varve_error_set(error, VARVE_BAD_INPUT, "--%s takes a number%s, not \"%s\"",
                               flag.name, forms[count - 1], flag.value);
    }
    for (; found < count; found++) {
        numbers[found] = numbers[0];
    }
    if (count == 1) {
        varve_set_number(record, key, numbers[0]);
    } else {
        varve_set_numbers(record, key, numbers, count);
    }
    return VARVE_OK;
}

static varve_status shape_formation(const cli_args *args, varve_value *formation,
                                    varve_error *error) {
    static const struct {
        const char *flag, *key, *pattern;
        size_t count;
    } settings[] = {
        {"shards", "shards", "random", 1},     {"grid", "grid", "square", 3},
        {"pieces", "pieces", NULL, 2},         {"scale", "scale", NULL, 1},
        {"spacing", "spawn_spacing", NULL, 1}, {"hulls", "hulls", NULL, 1},
    };
    for (size_t i = 0; i < VARVE_COUNT(settings); i++) {
        cli_flag flag = {settings[i].flag, cli_value(args, settings[i].flag)};
        if (flag.value && settings[i].pattern) {
            varve_set_text(formation, "pattern", settings[i].pattern);
            varve_value_remove(varve_value_find(formation, "sites"));
            varve_value_remove(varve_value_find(formation, "grid"));
        }
        if (flag.value) {
            VARVE_TRY(set_from_flag(formation, settings[i].key, flag, settings[i].count, error));
        }
    }
    return VARVE_OK;
}

static varve_status add_spawns(const cli_args *args, varve_value *rocks, varve_value *formation,
                               bool declare, varve_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < args->flags.count; i++) {
        if (strcmp(args->flags.items[i].name, "spawn") != 0) {
            continue;
        }
        char id[32];
        snprintf(id, sizeof id, "spawn_%zu", ++count);
        varve_set_text(formation, "spawns[]", id);
        if (declare) {
            varve_value *resource = varve_set_kind(rocks, "resources[]", VARVE_OBJECT);
            varve_set_text(resource, "id", id);
            VARVE_TRY(set_from_flag(resource, "size", args->flags.items[i], 3, error));
        }
    }
    return VARVE_OK;
}

static varve_status scenario_of_mesh(const cli_args *args, const char *file,
                                     varve_scenario **scenario, varve_error *error) {
    varve_value *document = varve_value_create(NULL);
    varve_set_number(document, "frames", 0);
    varve_set_text(document, "rocks.formations[0].id", "rock");
    varve_set_text(document, "rocks.formations[0].mesh", base_name(file));
    varve_status status = varve_scenario_create(document, file, scenario, error);
    varve_value_destroy(document);
    return status == VARVE_OK ? cli_override(args, scenario, error) : status;
}

static bool is_scenario(const char *file) {
    const char *extension = strrchr(base_name(file), '.');
    return extension && text_starts_caseless(extension, ".json");
}

static bool out_is_glb(const cli_args *args) {
    return cli_value(args, "out") && text_has_extension(cli_value(args, "out"), ".glb");
}

static bool wants_glb(const cli_args *args) {
    return cli_value(args, "format") ? strcmp(cli_value(args, "format"), "glb") == 0
                                     : out_is_glb(args);
}

/* The file that a formation's keys name, or NULL. The run reports one that cannot be read. */
static const varve_asset *mesh_of(varve_scenario *scenario, const varve_value *formation) {
    const char *file = text_at(formation, "mesh"),
               *node = asset_node_of(file) ? "" : text_at(formation, "node");
    char name[OS_PATH_SIZE];
    snprintf(name, sizeof name, "%s%s%s", file, *node ? "#" : "", node);
    const varve_asset *mesh = NULL;
    return *file && varve_scenario_asset(scenario, VARVE_ASSET_MESH, name, &mesh, NULL) == VARVE_OK
               ? mesh
               : NULL;
}

/* OBJ files from a mesh that has nothing but triangles have nothing more either. */
static void ask_for_looks(const cli_args *args, varve_scenario *scenario, varve_value *formation) {
    const varve_asset *mesh = mesh_of(scenario, formation);
    bool has_looks = mesh ? mesh->uv_count + mesh->normal_count + mesh->material_count > 0
                          : *text_at(formation, "mesh");
    if (!varve_value_find(formation, "looks") && (has_looks || wants_glb(args))) {
        varve_set_flag(formation, "looks", true);
    }
    if (!varve_value_find(formation, "hulls") && wants_glb(args)) {
        varve_set_number(formation, "hulls", 1);
    }
}

static varve_status load(const cli_args *args, varve_scenario **scenario, varve_error *error) {
    const char *file = args->operands[0];
    const char *format = cli_value(args, "format");
    if (format && strcmp(format, "obj") != 0 && strcmp(format, "glb") != 0) {
        return varve_error_set(error, VARVE_BAD_INPUT, "--format is obj or glb, not \"%s\"",
                               format);
    }
    if (cli_value(args, "shards") && cli_value(args, "grid")) {
        return varve_error_set(error, VARVE_BAD_INPUT, "give --shards or --grid, not both");
    }
    if (is_scenario(file)) {
        VARVE_TRY(cli_load(args, file, scenario, error));
    } else {
        asset_decoder *decoder;
        VARVE_TRY(asset_decoder_for(VARVE_ASSET_MESH, file, &decoder, error));
        VARVE_TRY(scenario_of_mesh(args, file, scenario, error));
    }
    varve_value *rocks = varve_value_find(varve_scenario_document(*scenario), "rocks");
    varve_value *first = varve_value_first(varve_value_find(rocks, "formations"));
    if (first == NULL) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s has no rocks.formations to cut", file);
    }
    for (varve_value *formation = first; formation; formation = varve_value_next(formation)) {
        if (varve_value_kind(formation) == VARVE_OBJECT) {
            VARVE_TRY(shape_formation(args, formation, error));
            VARVE_TRY(add_spawns(args, rocks, formation, formation == first, error));
            ask_for_looks(args, *scenario, formation);
        }
    }
    return VARVE_OK;
}

static varve_status close_after(varve_status printed, output_file *output, varve_error *error) {
    if (printed != VARVE_OK) {
        output_discard(output);
        return printed;
    }
    return output_close(output, error);
}

static varve_status write_meshes(fracture_job job, varve_scenario *scenario, const varve_run *run,
                                 varve_value *manifest, varve_error *error) {
    const varve_value *resolved = varve_run_resolved(run);
    const varve_value *resources = job.resources = varve_value_find(resolved, "rocks.resources");
    varve_set_number(manifest, "format_version", 1);
    varve_set_copy(manifest, "seed", varve_value_find(resolved, "seed"));
    if (resources) {
        varve_set_copy(manifest, "resources", resources);
    } else {
        varve_set_kind(manifest, "resources", VARVE_SEQUENCE);
    }
    for (const varve_value *def = varve_value_first(varve_value_find(resolved, "rocks.formations"));
         def; def = varve_value_next(def)) {
        varve_value *entry = varve_set_kind(manifest, "formations[]", VARVE_OBJECT);
        VARVE_TRY(fracture_write_formation(&job, def, mesh_of(scenario, def), entry, error));
    }
    return VARVE_OK;
}

/* With `alone`, the path of a GLB, there is no other file: the manifest is inside it. */
static varve_status write_ending(const fracture_job *job, const char *alone, varve_value *manifest,
                                 varve_error *error) {
    output_file output;
    if (alone) {
        varve_set_copy(job->glb->json, "extras", manifest);
        VARVE_TRY(output_open(&output, alone, error));
        return close_after(fracture_glb_write(job->glb, output.stream, error), &output, error);
    }
    if (job->glb) {
        varve_set_text(manifest, "file", FRACTURE_GLB);
        VARVE_TRY(fracture_open(job->folder, FRACTURE_GLB, &output, error));
        VARVE_TRY(close_after(fracture_glb_write(job->glb, output.stream, error), &output, error));
    }
    VARVE_TRY(fracture_open(job->folder, FRACTURE_MANIFEST, &output, error));
    return close_after(output_put_json(output.stream, manifest, error), &output, error);
}

static void print_summary(const fracture_folder *folder, bool alone, const varve_value *manifest) {
    for (const varve_value *entry = varve_value_first(varve_value_find(manifest, "formations"));
         entry; entry = varve_value_next(entry)) {
        const varve_value *shards = varve_value_find(entry, "shards");
        size_t pieces = 0;
        for (const varve_value *shard = varve_value_first(shards); shard;
             shard = varve_value_next(shard)) {
            pieces += varve_value_count(varve_value_find(shard, "pieces"));
        }
        printf("%s: %zu shards, %zu pieces, %zu links, %zu spawn points, %.9g cubic metres\n",
               varve_value_text(varve_value_find(entry, "id")), varve_value_count(shards), pieces,
               varve_value_count(varve_value_find(entry, "links")),
               varve_value_count(varve_value_find(entry, "spawn_points")),
               number_at(entry, "volume"));
    }
    fputs("wrote ", stdout);
    console_print_text(stdout, folder->path);
    puts(alone ? "" : "/" FRACTURE_MANIFEST);
}

static bool is_own_manifest(const char *path) {
    varve_value *root;
    document_examine(path, &root);
    bool own = varve_value_find(root, "format_version") && varve_value_find(root, "formations");
    varve_value_destroy(root);
    return own;
}

static varve_status refuse_foreign(const char *folder, const char *name,
                                   bool (*is_own)(const char *path), varve_error *error) {
    char path[2 * OS_PATH_SIZE];
    snprintf(path, sizeof path, "%s%s%s", folder, name[0] ? "/" : "", name);
    return os_examine(path).kind == OS_PLAIN_FILE && !is_own(path)
               ? varve_error_set(
                     error, VARVE_BAD_INPUT,
                     "--out would overwrite %s, which fracture did not write: remove it "
                     "first, if that is meant",
                     path)
               : VARVE_OK;
}

/* A level is a GLB too, and other tools have a manifest.json. */
static varve_status guard_outputs(const fracture_job *job, bool alone, varve_error *error) {
    const char *out = job->folder->path;
    VARVE_TRY(job->glb ? refuse_foreign(out, alone ? "" : FRACTURE_GLB, fracture_glb_is_own, error)
                       : VARVE_OK);
    return alone ? VARVE_OK : refuse_foreign(out, FRACTURE_MANIFEST, is_own_manifest, error);
}

static int write_folder(const cli_args *args, varve_scenario *scenario, const varve_run *run) {
    char beside[ESCAPE_NAME_SIZE + 16];
    char name[ESCAPE_NAME_SIZE];
    snprintf(beside, sizeof beside, "%s-shards", escape_file_name(varve_run_name(run), name));
    const char *out = cli_value(args, "out");
    fracture_folder folder = {.files.memory = args->memory, .path = out ? out : beside};
    varve_value *manifest = varve_value_create(NULL);
    varve_error error;
    int status = EXIT_PASSED;
    os_catch_interrupts();
    fracture_glb glb = {.memory = args->memory};
    fracture_glb_begin(&glb);
    fracture_job job = {&folder, wants_glb(args) ? &glb : NULL, .world = varve_run_world(run)};
    const char *alone = job.glb && out_is_glb(args) ? out : NULL;
    varve_status written = guard_outputs(&job, alone, &error);
    written = written ? written : write_meshes(job, scenario, run, manifest, &error);
    if (os_interrupted()) {
        console_note("interrupted; nothing has been written");
        status = EXIT_INTERRUPTED;
    } else if (written != VARVE_OK || write_ending(&job, alone, manifest, &error) != VARVE_OK ||
               (!alone && fracture_commit(&folder, &error) != VARVE_OK)) {
        status = cli_fail(&error);
    } else {
        print_summary(&folder, alone, manifest);
    }
    output_batch_discard(&folder.files);
    varve_value_destroy(glb.json);
    varve_value_destroy(manifest);
    return status;
}

static int fracture_main(cli_args *args) {
    varve_scenario *scenario = NULL;
    varve_run *run = NULL;
    varve_error error;
    int status;
    if (load(args, &scenario, &error) ||
        varve_run_create(scenario, &args->options, -1, &run, &error) ||
        cli_guard_scenario(args, scenario, &error) || varve_run_step(run, &error)) {
        /* The user wrote no scenario, and the message names the mesh itself. */
        if (!is_scenario(args->operands[0]) &&
            strcmp(error.path, "rocks.formations[0].mesh") == 0) {
            error.file[0] = error.path[0] = 0;
        }
        status = cli_fail(&error);
    } else {
        status = write_folder(args, scenario, run);
    }
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
    return status;
}

static const cli_option options[] = {
    {"shards", "N", "Scatter this many sites in each rock (default for a mesh: 20)"},
    {"grid", "X,Y,Z", "Cut square blocks instead, this many along each axis"},
    {"pieces", "MIN,MAX", "Cut each shard into this many pieces (default: 20,40; 0 for none)"},
    {"scale", "FACTOR", "Multiply the mesh's coordinates"},
    {"spawn", "X,Y,Z", "Fit boxes of this size inside the shards; may be repeated"},
    {"spacing", "METRES", "Try those boxes at points this far apart (default: 0.25)"},
    {"format", "obj|glb", "Write an OBJ for each mesh (default), or one GLB with hulls"},
    {"hulls", "N", "Give each shard of a GLB up to this many convex hulls (default: 1)"},
    {"out", "DIR", "Write here (default: NAME-shards), or to just one file if it ends in .glb"},
};

const cli_command cli_fracture_command = {
    .name = "fracture",
    .operands = "MESH_OR_SCENARIO",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Cut a mesh into shards and pieces, and write them as files",
    .description =
        "It takes an OBJ, STL, glTF or GLB file, or a scenario that has rocks.formations.\n"
        "It writes a mesh for every shard and piece, and manifest.json with their volumes,\n"
        "links and spawn points. The surface keeps its UVs, normals and materials. An earlier\n"
        "run's files in the folder are replaced, and only once the new ones are all whole.\n"
        "\n"
        "A mesh becomes the formation \"rock\", so --set rock.KEY=VALUE sets any other key.\n",
    .examples = "varve fracture boulder.obj --shards 400 --spawn 0.3 --spacing 0.15 --out boulder\n"
                "varve fracture statue.glb --shards 30 --hulls 4 --out statue-broken.glb\n"
                "varve fracture cliff.stl --grid 8,4,6 --set rock.jitter=0.3\n"
                "varve fracture scenarios/rocks/mason.json\n",
    .shared = CLI_SEED | CLI_SET | CLI_THREADS | CLI_KERNEL | CLI_PLUGIN | CLI_WORLD,
    CLI_OPTIONS(options),
    .main = fracture_main,
};
