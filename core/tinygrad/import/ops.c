/* The traits of tinygrad's ops, in any release, where they are not those of our op of that name. */
#include "core/tinygrad/import/tinygrad.h"

static const OpTraits rows[] = {
    {"IDIV MOD NEG RECIP", FAMILY_ARITHMETIC},
    {"SUB", FAMILY_ARITHMETIC, .symbol = OPERATOR_SUBTRACT},
    {"DEVICE UNIQUE LUNIQUE", FAMILY_OTHER, ROLE_LABEL},
    {"PARAM", FAMILY_BUFFER, ROLE_PARAMETER, .stem = "data", .key = "slot"},
    {"DEFINE_ACC", FAMILY_BUFFER, ROLE_DEFINITION, .stem = "data", .key = "slot"},
    {"BUFFER_VIEW GETADDR", FAMILY_BUFFER},
    {"STORE", FAMILY_ACCESS, .closes_loops = TRUE, .first_closed = 2},
    {"BUFFERIZE STAGE", FAMILY_ACCESS, .closes_loops = TRUE, .first_closed = 1},
    {"COPY", FAMILY_ACCESS},
    {"VALID", FAMILY_SHAPE},
    {"STACK VCAT", FAMILY_LANES, .gathers = TRUE},
    {"ALLREDUCE", FAMILY_REDUCTION},
    {"ENDRANGE", FAMILY_CONTROL, .closes_loops = TRUE},
    {"KERNEL FUNCTION PROGRAM BLOCK BLOCKSTART BLOCKEND BLOCKFINAL", FAMILY_CONTROL},
    {NULL},
};

OpTable tinygrad_ops = {rows, &own_ops};
