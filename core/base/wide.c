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
  do {
    digits[--start] = (char)('0' + magnitude % 10);
    magnitude /= 10;
  } while (magnitude != 0);
  if (value < 0)
    g_string_append_c(out, '-');
  g_string_append_len(out, digits + start, (gssize)(sizeof digits - start));
}
