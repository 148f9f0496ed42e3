# Writes the C that lists every HELPER in the files given, and holds the text of those files.
function keep_file() {
  if (has_helper)
    files = files "    {\"" path "\",\n" text "},\n"
  has_helper = 0
  text = ""
}

FNR == 1 {
  keep_file()
  path = FILENAME
  sub(/^.*core\/compiler\//, "core/compiler/", path)
}

/^HELPER\(/ {
  split($0, words, /[(,]/)
  externs = externs "extern const Helper " words[2] "_helper;\n"
  helpers = helpers "    &" words[2] "_helper,\n"
  has_helper = 1
}

{
  gsub(/[\\"?]/, "\\\\&")
  text = text "\"" $0 "\\n\"\n"
}

END {
  keep_file()
  print "#include \"core/compiler/pipeline/vocabulary.h\"\n"
  print externs
  print "const Helper *const compiler_helpers[] = {\n" helpers "    NULL,\n};\n"
  print "const HelperFile compiler_helper_files[] = {\n" files "    {NULL},\n};"
}
