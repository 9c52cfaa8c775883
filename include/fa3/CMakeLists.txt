function(fa3_dialect name dialect)
  set(outputs
    ${name}Dialect.h.inc "-gen-dialect-decls -dialect=${dialect}"
    ${name}Dialect.cpp.inc "-gen-dialect-defs -dialect=${dialect}"
    ${name}Ops.h.inc -gen-op-decls
    ${name}Ops.cpp.inc -gen-op-defs)
  if(TYPES IN_LIST ARGN)
    list(APPEND outputs
      ${name}Types.h.inc "-gen-typedef-decls -typedefs-dialect=${dialect}"
      ${name}Types.cpp.inc "-gen-typedef-defs -typedefs-dialect=${dialect}")
  endif()
  if(ATTRS IN_LIST ARGN)
    list(APPEND outputs
      ${name}Attrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=${dialect}"
      ${name}Attrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=${dialect}")
  endif()
  if(ENUMS IN_LIST ARGN)
    list(APPEND outputs
      ${name}Enums.h.inc -gen-enum-decls ${name}Enums.cpp.inc -gen-enum-defs)
  endif()
  fa3_tablegen(Dialect/${name}/IR/${name}Ops.td ${outputs})
endfunction()

fa3_dialect(Attn attn)
fa3_dialect(Kernel fa3 ATTRS ENUMS)
fa3_dialect(Tile fa3_tile TYPES ATTRS)
fa3_dialect(Async fa3_async TYPES)
fa3_tablegen(Dialect/Attn/IR/AttnBase.td
  AttnInterfaces.h.inc -gen-op-interface-decls
  AttnInterfaces.cpp.inc -gen-op-interface-defs)
fa3_tablegen(Dialect/Tile/IR/TileBase.td
  TileEnums.h.inc -gen-enum-decls TileEnums.cpp.inc -gen-enum-defs)

foreach(name Attn Tile Async)
  fa3_tablegen(Dialect/${name}/Transforms/Passes.td
    Passes.h.inc "-gen-pass-decls -name ${name}")
endforeach()
fa3_tablegen(Conversion/Passes.td Passes.h.inc "-gen-pass-decls -name Lowering")
fa3_tablegen(Target/Passes.td Passes.h.inc "-gen-pass-decls -name Target")
