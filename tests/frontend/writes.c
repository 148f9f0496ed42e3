/* Random chains of views and writes, against NumPy's model: memory is bytes, a view is a list of
 * addresses, and every statement takes effect at once. */
#include "tests/frontend/run.h"
#include "tests/support/test.h"

enum { MAX_STEPS = 10, MAX_BYTES = 48 };

/* Of int32, or of int8 after a bitcast. */
typedef struct {
  guint rows, columns, item_size;
  guint addresses[MAX_BYTES]; /* of each byte, row by row */
} Matrix;

typedef struct {
  GRand *random;
  GString *kernel;
  guint8 memory[(MAX_STEPS + 1) * MAX_BYTES];
  guint n_bytes;
  Matrix names[MAX_STEPS + 1]; /* x0, x1 and so on */
  guint n_names;
} Model;

static guint pick(Model *model, guint count) {
  return (guint)g_rand_int_range(model->random, 0, (gint32)count);
}

static guint count_of(const Matrix *matrix) {
  return matrix->rows * matrix->columns;
}

static void read_all(const Model *model, const Matrix *matrix, gint64 *values) {
  for (guint i = 0; i < count_of(matrix); i++) {
    guint32 bits = 0;
    for (guint byte = matrix->item_size; byte-- > 0;)
      bits = bits << 8 | model->memory[matrix->addresses[i * matrix->item_size + byte]];
    values[i] = matrix->item_size == 1 ? (gint8)bits : (gint32)bits;
  }
}

static void write_all(Model *model, const Matrix *matrix, const gint64 *values) {
  for (guint i = 0; i < count_of(matrix) * matrix->item_size; i++)
    model->memory[matrix->addresses[i]] =
        (guint8)((guint64)values[i / matrix->item_size] >> (8 * (i % matrix->item_size)));
}

/* Shaped as `like`, in memory of its own. */
static Matrix allocate(Model *model, Matrix like, const gint64 *values) {
  for (guint i = 0; i < count_of(&like) * like.item_size; i++)
    like.addresses[i] = model->n_bytes++;
  write_all(model, &like, values);
  return like;
}

static Matrix strided(const Matrix *of, guint rows, guint columns, gint first, gint row_step,
                      gint column_step) {
  Matrix view = {rows, columns, of->item_size};
  for (guint i = 0; i < rows * columns; i++) {
    gint place = first + (gint)(i / columns) * row_step + (gint)(i % columns) * column_step;
    for (guint byte = 0; byte < of->item_size; byte++)
      view.addresses[i * of->item_size + byte] = of->addresses[(guint)place * of->item_size + byte];
  }
  return view;
}

/* Each of these appends its text to the kernel. */

static guint add_slice(Model *model, guint size, gint *start, gint *step) {
  static const gint STEPS[] = {1, 1, 2, -1, -3};
  *start = (gint)pick(model, size);
  *step = STEPS[pick(model, G_N_ELEMENTS(STEPS))];
  g_string_append_printf(model->kernel, "%d::%d", *start, *step);
  return (guint)((*step > 0 ? (gint)size - 1 - *start : *start) / ABS(*step) + 1);
}

static Matrix add_subscript(Model *model, const Matrix *of) {
  gint starts[2];
  gint steps[2];
  g_string_append(model->kernel, "[");
  guint rows = add_slice(model, of->rows, &starts[0], &steps[0]);
  g_string_append(model->kernel, ", ");
  guint columns = add_slice(model, of->columns, &starts[1], &steps[1]);
  g_string_append(model->kernel, "]");
  gint width = (gint)of->columns;
  return strided(of, rows, columns, starts[0] * width + starts[1], steps[0] * width, steps[1]);
}

static Matrix add_view(Model *model, Matrix of) {
  guint choice = pick(model, 4);
  if (choice == 0) {
    g_string_append(model->kernel, ".T");
    return strided(&of, of.columns, of.rows, 0, 1, (gint)of.columns);
  }
  if (choice == 1) {
    g_string_append_printf(model->kernel, ".reshape(%u, %u)", of.columns, of.rows);
    return strided(&of, of.columns, of.rows, 0, (gint)of.rows, 1);
  }
  if (choice == 2 || of.columns * of.item_size % 4 != 0)
    return add_subscript(model, &of);
  guint item_size = of.item_size == 4 ? 1 : 4;
  g_string_append_printf(model->kernel, ".bitcast(dtypes.int%u)", 8 * item_size);
  of.columns = of.columns * of.item_size / item_size;
  of.item_size = item_size;
  return of;
}

static Matrix add_copy(Model *model, Matrix of) {
  static const char *const COPIES[] = {" * 3", ".clone()", ".roll(0, 0)", ".sum(())"};
  gint64 values[MAX_BYTES];
  read_all(model, &of, values);
  guint choice = pick(model, G_N_ELEMENTS(COPIES) - (of.item_size == 1));
  g_string_append(model->kernel, COPIES[choice]);
  for (guint i = 0; choice == 0 && i < count_of(&of); i++)
    values[i] *= 3;
  return allocate(model, of, values);
}

static void add_name(Model *model, guint source) {
  Matrix of = model->names[source];
  guint choice = pick(model, 6);
  gint64 values[MAX_BYTES];
  read_all(model, &of, values);
  g_string_append_printf(model->kernel, choice == 0 ? "x%u = Tensor(x%u.numpy())" : "x%u = x%u",
                         model->n_names, source);
  model->names[model->n_names++] = choice == 0   ? allocate(model, of, values)
                                   : choice == 1 ? add_copy(model, of)
                                                 : add_view(model, of);
}

static void add_write(Model *model, guint name) {
  Matrix target = model->names[name];
  guint other = pick(model, model->n_names);
  guint choice = pick(model, 4);
  gint64 old[MAX_BYTES];
  gint64 others[MAX_BYTES];
  gint64 values[MAX_BYTES] = {0};
  g_string_append_printf(model->kernel, "x%u", name);
  if (choice == 0 || (choice == 1 && pick(model, 2)))
    target = add_subscript(model, &target);
  if (choice == 3)
    target = add_view(model, target);
  read_all(model, &target, old);
  read_all(model, &model->names[other], others);
  gint64 number = (gint64)pick(model, 200) - 100;
  for (guint i = 0; i < count_of(&target); i++)
    values[i] = choice == 1   ? old[i] + others[0]
                : choice == 2 ? old[count_of(&target) - 1 - i]
                              : number;
  write_all(model, &target, values);
  if (choice == 1)
    g_string_append_printf(model->kernel, " += x%u[0, 0].cast(x%u.dtype)", other, name);
  else if (choice == 2)
    g_string_append_printf(model->kernel, ".assign(x%u.flip(0, 1))", name);
  else
    g_string_append_printf(model->kernel, choice == 0 ? " = %d" : ".assign(%d)", (int)number);
}

static void add_chain(Model *model) {
  static const char *const SOURCES[] = {
      "Tensor([[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]])", "Tensor.arange(12).reshape(3, 4)",
      "Tensor([[4], [5], [6]]) * 4 - 16 + Tensor.arange(4)",
      "Tensor([[0, 1], [4, 1], [8, 1]]) @ Tensor([[1, 1, 1, 1], [0, 1, 2, 3]])"};
  const gint64 values[MAX_BYTES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  g_string_append_printf(model->kernel, "x0 = %s\n", SOURCES[pick(model, G_N_ELEMENTS(SOURCES))]);
  model->names[model->n_names++] = allocate(model, (Matrix){3, 4, 4}, values);
  for (guint step = pick(model, MAX_STEPS) + 1; step > 0; step--) {
    (pick(model, 2) ? add_name : add_write)(model, pick(model, model->n_names));
    g_string_append(model->kernel, "\n");
  }
  g_string_append(model->kernel, "Tensor.cat(");
  for (guint name = 0; name < model->n_names; name++)
    g_string_append_printf(model->kernel, "x%u.flatten().int(), ", name);
  g_string_append(model->kernel, ")");
}

TEST("/frontend/writes/chains") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(100); round++) {
    g_autoptr(GString) kernel = g_string_new(NULL);
    Model model = {random, kernel};
    add_chain(&model);
    g_autoptr(Array) result = run_kernel(kernel->str, "--opt none");
    gsize position = 0;
    for (guint name = 0; name < model.n_names; name++) {
      gint64 values[MAX_BYTES];
      read_all(&model, &model.names[name], values);
      for (guint i = 0; i < count_of(&model.names[name]); i++, position++)
        if (element_at(result, position) != (gdouble)values[i])
          g_error("%s\nelement %u of x%u is %.0f, not %" G_GINT64_FORMAT, kernel->str, i, name,
                  element_at(result, position), values[i]);
    }
    g_assert_cmpuint(position, ==, result->count);
  }
}
