#include "tests/gui/tinygrad.h"

#include "tests/tinygrad/pickler.h"

void desk_write_checkout(const Desk *desk, const char *folder) {
  sandbox_run(desk->sandbox, 0,
              "mkdir -p %s/tinygrad/uop && cd %s/tinygrad/uop && touch __init__.py && "
              "printf '# Adding nothing.\\n(x + 0, lambda x: x),\\n' > symbolic.py",
              folder, folder);
}

void desk_open_tinygrad_trace(Desk *desk) {
  g_autofree char *rules = sandbox_path(desk->sandbox, "recorded/tinygrad/uop/symbolic.py");
  g_autofree char *literal = g_strdup_printf(
      "RewriteTrace{'keys':["
      "  TracingKey{'display_name':'Schedule', 'keys':('Schedule',), 'ret':None},"
      "  TracingKey{'display_name':'E_64', 'keys':('E_64',UOp()),"
      "    'ret':ProgramSpec{'src':'void E_64() {}'}}],"
      "'rewrites':["
      "  [Pass{'loc':($1='%s',1), 'sink':2, 'matches':[(2,0,($1,2),0.001)],"
      "    'name':'schedule', 'depth':0, 'bottom_up':False}],"
      "  [Pass{'loc':($1,1), 'sink':8, 'matches':[(9,10,($1,9),0.001)],"
      "    'name':'symbolic', 'depth':0, 'bottom_up':False}]],"
      "'uop_fields':{"
      "  0:(Ops.CONST,$2=DType(0,0,'int',None),(),5,None), 1:(Ops.CONST,$2,(),0,None),"
      "  2:(Ops.ADD,$2,(0,1),None,None),"
      "  3:(Ops.DEFINE_GLOBAL,$3=PtrDType(0,0,'int',None,1,None,$2,AddrSpace.GLOBAL,1,64),(),0,None),"
      "  4:(Ops.DEFINE_GLOBAL,$3,(),1,None), 5:(Ops.LOAD,$2,(4,),None,None),"
      "  6:(Ops.NEG,$2,(5,),None,None), 7:(Ops.STORE,$4=DType(0,0,'void',None),(3,6),None,None),"
      "  8:(Ops.SINK,$4,(7,),None,None),"
      "  9:(Ops.CONST,$5=DType(0,0,'float',None),(),1.5,None), 10:(Ops.CONST,$5,(),2.5,None)}}",
      rules);
  g_autoptr(GBytes) pickle = pickle_literal(literal);
  sandbox_write_bytes(desk->sandbox, "rewrites.pkl", pickle);
  desk_open(desk, "rewrites.pkl", NULL);
}
