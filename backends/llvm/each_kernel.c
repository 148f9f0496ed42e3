#include "backends/llvm/each_kernel.h"

#include "backends/llvm/machine.h"
#include "core/base/tasks.h"

typedef struct {
  const LoneKernel *lone;
  GBytes *key;
  Compiled *compiled;
} Order;

typedef struct {
  const Product *product;
  gboolean trusted;
  Cache *cache;
  GPtrArray *orders;
  GHashTable *ordered; /* a key to its Compiled */
} Batch;

static void compiled_free(gpointer data) {
  Compiled *compiled = data;
  g_clear_pointer(&compiled->output, g_bytes_unref);
  g_clear_error(&compiled->error);
  g_free(compiled->name);
  g_free(compiled);
}

/* Code from many compilations is linked together. */
static char *new_symbol(void) {
  static gint count;
  return g_strdup_printf("%u", (guint)g_atomic_int_add(&count, 1));
}

static void carry_out(gpointer item, gpointer data) {
  const Order *order = item;
  const Batch *batch = data;
  Compiled *compiled = order->compiled;
  g_autofree char *name = batch->product->needs_own_symbol ? new_symbol() : g_strdup("");
  g_autoptr(Program) program = lone_kernel_program(order->lone, name);
  Capabilities capabilities = llvm_capabilities(program->target);
  g_autoptr(Code) code = code_new(program, 0, &capabilities, batch->trusted, &compiled->error);
  if (code == NULL)
    return;
  compiled->name = g_strdup(code->name);
  compiled->scratch_bytes = code->scratch_bytes;
  compiled->output = batch->product->make(&capabilities, code, &compiled->error);
}

static void find_or_order(Batch *batch, CompiledKernel *kernel) {
  g_autoptr(GBytes) trust = g_bytes_new(&(guint8){batch->trusted != FALSE}, 1);
  g_autoptr(GBytes) key = cache_key_new(batch->product->name, trust, kernel->lone->form);
  kernel->compiled = cache_find(batch->cache, key);
  if (kernel->compiled == NULL)
    kernel->compiled = g_hash_table_lookup(batch->ordered, key);
  kernel->is_reused = kernel->compiled != NULL;
  if (kernel->is_reused)
    return;
  Order order = {kernel->lone, key, g_new0(Compiled, 1)};
  g_hash_table_insert(batch->ordered, g_bytes_ref(key), order.compiled);
  g_ptr_array_add(batch->orders, g_memdup2(&order, sizeof order));
  kernel->compiled = order.compiled;
}

/* So that no thread is left with a long one at the end. */
static gint largest_first(gconstpointer a, gconstpointer b) {
  gsize left = g_bytes_get_size((*(Order *const *)a)->key);
  gsize right = g_bytes_get_size((*(Order *const *)b)->key);
  return (left < right) - (left > right);
}

static void compiled_kernel_clear(gpointer kernel) {
  g_clear_pointer(&((CompiledKernel *)kernel)->lone, lone_kernel_free);
}

GArray *llvm_compile_each(const Program *program, const Product *product, gboolean trusted,
                          Cache *cache) {
  GArray *kernels = g_array_new(FALSE, TRUE, sizeof(CompiledKernel));
  g_array_set_clear_func(g_array_set_size(kernels, program->kernels->len), compiled_kernel_clear);
  g_autoptr(GPtrArray) orders = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) ordered = cache_table_new(NULL);
  Batch batch = {product, trusted, cache, orders, ordered};
  for (guint number = 0; number < kernels->len; number++) {
    CompiledKernel *kernel = &g_array_index(kernels, CompiledKernel, number);
    if (launch_prepare(&kernel->launch, program, number, NULL))
      kernel->lone =
          lone_kernel_new(program, program_kernel(program, number)->graph, LONE_TO_COMPILE);
    if (kernel->lone != NULL)
      find_or_order(&batch, kernel);
  }
  g_ptr_array_sort(orders, largest_first);
  tasks_run(orders, carry_out, &batch);
  for (guint i = 0; i < orders->len; i++) {
    const Order *order = orders->pdata[i];
    GBytes *output = order->compiled->output;
    cache_add(cache, order->key, order->compiled, compiled_free,
              output != NULL ? g_bytes_get_size(output) : 0);
  }
  return kernels;
}
