/* Fixed-function OpenGL, which needs no loader and no shaders. */
#include "draw.h"

#include <SDL_opengl.h>
#include <string.h>

/* Views come in the same order in every frame, so the search goes on from the last. */
static model take_model(renderer *self, uint64_t key) {
    for (size_t i = 0; i < self->earlier.count; i++) {
        model *known = &self->earlier.items[self->cursor++ % self->earlier.count];
        if (known->key == key) {
            model taken = *known;
            known->list = 0;
            return taken;
        }
    }
    return (model){.key = key, .list = glGenLists(1)};
}

static void upload(void *user, uint64_t key, const varve_view *view, const varve_mesh *mesh) {
    static const GLenum primitives[] = {GL_POINTS, GL_LINES, GL_TRIANGLES};
    renderer *self = user;
    model own = take_model(self, key);
    own.two_sided = strcmp(view->subsystem, "vegetation") == 0;
    if (mesh) {
        own.origin = mesh->origin;
        glNewList(own.list, GL_COMPILE);
        if (mesh->index_count) {
            glVertexPointer(3, GL_FLOAT, sizeof(varve_vertex), mesh->vertices->position);
            glNormalPointer(GL_FLOAT, sizeof(varve_vertex), mesh->vertices->normal);
            glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(varve_vertex), mesh->vertices->colour);
            glDrawElements(primitives[mesh->corners - 1], (GLsizei)mesh->index_count,
                           GL_UNSIGNED_INT, mesh->indices);
        }
        glEndList();
    }
    (void)VARVE_PUSH(self->memory, &self->models, own);
}

static varve_status update_models(renderer *self, varve_world *world, varve_vec3 eye,
                                  varve_error *error) {
    model_list spare = self->earlier;
    self->earlier = self->models;
    self->models = spare;
    self->models.count = 0;
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_NORMAL_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    VARVE_TRY(varve_world_meshes(world, self->stamp, eye, upload, self, error));
    self->stamp = varve_world_context(world)->stamp;
    for (size_t i = 0; i < self->earlier.count; i++) {
        glDeleteLists(self->earlier.items[i].list, 1);
    }
    return VARVE_OK;
}

static void set_camera(double yaw, double pitch, int width, int height) {
    glViewport(0, 0, width, height);
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glFrustum(-0.06 * width / height, 0.06 * width / height, -0.06, 0.06, 0.1, 300);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
    glRotated(-pitch, 1, 0, 0);
    glRotated(yaw + 90, 0, 1, 0);
}

static void set_light(void) {
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_COLOR_MATERIAL);
    glLightfv(GL_LIGHT0, GL_POSITION, (const GLfloat[]){-0.5F, 0.8F, 0.3F, 0});
    glLightfv(GL_LIGHT0, GL_DIFFUSE, (const GLfloat[]){0.65F, 0.62F, 0.55F, 1});
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, (const GLfloat[]){0.5F, 0.52F, 0.58F, 1});
}

varve_status draw_world(renderer *self, varve_world *world, varve_vec3 eye, double yaw,
                        double pitch, int width, int height, varve_error *error) {
    VARVE_TRY(update_models(self, world, eye, error));
    glClearColor(0.62F, 0.76F, 0.9F, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    set_camera(yaw, pitch, width, height);
    set_light();
    for (size_t i = 0; i < self->models.count; i++) {
        varve_vec3 offset = varve_sub(self->models.items[i].origin, eye);
        /* Culling also hides the player's own capsule, which is around the eye. */
        (self->models.items[i].two_sided ? glDisable : glEnable)(GL_CULL_FACE);
        glPushMatrix();
        glTranslated(offset.x, offset.y, offset.z);
        glCallList(self->models.items[i].list);
        glPopMatrix();
    }
    return VARVE_OK;
}
