/* Trees of values. A tree takes its nodes from slabs that last as long as it does. */
#include <varve/value.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_SLAB = 1024, LARGEST_SLAB = 1 << 20 };

typedef struct tree {
    varve_memory *memory;
    char *spare;
    size_t spare_size, slab_size;
    const char *bad_path;
    const char *last_file; /* so that a run of values from one file shares its name */
} tree;

struct varve_value {
    tree *tree;
    varve_value *parent, *next;
    const char *key;
    const char *file; /* NULL for its parent's */
    union {
        double number;
        const char *text;
        struct {
            varve_value *first, *last;
        };
    };
    uint32_t count;
    int32_t line, column;
    varve_kind kind;
};

static void *take(tree *owner, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size > owner->spare_size) {
        size_t slab = size > owner->slab_size ? size : owner->slab_size;
        char *fresh = varve_alloc(owner->memory, slab, 1);
        if (fresh == NULL) {
            return NULL;
        }
        owner->spare = fresh;
        owner->spare_size = slab;
        owner->slab_size *= owner->slab_size < LARGEST_SLAB ? 2 : 1;
    }
    owner->spare += size;
    owner->spare_size -= size;
    return owner->spare - size;
}

static const char *take_text(tree *owner, const char *text, size_t length) {
    char *copy = take(owner, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

varve_value *varve_value_create(const varve_allocator *allocator) {
    varve_memory *memory = varve_memory_create(allocator);
    tree *owner = memory ? varve_alloc(memory, 1, sizeof *owner) : NULL;
    varve_value *root = owner ? varve_alloc(memory, 1, sizeof *root) : NULL;
    if (root == NULL) {
        varve_memory_destroy(memory);
        return NULL;
    }
    *owner = (tree){.memory = memory, .slab_size = FIRST_SLAB};
    root->tree = owner;
    root->kind = VARVE_OBJECT;
    return root;
}

void varve_value_destroy(varve_value *root) {
    if (root) {
        varve_memory_destroy(root->tree->memory);
    }
}

varve_status varve_value_status(const varve_value *value, varve_error *error) {
    if (value == NULL || varve_memory_failed(value->tree->memory)) {
        return varve_error_set(error, VARVE_NO_MEMORY, "out of memory");
    }
    if (value->tree->bad_path) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "cannot set \"%s\": it is malformed, skips an index or leads "
                               "through a value of another kind",
                               value->tree->bad_path);
    }
    return VARVE_OK;
}

/* ---- Structure ------------------------------------------------------------------------------- */

static bool is_parent(const varve_value *value) {
    return value && (value->kind == VARVE_SEQUENCE || value->kind == VARVE_OBJECT);
}

static varve_value *become(varve_value *value, varve_kind kind) {
    if (value) {
        value->kind = kind;
        value->first = value->last = NULL;
        value->count = 0;
    }
    return value;
}

static varve_value *append(varve_value *parent, const char *key, size_t key_length) {
    varve_value *child = take(parent->tree, sizeof *child);
    if (child == NULL || (key && !(child->key = take_text(parent->tree, key, key_length)))) {
        return NULL;
    }
    child->tree = parent->tree;
    child->parent = parent;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
    return child;
}

varve_value *varve_value_append(varve_value *parent, const char *key) {
    if (parent && parent->kind != (key ? VARVE_OBJECT : VARVE_SEQUENCE)) {
        parent->tree->bad_path = "[]";
        return NULL;
    }
    return parent ? append(parent, key, key ? strlen(key) : 0) : NULL;
}

void varve_value_remove(varve_value *value) {
    varve_value *parent = value ? value->parent : NULL;
    varve_value *before = NULL, *child = varve_value_first(parent);
    for (; child && child != value; child = child->next) {
        before = child;
    }
    if (child) {
        *(before ? &before->next : &parent->first) = value->next;
        parent->last = parent->last == value ? before : parent->last;
        parent->count--;
    }
}

void varve_value_set_position(varve_value *value, int32_t line, int32_t column) {
    if (value) {
        value->line = line;
        value->column = column;
    }
}

void varve_value_set_file(varve_value *value, const char *file) {
    if (value == NULL || file == NULL) {
        return;
    }
    tree *owner = value->tree;
    if (owner->last_file == NULL || strcmp(owner->last_file, file) != 0) {
        owner->last_file = take_text(owner, file, strlen(file));
    }
    value->file = owner->last_file;
}

const char *varve_value_file(const varve_value *value) {
    while (value && value->file == NULL) {
        value = value->parent;
    }
    return value && value->file[0] ? value->file : NULL;
}

/* ---- Paths ----------------------------------------------------------------------------------- */

static varve_value *enter_key(varve_value *value, const char **path, bool make) {
    const char *key = *path + (**path == '.');
    size_t length = strcspn(key, ".[");
    *path = key + length;
    if (make && value->kind == VARVE_NULL) {
        become(value, VARVE_OBJECT);
    }
    if (value->kind != VARVE_OBJECT || length == 0) {
        return NULL;
    }
    for (varve_value *child = value->first; child; child = child->next) {
        if (strncmp(child->key, key, length) == 0 && child->key[length] == 0) {
            return child;
        }
    }
    return make ? append(value, key, length) : NULL;
}

static varve_value *enter_index(varve_value *value, const char **path, bool make) {
    if (make && value->kind == VARVE_NULL) {
        become(value, VARVE_SEQUENCE);
    }
    const char *digit = *path + 1;
    uint64_t index = *digit == ']' ? value->count : 0;
    for (; *digit >= '0' && *digit <= '9' && index <= UINT32_MAX; digit++) {
        index = index * 10 + (uint64_t)(*digit - '0');
    }
    if (value->kind != VARVE_SEQUENCE || *digit != ']' || index > value->count) {
        return NULL;
    }
    *path = digit + 1;
    if (index == value->count) {
        return make ? append(value, NULL, 0) : NULL;
    }
    varve_value *child = index + 1 == value->count ? value->last : value->first;
    for (; child != value->last && index > 0; index--) {
        child = child->next;
    }
    return child;
}

static varve_value *follow(varve_value *value, const char *path, bool make) {
    while (value && *path) {
        value = *path == '[' ? enter_index(value, &path, make) : enter_key(value, &path, make);
    }
    return value;
}

varve_value *varve_value_find(const varve_value *value, const char *path) {
    return follow((varve_value *)value, path, false);
}

varve_value *varve_set_kind(varve_value *value, const char *path, varve_kind kind) {
    varve_value *target = become(follow(value, path, true), kind);
    if (value && target == NULL && value->tree->bad_path == NULL) {
        value->tree->bad_path = take_text(value->tree, path, strlen(path));
    }
    if (target && kind == VARVE_STRING) {
        target->text = "";
    }
    return target;
}

/* ---- Writing --------------------------------------------------------------------------------- */

varve_value *varve_set_number(varve_value *value, const char *path, double number) {
    varve_value *target = varve_set_kind(value, path, VARVE_NUMBER);
    if (target) {
        target->number = number;
    }
    return target;
}

varve_value *varve_set_flag(varve_value *value, const char *path, bool flag) {
    varve_value *target = varve_set_number(value, path, flag);
    if (target) {
        target->kind = VARVE_FLAG;
    }
    return target;
}

varve_value *varve_set_text(varve_value *value, const char *path, const char *text) {
    varve_value *target = varve_set_kind(value, path, text ? VARVE_STRING : VARVE_NULL);
    const char *copy = target && text ? take_text(target->tree, text, strlen(text)) : NULL;
    if (copy) {
        target->text = copy;
    }
    return target;
}

varve_value *varve_set_numbers(varve_value *value, const char *path, const double *numbers,
                               size_t count) {
    varve_value *target = varve_set_kind(value, path, VARVE_SEQUENCE);
    for (size_t i = 0; i < count; i++) {
        varve_set_number(varve_value_append(target, NULL), "", numbers[i]);
    }
    return target;
}

varve_value *varve_set_vector(varve_value *value, const char *path, double x, double y, double z) {
    return varve_set_numbers(value, path, (const double[]){x, y, z}, 3);
}

static varve_value *copy(varve_value *value, const char *path, const varve_value *source) {
    varve_value *target = varve_value_kind(source) == VARVE_STRING
                              ? varve_set_text(value, path, source->text)
                              : varve_set_kind(value, path, varve_value_kind(source));
    if (target == NULL || source == NULL) {
        return target;
    }
    varve_value_set_position(target, source->line, source->column);
    varve_value_set_file(target, source->file);
    if (source->kind == VARVE_NUMBER || source->kind == VARVE_FLAG) {
        target->number = source->number;
    }
    for (const varve_value *child = varve_value_first(source); child; child = child->next) {
        copy(varve_value_append(target, child->key), "", child);
    }
    return target;
}

varve_value *varve_set_copy(varve_value *value, const char *path, const varve_value *source) {
    varve_value *target = copy(value, path, source);
    varve_value_set_file(target, varve_value_file(source));
    return target;
}

/* ---- Reading --------------------------------------------------------------------------------- */

varve_value *varve_value_first(const varve_value *parent) {
    return is_parent(parent) ? parent->first : NULL;
}

varve_value *varve_value_next(const varve_value *sibling) {
    return sibling ? sibling->next : NULL;
}

size_t varve_value_count(const varve_value *parent) {
    return parent ? parent->count : 0;
}

varve_kind varve_value_kind(const varve_value *value) {
    return value ? value->kind : VARVE_NULL;
}

const char *varve_value_key(const varve_value *value) {
    return value ? value->key : NULL;
}

bool varve_value_flag(const varve_value *value) {
    return varve_value_kind(value) == VARVE_FLAG && value->number != 0;
}

double varve_value_number(const varve_value *value) {
    return varve_value_kind(value) == VARVE_NUMBER ? value->number : 0;
}

const char *varve_value_text(const varve_value *value) {
    return varve_value_kind(value) == VARVE_STRING ? value->text : NULL;
}

static void write_path(const varve_value *value, char *path, size_t capacity) {
    if (value->parent == NULL) {
        return;
    }
    write_path(value->parent, path, capacity);
    size_t used = strlen(path), index = 0;
    if (value->key) {
        snprintf(path + used, capacity - used, "%s%s", used ? "." : "", value->key);
        return;
    }
    for (const varve_value *before = varve_value_first(value->parent); before && before != value;
         before = before->next) {
        index++;
    }
    snprintf(path + used, capacity - used, "[%zu]", index);
}

varve_status varve_value_refuse(const varve_value *value, varve_error *error, const char *format,
                                ...) {
    varve_error fresh = {.status = VARVE_BAD_INPUT};
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    if (value) {
        fresh.line = value->line;
        fresh.column = value->column;
        snprintf(fresh.file, sizeof fresh.file, "%s",
                 varve_value_file(value) ? varve_value_file(value) : "");
        write_path(value, fresh.path, sizeof fresh.path);
    }
    if (error) {
        *error = fresh;
    }
    return VARVE_BAD_INPUT;
}
