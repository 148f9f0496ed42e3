#include "core/base/wide.h"

Wide wide_gcd(Wide a, Wide b) {
  while (b != 0) {
    Wide remainder = a % b;
    a = b;
    b = remainder;
  }
  return wide_abs(a);
}

void wide_append(GString *out, Wide value) {
  char digits[40];
  gsize start = sizeof digits;
  UnsignedWide magnitude = value < 0 ? -(UnsignedWide)value : (UnsignedWide)value;
  /* Dividing 128 bits is many times slower. */
  for (; magnitude > G_MAXUINT64; magnitude /= 10)
    digits[--start] = (char)('0' + magnitude % 10);
  guint64 rest = (guint64)magnitude;
  do {
    digits[--start] = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest != 0);
  if (value < 0)
    g_string_append_c(out, '-');
  g_string_append_len(out, digits + start, (gssize)(sizeof digits - start));
}
