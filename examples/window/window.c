/* A small game: walk, melt, dig and smash, and save the play as a test.
 *
 *     window level.json
 *
 * W, A, S and D walk, and the mouse or the arrows look. Hold F for the torch. E digs, Space
 * smashes, R saves play.json and play.golden, P saves play.bmp, and Escape quits. */
#include "draw.h"

#include <varve/events.h>
#include <varve/recorder.h>

#include <SDL.h>
#include <SDL_opengl.h>
#include <stdio.h>

#define EYE_HEIGHT 0.7 /* above the player's centre */

typedef struct game {
    SDL_Window *window;
    varve_recorder *recorder;
    renderer renderer;
    double yaw, pitch;
    varve_vec3 pace, beam; /* as last commanded; the beam is zero while the torch is off */
    bool wants_picture, over;
} game;

static varve_vec3 direction_of(double yaw, double pitch) {
    double level = varve_cos_degrees(pitch);
    return varve_v3(level * varve_cos_degrees(yaw), varve_sin_degrees(pitch),
                    level * varve_sin_degrees(yaw));
}

/* Takes over the arguments. */
static varve_status command(game *self, const char *name, varve_value *args, varve_error *error) {
    varve_status status = varve_recorder_command(self->recorder, name, args, error);
    varve_value_destroy(args);
    return status;
}

static varve_value *line_of_sight(const game *self) {
    varve_value *args = varve_value_create(NULL);
    varve_vec3 look = direction_of(self->yaw, self->pitch);
    varve_set_text(args, "follow", "player");
    varve_set_vector(args, "origin", 0, EYE_HEIGHT, 0);
    varve_set_vector(args, "direction", look.x, look.y, look.z);
    return args;
}

static varve_status press(game *self, SDL_Scancode key, varve_error *error) {
    self->over = self->over || key == SDL_SCANCODE_ESCAPE;
    self->wants_picture = self->wants_picture || key == SDL_SCANCODE_P;
    if (key == SDL_SCANCODE_E) {
        return command(self, "terrain.dig", line_of_sight(self), error);
    }
    if (key == SDL_SCANCODE_SPACE) {
        varve_value *blow = line_of_sight(self);
        varve_set_number(blow, "damage", 100);
        return command(self, "rocks.hit", blow, error);
    }
    if (key == SDL_SCANCODE_R) {
        bool saved =
            varve_recorder_save(self->recorder, "play.json", "play.golden", error) == VARVE_OK;
        puts(saved ? "saved play.json and play.golden" : error->message);
    }
    return VARVE_OK;
}

static bool differs(varve_vec3 a, varve_vec3 b) {
    return a.x != b.x || a.y != b.y || a.z != b.z;
}

/* Held keys give a command only when what they ask for changes, which keeps a recording short. */
static varve_status hold(game *self, const Uint8 *held, varve_error *error) {
    self->yaw += 2 * (held[SDL_SCANCODE_RIGHT] - held[SDL_SCANCODE_LEFT]);
    self->pitch =
        varve_clamp(self->pitch + 2 * (held[SDL_SCANCODE_UP] - held[SDL_SCANCODE_DOWN]), -89, 89);
    varve_vec3 ahead =
        varve_scale(direction_of(self->yaw, 0), held[SDL_SCANCODE_W] - held[SDL_SCANCODE_S]);
    varve_vec3 pace = varve_advance(ahead, direction_of(self->yaw + 90, 0),
                                    held[SDL_SCANCODE_D] - held[SDL_SCANCODE_A]);
    pace = varve_scale(varve_normalize(pace), 3);
    if (differs(pace, self->pace)) {
        varve_value *walk = varve_value_create(NULL);
        varve_set_text(walk, "id", "player");
        varve_set_vector(walk, "velocity", pace.x, 0, pace.z);
        VARVE_TRY(command(self, "physics.walk", walk, error));
    }
    varve_vec3 beam = varve_scale(direction_of(self->yaw, self->pitch), held[SDL_SCANCODE_F]);
    if (differs(beam, self->beam)) {
        varve_value *torch = varve_value_create(NULL);
        varve_set_text(torch, "id", "torch");
        varve_set_flag(torch, "on", held[SDL_SCANCODE_F]);
        if (held[SDL_SCANCODE_F]) {
            varve_set_vector(torch, "direction", beam.x, beam.y, beam.z);
        }
        VARVE_TRY(command(self, "sediment.light", torch, error));
    }
    self->pace = pace;
    self->beam = beam;
    return VARVE_OK;
}

static varve_status take_input(game *self, varve_error *error) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        self->over = self->over || event.type == SDL_QUIT;
        if (event.type == SDL_MOUSEMOTION) {
            self->yaw += event.motion.xrel * 0.15;
            self->pitch -= event.motion.yrel * 0.15;
        } else if (event.type == SDL_KEYDOWN && !event.key.repeat) {
            VARVE_TRY(press(self, event.key.keysym.scancode, error));
        }
    }
    return hold(self, SDL_GetKeyboardState(NULL), error);
}

/* A game would play sounds here. */
static void tell_of_events(const varve_world *world) {
    size_t index;
    if (varve_world_find(world, VARVE_ALL_EVENTS, "rocks.demolished", &index, NULL) == VARVE_OK) {
        const varve_events *events = varve_world_events(world, index);
        for (size_t i = 0; i < events->count; i++) {
            const varve_rocks_blow *blow = varve_event_row(events, i);
            printf("shard %d burst\n", blow->shard);
        }
    }
}

static void save_picture(int width, int height) {
    SDL_Surface *picture =
        SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, SDL_PIXELFORMAT_BGR888);
    for (int y = 0; picture && y < height; y++) {
        glReadPixels(0, height - 1 - y, width, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                     (char *)picture->pixels + y * picture->pitch);
    }
    puts(picture && SDL_SaveBMP(picture, "play.bmp") == 0 ? "saved play.bmp" : SDL_GetError());
    SDL_FreeSurface(picture);
}

static varve_status show(game *self, varve_world *world, varve_error *error) {
    const varve_mover *player = varve_mover_find(varve_world_context(world), varve_id_of("player"));
    if (player == NULL) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the level has no actor called player");
    }
    int width, height;
    SDL_GL_GetDrawableSize(self->window, &width, &height);
    varve_vec3 eye = varve_add(player->shape.centre, varve_v3(0, EYE_HEIGHT, 0));
    VARVE_TRY(
        draw_world(&self->renderer, world, eye, self->yaw, self->pitch, width, height, error));
    if (self->wants_picture) {
        save_picture(width, height);
        self->wants_picture = false;
    }
    SDL_GL_SwapWindow(self->window);
    return VARVE_OK;
}

/* The world steps at its own rate, whatever the screen's. */
static varve_status play(game *self, varve_error *error) {
    varve_world *world = varve_recorder_world(self->recorder);
    double tick = 1000 * varve_world_context(world)->dt, due = SDL_GetTicks();
    VARVE_TRY(varve_recorder_step(self->recorder, error));
    puts("playing");
    while (!self->over) {
        due = varve_max(due, SDL_GetTicks() - 250.0); /* a slow machine plays in slow motion */
        while (due <= SDL_GetTicks() && !self->over) {
            VARVE_TRY(take_input(self, error));
            VARVE_TRY(varve_recorder_step(self->recorder, error));
            tell_of_events(world);
            due += tick;
        }
        VARVE_TRY(show(self, world, error));
        fflush(stdout);
        SDL_Delay(1);
    }
    return VARVE_OK;
}

static varve_status open_window(game *self, varve_error *error) {
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
        self->window = SDL_CreateWindow("Varve", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                        960, 540, SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
    }
    if (self->window == NULL || SDL_GL_CreateContext(self->window) == NULL) {
        return varve_error_set(error, VARVE_SYSTEM, "cannot open a window: %s", SDL_GetError());
    }
    SDL_SetRelativeMouseMode(SDL_TRUE);
    return VARVE_OK;
}

/* The journal of a launch that crashed must outlive the next. */
static const char *unused_journal(char name[32]) {
    for (int number = 1;; number++) {
        snprintf(name, 32, "journal-%d.json", number);
        FILE *earlier = fopen(name, "rb");
        if (earlier == NULL) {
            return name;
        }
        fclose(earlier);
    }
}

static varve_status run(game *self, varve_scenario *level, varve_error *error) {
    varve_options options = {
        .size = sizeof options, .load_asset = varve_scenario_asset, .asset_user = level};
    VARVE_TRY(varve_recorder_create(varve_scenario_document(level), &options,
                                    unused_journal((char[32]){0}), &self->recorder, error));
    self->renderer.memory = varve_world_context(varve_recorder_world(self->recorder))->memory;
    VARVE_TRY(open_window(self, error));
    return play(self, error);
}

int main(int argc, char **argv) {
    game self = {0};
    varve_scenario *level;
    varve_error error;
    varve_status status = varve_scenario_load(argc > 1 ? argv[1] : "level.json", &level, &error);
    if (status == VARVE_OK) {
        status = run(&self, level, &error);
    }
    if (status != VARVE_OK) {
        fprintf(stderr, "%s\n", varve_error_text(&error, (char[sizeof error]){0}, sizeof error));
    }
    varve_recorder_destroy(self.recorder);
    varve_scenario_destroy(level);
    SDL_Quit();
    return status != VARVE_OK;
}
