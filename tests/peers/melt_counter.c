/* A plugin for qemu that counts the instructions of the melt, on one thread. Debian has no header
 * for plugins, so what is used of version 1 of that interface is declared here. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct qemu_block qemu_block;
typedef struct qemu_instruction qemu_instruction;

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*callback)(uint64_t, qemu_block *));
void qemu_plugin_register_vcpu_tb_exec_cb(qemu_block *block, void (*callback)(unsigned, void *),
                                          int flags, void *user);
void qemu_plugin_register_vcpu_tb_exec_inline(qemu_block *block, int operation, void *counter,
                                              uint64_t amount);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*callback)(uint64_t, void *), void *user);
size_t qemu_plugin_tb_n_insns(const qemu_block *block);
qemu_instruction *qemu_plugin_tb_get_insn(const qemu_block *block, size_t index);
const char *qemu_plugin_insn_symbol(const qemu_instruction *instruction);
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

const int qemu_plugin_version = 1;

static uint64_t executed, at_start, in_melt;

static void start(unsigned processor, void *user) {
    (void)processor, (void)user;
    at_start = at_start ? at_start : executed;
}

static void stop(unsigned processor, void *user) {
    (void)processor, (void)user;
    in_melt += at_start ? executed - at_start : 0;
    at_start = 0;
}

static void translate(uint64_t id, qemu_block *block) {
    (void)id;
    const char *symbol = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
    if (symbol && strcmp(symbol, "sediment_melt_tuned") == 0) {
        qemu_plugin_register_vcpu_tb_exec_cb(block, start, 0, NULL);
    } else if (symbol && strcmp(symbol, "sediment_outputs_update") == 0) {
        qemu_plugin_register_vcpu_tb_exec_cb(block, stop, 0, NULL);
    }
    qemu_plugin_register_vcpu_tb_exec_inline(block, 0, &executed, qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t id, void *user) {
    (void)id, (void)user;
    fprintf(stderr, "melt instructions: %" PRIu64 "\n", in_melt);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    (void)info, (void)argc, (void)argv;
    qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
    qemu_plugin_register_atexit_cb(id, report, NULL);
    return 0;
}
